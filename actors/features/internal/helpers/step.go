package helpers

import (
	"cmp"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// A rule directs a helper only within the rule's own room, since whoever saved it
// may be no admin of the others.
var errOtherRoom = feature.Mistakef("A rule can't send a helper to another room. A patrol can.")

func errElsewhere(key string) error {
	return feature.Refuse("wrong_room", "Helper %s works in another room, and a rule directs it only in this one.", key)
}

// Split takes the member and the text out of a step's task, so that {member} is a number in
// the one and a name in the other, and no placeholder chooses the verb.
func (*order) Split(task string) (map[string]string, error) {
	switch verb, text, words := cutVerb(task); {
	case verb == "room":
		return nil, errOtherRoom
	case verb != "go" && verb != "say" && verb != "whisper" && verb != "dress":
		return nil, feature.Mistakef("%s is no task.", feature.Quote(verb))
	case len(words) == 0 || verb == "whisper" && len(words) == 1:
		return nil, feature.Mistakef("Something is missing after %s.", feature.Quote(task))
	case verb == "say":
		return map[string]string{"task": verb, "text": text}, nil
	case verb == "whisper":
		whom, rest := addressee(text)
		return map[string]string{"task": verb, "member": whom, "text": rest}, nil
	case verb == "dress":
		if set, whom := setAndWearer(words); whom != "" {
			return map[string]string{"task": "dress " + set, "member": whom}, nil
		}
	}
	return nil, nil
}

// CheckStep looks up the task's location or item set in the rule's room.
func (a taskArgs) CheckStep(in feature.Definitions) error {
	switch w := a.Task.Work; {
	case w.Kind == feature.RoomWork:
		return errOtherRoom
	case w.Target != 0: // Split has taken out the step's own member, so a placeholder brought this one
		return feature.Mistakef("An item set's key is one word.")
	}
	_, _, err := a.Task.keysIn(in)
	return err
}

// keysIn returns the room's keys of the location or the item set that o names.
func (o order) keysIn(in feature.Definitions) (location, set string, err error) {
	switch {
	case o.Kind == feature.DressWork:
		s, err := feature.Get[world.ItemSet](in, o.Set)
		return "", s.Key, err
	case o.Location != "" && !o.local: // one that was given by its name has been looked up
		l, err := feature.Get[world.Location](in, o.Location)
		return l.Key, "", err
	}
	return o.Location, "", nil
}

// failure returns an error unless t, which has ended, was carried through.
func failure(helper string, t feature.Task) error {
	if t.Result == "done" || t.Result == "unconfirmed" {
		return nil
	}
	return feature.Refuse(cmp.Or(t.Reason, t.Result), "Helper %s, task %s", helper, t.Text())
}
