package roomedit

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// Wanted are the settings that a configuration asks for. A nil field is not set.
type Wanted struct {
	Description, Background, Language *string
	Limit                             *int
	Visibility, Access                []string
	Admins, Whitelist                 []bc.MemberNumber

	// Given is set once the room has had them in this run.
	Given bool
}

// Changes reports whether [Wanted.Edit] would change a room with the settings now.
func (w Wanted) Changes(found, now bc.Settings) bool { return w.apply(found, &now) }

// Edit returns the edit that gives w to a room whose settings were first seen as found.
func (w Wanted) Edit(found bc.Settings) feature.RoomEdit {
	var before bc.Settings
	return feature.RoomEdit{
		Kind: "room.settings", Summary: "give the room its configured settings",
		Apply: func(room *bc.Room, s *bc.Settings) error {
			before = room.Settings
			w.apply(found, s)
			return nil
		},
		Shown: func(room *bc.Room) bool { return w.holds(found, before, room.Settings) },
	}
}

// apply brings s in line with w, and reports whether that changed it. Whatever
// differs between found and s is an admin's later choice, and stays.
func (w Wanted) apply(found bc.Settings, s *bc.Settings) (changed bool) {
	return slices.Contains([]bool{
		setValue(&s.Description, found.Description, w.Description),
		setValue(&s.Background, found.Background, w.Background),
		setValue(&s.Language, found.Language, w.Language),
		setValue(&s.Limit, found.Limit, w.Limit),
		setRoles(&s.Visibility, found.Visibility, w.Visibility),
		setRoles(&s.Access, found.Access, w.Access),
		add(&s.Admin, slices.Concat(found.Admin, s.Ban), w.Admins),
		add(&s.Whitelist, slices.Concat(found.Whitelist, s.Ban), w.Whitelist),
	}, true)
}

func setValue[T comparable](now *T, found T, want *T) bool {
	if want == nil || *now != found || *now == *want {
		return false
	}
	*now = *want
	return true
}

func setRoles(now *[]string, found, want []string) bool {
	if want == nil || !sameRoles(*now, found) || sameRoles(*now, want) {
		return false
	}
	*now = want
	return true
}

func sameRoles(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func add(now *[]bc.MemberNumber, skip, want []bc.MemberNumber) (changed bool) {
	for _, n := range want {
		if !slices.Contains(*now, n) && !slices.Contains(skip, n) {
			*now, changed = append(slices.Clip(*now), n), true
		}
	}
	return changed
}

// holds reports whether now shows every change that [Wanted.apply] makes to before.
func (w Wanted) holds(found, before, now bc.Settings) bool {
	sent := before
	w.apply(found, &sent)
	value := func(before, sent, now any) bool { return sent == before || sent == now }
	roles := func(before, sent, now []string) bool { return sameRoles(sent, before) || sameRoles(sent, now) }
	added := func(before, sent, now []bc.MemberNumber) bool {
		return !slices.ContainsFunc(sent[len(before):], func(n bc.MemberNumber) bool { return !slices.Contains(now, n) })
	}
	return value(before.Description, sent.Description, now.Description) &&
		value(before.Background, sent.Background, now.Background) &&
		value(before.Language, sent.Language, now.Language) &&
		value(before.Limit, sent.Limit, now.Limit) &&
		roles(before.Visibility, sent.Visibility, now.Visibility) &&
		roles(before.Access, sent.Access, now.Access) &&
		added(before.Admin, sent.Admin, now.Admin) &&
		added(before.Whitelist, sent.Whitelist, now.Whitelist)
}
