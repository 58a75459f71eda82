package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Helper is a further account, which plays one of the town's characters.
type Helper struct {
	Key      string // names it in the log and in commands; spelled like a room's
	Account  string
	Password PasswordSource
	Room     string // the key of its home
	// Dressable lets members change its outfit in the game.
	Dressable bool
}

type helperDraft struct {
	Helper
	line  int
	given lines
}

func (d *draft) helperFields(h *Helper) fields {
	return fields{
		"key":           scalar(&h.Key, parseKey),
		"account":       scalar(&h.Account, ParseAccount),
		"password_env":  scalar(&h.Password, parsePasswordEnv),
		"password_file": scalar(&h.Password, d.parsePasswordFile),
		"room":          scalar(&h.Room, textUpTo(100)),
		"dressable":     scalar(&h.Dressable, parseBool),
	}
}

func (d *draft) readHelpers(n *yaml.Node) error {
	switch {
	case d.storageOnly:
		return nil
	case n.Kind != yaml.SequenceNode:
		return errors.New(`want a list of helpers, each starting with a dash: "- key: guard"`)
	case len(n.Content) > maxRooms:
		return fmt.Errorf("a town has at most %d helpers, not %d", maxRooms, len(n.Content))
	}
	for _, item := range n.Content {
		if follow(item).Kind != yaml.MappingNode {
			d.problemf(item.Line, `want a helper's keys, as in "- key: guard"`)
			continue
		}
		h := &helperDraft{line: item.Line, Helper: Helper{Password: passwordFromEnv(DefaultPasswordEnv)}}
		h.given = d.readMapping(follow(item), d.helperFields(&h.Helper))
		d.helpers = append(d.helpers, h)
	}
	return nil
}

// finishHelpers comes after the rooms have their keys.
func (d *draft) finishHelpers() {
	for i, h := range d.helpers {
		if h.given["key"] == 0 {
			d.problemf(h.line, `this helper has no "key"; give the word that commands call it by, such as guard`)
		}
		if h.given["account"] == 0 {
			d.problemf(h.line, `this helper has no "account"; give the name that it logs in with`)
		}
		if h.given["password_env"] > 0 && h.given["password_file"] > 0 {
			d.problemf(h.given["password_file"], `"password_env" is set too; keep one of the two`)
		}
		d.findHome(h)
		d.checkUniqueHelper(h, d.helpers[:i])
		d.Helpers = append(d.Helpers, h.Helper)
	}
}

// findHome replaces a room's key or name, as typed, with its key.
func (d *draft) findHome(h *helperDraft) {
	var keys []string
	for _, r := range d.Rooms {
		keys = append(keys, r.Key)
	}
	if len(keys) == 0 || slices.Contains(keys, "") {
		return // the rooms have a problem of their own
	}
	i := slices.Index(keys, strings.ToLower(h.Room))
	if i < 0 {
		i = slices.IndexFunc(d.Rooms, func(r Room) bool { return same(h.Room, r.Name) })
	}
	meant, near := nearest(strings.ToLower(h.Room), keys)
	switch line := h.given["room"]; {
	case i >= 0:
		h.Room = keys[i]
	case line == 0 && len(keys) == 1:
		h.Room = keys[0]
	case line == 0:
		d.problemf(h.line, `this helper has no "room"; give its home, one of %s`, strings.Join(keys, ", "))
	case h.Room == "": // its value has been refused
	case near:
		d.problemf(line, "room: the town has no room %.40q; did you mean %q?", h.Room, meant)
	default:
		d.problemf(line, "room: the town has no room %.40q; its rooms are %s", h.Room, strings.Join(keys, ", "))
	}
}

func (d *draft) checkUniqueHelper(h *helperDraft, earlier []*helperDraft) {
	for _, r := range d.rooms {
		if same(h.Account, r.Account) {
			d.problemf(h.given["account"], "the room on line %d also uses the account %q; each helper needs its own", cmp.Or(r.line, 1), r.Account)
		}
	}
	for _, e := range earlier {
		if same(h.Key, e.Key) {
			d.problemf(h.given["key"], "the helper on line %d also has the key %q; give this one another", e.line, h.Key)
		}
		if same(h.Account, e.Account) {
			d.problemf(h.given["account"], "the helper on line %d also uses the account %q; each helper needs its own", e.line, e.Account)
		}
	}
}
