package helpers

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
)

// listing is the result of "helper list".
type listing struct {
	Helpers []feature.Helper `json:"helpers"`
	text    feature.Text
}

func (l listing) Text() feature.Text { return l.text }

func list(ctx feature.Context, _ feature.Caller, page feature.Page) (l listing, err error) {
	l.Helpers = ctx.Helpers()
	if len(l.Helpers) == 0 {
		return l, errNoHelpers
	}
	var lines []feature.Text
	for _, h := range l.Helpers {
		lines = append(lines, overview(h))
	}
	l.text, err = page.Of(feature.Textf("Helpers"), lines, pageSize, feature.Text{})
	return l, err
}

// shown is the result of "helper show".
type shown struct {
	feature.Helper
	text feature.Text
}

func (s shown) Text() feature.Text { return s.text }

func show(ctx feature.Context, _ feature.Caller, args struct {
	Helper helper `arg:"helper" form:"helper"`
	feature.Page
}) (shown, error) {
	h := feature.Helper(args.Helper)
	var lines []feature.Text
	for _, t := range h.Tasks {
		lines = append(lines, feature.Textf("Task %s", t.Text()))
	}
	for _, t := range slices.Backward(h.Ended) {
		lines = append(lines, feature.Textf("Task %s", t.Text()))
	}
	if lines == nil {
		lines = append(lines, feature.Textf("It has had no tasks."))
	}
	text, err := args.Of(feature.Textf("Helper %s", whereabouts(h)), lines, pageSize, feature.Text{})
	return shown{h, text}, err
}

func whereabouts(h feature.Helper) feature.Text {
	if h.Room == "" {
		return feature.Textf("%s, offline, of room %s", h.Key, h.Belongs)
	}
	return feature.Textf("%s, %s, in %s", h.Key, h.Member, h.Room)
}

// overview says what a helper is doing, and which of its recent tasks were interrupted.
func overview(h feature.Helper) feature.Text {
	text := whereabouts(h)
	switch {
	case len(h.Tasks) > 1:
		text = text.Add(": task %s %d more queued.", h.Tasks[0].Text(), len(h.Tasks)-1)
	case len(h.Tasks) == 1:
		text = text.Add(": task %s", h.Tasks[0].Text())
	case h.Assigned != nil:
		text = text.Add(": on duty, to %s.", h.Assigned.Summary())
	default:
		text = text.Add(": no task.")
	}
	for _, t := range h.Ended {
		if t.Result == "interrupted" {
			text = text.Add(" Task %d, %s, was interrupted.", t.Number, t.Work.Summary())
		}
	}
	return text
}
