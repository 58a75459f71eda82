package helpers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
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
type order feature.Work

func (o *order) Read(ctx feature.Context, by feature.Caller, value string) error {
	verb, text := typing.Head(value)
	var words []string
	for _, w := range typing.Split(text) {
		words = append(words, w.Text)
	}
	switch strings.TrimSuffix(verb, ":") {
	case "go", "goto", "walk":
		return o.readPlace(ctx, by, withoutTo(words))
	case "say":
		o.Kind, o.Text = feature.SayWork, feature.Plain(text)
		return nil
	case "whisper":
		return o.readWhisper(ctx, by, text)
	case "dress", "wear", "apply":
		return o.readDress(ctx, by, words)
	case "room":
		return o.readRoom(ctx, strings.Join(withoutTo(words), " "))
	}
	return feature.Mistakef("%s is no task.", feature.Quote(verb))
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
		o.Room = ctx.Status().Room // they mean nothing in another room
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
	whom, rest := typing.Head(text)
	if words := typing.Split(text); len(words) > 1 && strings.Contains(words[0].Text, " ") && strings.HasPrefix(words[0].Text, "@") {
		whom, rest = words[0].Text, words[1].Rest // the name was in quotes
	}
	if whom == "" {
		return feature.Mistakef("The member is missing.")
	}
	o.Kind, o.Text = feature.SayWork, feature.Plain(rest)
	o.Target, err = feature.FindMember(ctx, by, strings.TrimSuffix(whom, ":"))
	return err
}

func (o *order) readDress(ctx feature.Context, by feature.Caller, words []string) (err error) {
	if len(words) == 0 {
		return feature.Mistakef("The item set is missing.")
	}
	set, whom := words[0], withoutTo(words[1:])
	if len(words) == 2 && strings.HasPrefix(set, "@") { // the order of !outfit apply
		set, whom = words[1], words[:1]
	}
	if label, key := typing.Option(set); label == "key" {
		set = key
	}
	o.Kind, o.Set = feature.DressWork, set
	if len(whom) > 0 {
		o.Target, err = feature.FindMember(ctx, by, strings.Join(whom, " "))
	}
	return err
}

func (o *order) readRoom(ctx feature.Context, name string) error {
	if name == "" {
		return feature.Mistakef("The room is missing.")
	}
	o.Kind = feature.RoomWork
	var keys []string
	for _, r := range ctx.Sites() {
		if strings.EqualFold(r.Key, name) || o.Into == "" && strings.EqualFold(r.Name, name) {
			o.Into = r.Key
		}
		keys = append(keys, r.Key)
	}
	if o.Into == "" {
		return feature.Refuse("no_room", "This town has no room %s. Its rooms: %s.", feature.Quote(name), strings.Join(keys, ", "))
	}
	return nil
}
