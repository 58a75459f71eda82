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
func (a taskArgs) CheckStep(in feature.Definitions) (err error) {
	switch w := a.Task.Work; {
	case w.Kind == feature.RoomWork:
		err = errOtherRoom
	case w.Target != 0: // Split has taken out the step's own member, so a placeholder brought this one
		err = feature.Mistakef("An item set's key is one word.")
	case w.Kind == feature.DressWork:
		_, err = feature.Get[world.ItemSet](in, w.Set)
	case w.Location != "":
		_, err = feature.Get[world.Location](in, w.Location)
	}
	return err
}

// failure returns an error unless t, which has ended, was carried through.
func failure(helper string, t feature.Task) error {
	if t.Result == "done" || t.Result == "unconfirmed" {
		return nil
	}
	return feature.Refuse(cmp.Or(t.Reason, t.Result), "Helper %s, task %s", helper, t.Text())
}
