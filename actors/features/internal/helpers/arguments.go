package helpers

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A helper is an argument that names one by its key, or as a member.
type helper feature.Helper

func (h *helper) Read(ctx feature.Context, by feature.Caller, value string) error {
	all := ctx.Helpers()
	if len(all) == 0 {
		return errNoHelpers
	}
	i := slices.IndexFunc(all, func(h feature.Helper) bool { return strings.EqualFold(h.Key, value) })
	if n, err := feature.FindMember(ctx, by, value); i < 0 && err == nil {
		i = slices.IndexFunc(all, func(h feature.Helper) bool { return h.Member == n })
	}
	if i >= 0 {
		*h = helper(all[i])
		return nil
	}
	var keys []string
	for _, other := range all {
		keys = append(keys, other.Key)
	}
	return feature.Refuse("no_helper", "There is no helper %s. The helpers: %s.", feature.Quote(value), strings.Join(keys, ", "))
}

// A taskNumber is 0 for "all".
type taskNumber int

func (n *taskNumber) UnmarshalText(text []byte) error {
	number, _ := strconv.Atoi(strings.TrimPrefix(string(text), "#")) // anything else is 0
	if number < 1 && !strings.EqualFold(string(text), "all") {
		return feature.Mistakef("%s is not the number of a task.", feature.Quote(string(text)))
	}
	*n = taskNumber(number)
	return nil
}

// An order is an argument that says what to do, such as "go to well". Keys are left for the
// helper to look up, since it may be in another room by the task's turn.
type order struct {
	feature.Work
	// local is set for a place that means nothing in another room.
	local bool
	// whispers is set for a whisper, whose member may be another argument.
	whispers bool
}

// taskArgs are those of "helper task". A line has only the first two. A step has its member
// and its text apart: see [order.Split].
type taskArgs struct {
	Helper string          `arg:"helper" form:"helper"`
	Task   order           `arg:"task,rest" usage:"go <place> | say <text> | whisper @<member> <text> | dress <set> [@<member>] | room <room>" help:"What it should do, such as say Hello."`
	Member bc.MemberNumber `arg:"member,option" usage:"-" help:"Whom to whisper to or to dress, if the task names nobody."`
	Text   string          `arg:"text,option" usage:"-" help:"What to say or to whisper, if the task has no text."`
}

// work returns what the arguments ask for, with its rooms looked up.
func (a taskArgs) work(ctx feature.Context) (w feature.Work, err error) {
	w = a.Task.Work
	switch {
	case a.Member != 0 && (w.Target != 0 || !a.Task.whispers && w.Kind != feature.DressWork):
		return w, feature.Mistakef("That task takes no further member.")
	case a.Text != "" && (w.Text != "" || w.Kind != feature.SayWork):
		return w, feature.Mistakef("That task takes no further text.")
	case a.Task.whispers && w.Target == 0 && a.Member == 0:
		return w, feature.Mistakef("The member is missing.")
	case a.Task.local:
		w.Room = ctx.Status().Room
	case w.Kind == feature.RoomWork:
		w.Into, err = findRoom(ctx, w.Into)
	}
	w.Target, w.Text = cmp.Or(w.Target, a.Member), cmp.Or(w.Text, feature.Plain(a.Text))
	return w, err
}

func (o *order) Read(ctx feature.Context, by feature.Caller, value string) error {
	verb, text, words := cutVerb(value)
	switch verb {
	case "go":
		return o.readPlace(ctx, by, withoutTo(words))
	case "say":
		o.Kind, o.Text = feature.SayWork, feature.Plain(text)
		return nil
	case "whisper":
		return o.readWhisper(ctx, by, text)
	case "dress":
		return o.readDress(ctx, by, words)
	case "room":
		o.Kind, o.Into = feature.RoomWork, strings.Join(withoutTo(words), " ")
		return nil
	}
	return feature.Mistakef("%s is no task.", feature.Quote(verb))
}

// cutVerb returns a task's verb in its usual spelling, and the rest as it was typed and as words.
func cutVerb(task string) (verb, text string, words []string) {
	verb, text = typing.Head(task)
	for _, w := range typing.Split(text) {
		words = append(words, w.Text)
	}
	switch verb = strings.TrimSuffix(verb, ":"); verb {
	case "goto", "walk":
		verb = "go"
	case "wear", "apply":
		verb = "dress"
	}
	return verb, text, words
}

// withoutTo drops the "to" that people write before a place, a room or a member.
func withoutTo(words []string) []string {
	if len(words) > 1 && strings.EqualFold(words[0], "to") {
		return words[1:]
	}
	return words
}

func (o *order) readPlace(ctx feature.Context, by feature.Caller, words []string) error {
	o.Kind = feature.GoWork
	text := strings.Join(words, " ")
	switch label, value := typing.Option(text); {
	case text == "":
		return feature.Mistakef("The destination is missing.")
	case label == "name" || label == "here":
		o.local = true
	case label == "key" && typing.IsKey(value):
		o.Location = value
		return nil
	case typing.IsKey(text):
		o.Location = text
		return nil
	}
	var place world.Place
	err := place.Read(ctx, by, text)
	if place.Location == "" {
		o.Goal = place.Region
	}
	o.Location = place.Location
	return err
}

func (o *order) readWhisper(ctx feature.Context, by feature.Caller, text string) (err error) {
	whom, rest := addressee(text)
	o.Kind, o.Text, o.whispers = feature.SayWork, feature.Plain(rest), true
	if whom != "" {
		o.Target, err = feature.FindMember(ctx, by, whom)
	}
	return err
}

// addressee cuts the member off the start of a whisper.
func addressee(text string) (whom, rest string) {
	whom, rest = typing.Head(text)
	if words := typing.Split(text); len(words) > 1 && strings.Contains(words[0].Text, " ") && strings.HasPrefix(words[0].Text, "@") {
		whom, rest = words[0].Text, words[1].Rest // the name was in quotes
	}
	return strings.TrimSuffix(whom, ":"), rest
}

func (o *order) readDress(ctx feature.Context, by feature.Caller, words []string) (err error) {
	if len(words) == 0 {
		return feature.Mistakef("The item set is missing.")
	}
	set, whom := setAndWearer(words)
	o.Kind, o.Set = feature.DressWork, set
	if whom != "" {
		o.Target, err = feature.FindMember(ctx, by, whom)
	}
	return err
}

// setAndWearer reads the words after "dress", of which there is at least one.
func setAndWearer(words []string) (set, whom string) {
	set, whom = words[0], strings.Join(withoutTo(words[1:]), " ")
	if len(words) == 2 && (strings.HasPrefix(set, "@") || strings.EqualFold(set, "{member}")) { // the order of !itemset apply
		set, whom = words[1], words[0]
	}
	if label, key := typing.Option(set); label == "key" {
		set = key
	}
	return set, whom
}

// findRoom returns the key of the town's room with that key or name.
func findRoom(ctx feature.Context, name string) (key string, err error) {
	if name == "" {
		return "", feature.Mistakef("The room is missing.")
	}
	var keys []string
	for _, r := range ctx.Sites() {
		if strings.EqualFold(r.Key, name) || key == "" && strings.EqualFold(r.Name, name) {
			key = r.Key
		}
		keys = append(keys, r.Key)
	}
	if key == "" {
		return "", feature.Refuse("no_room", "This town has no room %s. Its rooms: %s.", feature.Quote(name), strings.Join(keys, ", "))
	}
	return key, nil
}
