package patrols

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// sameGround reports whether a walk that is possible in a is so in b.
func sameGround(a, b *bc.Room) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Map == b.Map && slices.Equal(a.Settings.Admin, b.Settings.Admin) && slices.Equal(a.Settings.Whitelist, b.Settings.Whitelist)
}

func sameSite(a, b feature.Site) bool {
	return a.Definitions == b.Definitions && sameGround(a.Room, b.Room)
}

// check returns why def can't be walked, or [errUnseen] if that can't be told yet.
func (p *patrols) check(ctx feature.Context, def Patrol) error {
	s := newSurvey(ctx, 0)
	if _, runs := s.Sites[p.home]; !runs {
		return errUnseen
	}
	h, err := findHelper(ctx, def.Helper)
	if err != nil {
		return err
	}
	s.Helper = h.Member
	if h.At != nil && slices.Contains(def.Rooms(p.home), h.Room) {
		return s.Check(def, &spot{h.Room, *h.At})
	}
	return s.Check(def, nil)
}

// review checks the patrols if they or a room have changed, and reports each fault once.
func (p *patrols) review(ctx feature.Context) {
	all := enabled(ctx.Definitions())
	if len(all) == 0 {
		return
	}
	sites := newSurvey(ctx, 0).Sites
	changed := !maps.EqualFunc(sites, p.checked, sameSite)
	if changed {
		p.checked = sites
	}
	for _, def := range all {
		if changed {
			p.judge(ctx, def)
		}
		if st := p.state.Standings[def.Key]; st.Fault != "" && !st.Reported && alert(ctx, p.complaint(def)) {
			ctx.Record(Reported{Ref{def.Key}})
		}
	}
}

// doubt has the next review check everything, as the helper has moved or logged in.
func (p *patrols) doubt() { p.checked = nil }

func (p *patrols) judge(ctx feature.Context, def Patrol) {
	err, st := p.check(ctx, def), p.state.Standings[def.Key]
	switch {
	case errors.Is(err, errUnseen):
	case err != nil && st.Fault == "":
		ctx.Record(Invalidated{Ref{def.Key}, err.Error(), feature.Textf("%s", err)})
		for _, room := range def.Rooms(p.home) {
			if room != p.home {
				words, _ := json.Marshal(feature.Textf("From room %s: %s", p.home, p.complaint(def))) // it holds only strings and numbers
				ctx.RunIn(room, "patrol alert", map[string]any{"words": json.RawMessage(words)}, nil)
			}
		}
	case err == nil && st.Fault != "":
		ctx.Record(Revalidated{Ref{def.Key}})
		if st.Reported {
			alert(ctx, feature.Textf("Patrol %s can be walked again.", def.Key))
		}
	}
}

func (p *patrols) complaint(def Patrol) feature.Text {
	st := p.state.Standings[def.Key]
	why := st.FaultWords
	if why.IsZero() {
		why = feature.Textf("%s", st.Fault)
	}
	text := feature.Textf("Patrol %s can't be walked. %s", def.Key, why)
	if st.running() {
		text = text.Add(" Until that is mended, %s wanders in its room.", def.Helper)
	}
	return text
}

// alert whispers to the admins in the room, and reports whether there was one.
func alert(ctx feature.Context, text feature.Text) (told bool) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if room.IsAdmin(m.Number) && m.Number != room.Self && !ctx.Ours(m.Number) {
				ctx.Tell(m.Number, "%s", text)
				told = true
			}
		}
	}
	return told
}

func passOn(ctx feature.Context, _ feature.Caller, args struct {
	Text  string          `arg:"text,optional,rest"`
	Words json.RawMessage `arg:"words,option" help:"In place of the text, one that is put into each admin's language."`
}) (feature.Text, error) {
	text := feature.Textf("%s", args.Text)
	if args.Text == "" && json.Unmarshal(args.Words, &text) != nil {
		return feature.Text{}, feature.Mistakef("The text is missing.")
	}
	if !alert(ctx, text) {
		return feature.Textf("No admin is here."), nil
	}
	return feature.Textf("The admins here are told."), nil
}
