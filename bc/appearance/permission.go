package appearance

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
)

// A fitting is the bot at work on one wearer.
type fitting struct {
	*tables
	room   *bc.Room
	wearer *bc.Character
	outfit outfit
}

func (f *fitting) self() bool { return f.wearer.MemberNumber == f.room.Self }

func (f *fitting) owns() bool {
	return f.wearer.HasOwner() && f.wearer.Ownership.MemberNumber == f.room.Self
}

func (f *fitting) loves() bool {
	return slices.ContainsFunc(f.wearer.Lovership, func(b bc.Bond) bool { return b.MemberNumber == f.room.Self })
}

func (f *fitting) whitelisted() bool { return slices.Contains(f.wearer.WhiteList, f.room.Self) }

func (f *fitting) bot() *bc.Character {
	if m := f.room.Member(f.room.Self); m != nil {
		return m.Character
	}
	return nil
}

func dominance(c *bc.Character) int {
	if i := slices.IndexFunc(c.Reputation, func(r bc.Reputation) bool { return r.Type == "Dominant" }); i >= 0 {
		return c.Reputation[i].Value
	}
	return 0
}

// gate is the server's test, which answers a refused write with silence.
func (f *fitting) gate() Check {
	const defaultLevel, dominanceMargin = 2, 25
	level := defaultLevel
	if f.wearer.ItemPermission != nil {
		level = *f.wearer.ItemPermission
	}
	denied := refuse(ReasonPermission, "their item permission setting shuts the bot out")
	unsure := unknown(ReasonPermission, "only the server can tell whether their item permission setting lets the bot in")
	switch {
	case f.self() || f.owns() || level == 0:
		return pass
	case level < 0 || level > 5:
		return unsure
	case level == 5, level <= 2 && slices.Contains(f.wearer.BlackList, f.room.Self):
		return denied
	case level == 1, f.loves(), level <= 3 && f.whitelisted():
		return pass
	case level == 2 && f.bot() == nil:
		return unsure
	case level == 2 && dominance(f.bot())+dominanceMargin >= dominance(f.wearer):
		return pass
	case level <= 3 && f.wearer.WhiteList == nil && !gjson.GetBytes(f.wearer.Raw, "WhiteList").IsArray():
		return unsure
	}
	return denied
}

func (f *fitting) related(who relation, what string) Check {
	ok := who == anyone || who == owner && f.owns() || who == lover && f.loves()
	if who == family {
		bot := f.bot()
		ok = f.owns() || bot != nil && bot.HasOwner() && (bot.Ownership.MemberNumber == f.wearer.MemberNumber ||
			f.wearer.HasOwner() && bot.Ownership.MemberNumber == f.wearer.Ownership.MemberNumber)
	}
	switch {
	case ok:
		return pass
	case who == lover && f.owns():
		return unknown(reasonRelationship, "a private rule decides whether their owner may use %s", what)
	case who == owner:
		return refuse(reasonRelationship, "only their owner may use %s", what)
	case who == lover:
		return refuse(reasonRelationship, "only their lover may use %s", what)
	}
	return refuse(reasonRelationship, "only their family may use %s", what)
}

// mayTouch holds for every change to a, putting it on and taking it off included.
func (f *fitting) mayTouch(a *asset, removing bool) Check {
	g, shared := f.groups[a.Group], f.wearer.OnlineSharedSettings
	switch {
	case g.Kind == KindScript:
		return unsupported(reasonScripted, "%s belongs to their scripts", g.Name)
	case a.is("disabled"):
		return refuse(reasonDisabled, "the game has disabled %s", a.Name)
	case g.Kind == KindBody && !shared.AllowFullWardrobeAccess && !f.self():
		return refuse(reasonBody, "they let nobody change their body")
	case (g.Cosplay || a.is("cosplay")) && shared.BlockBodyCosplay && !f.self():
		return refuse(reasonCosplay, "they let nobody change their cosplay items")
	case removing && a.is("removableByAnyone"):
		return pass
	case a.is("ownerOnly"):
		return f.related(owner, a.Name)
	case a.is("loverOnly"):
		return f.related(lover, a.Name)
	case a.is("familyOnly"):
		return f.related(family, a.Name)
	}
	return pass
}

// mayOpen respects every lock that someone else has put on another member, though
// BC enforces only a few.
func (f *fitting) mayOpen(w worn) Check {
	if w.lock() != "" && w.lockedBy() != f.room.Self && !f.self() {
		return refuse(reasonLocked, "someone else has locked their %.64s", w.Name)
	}
	return pass
}

func (f *fitting) mayRemove(w worn) Check {
	if f.self() {
		return pass
	}
	if w.asset == nil {
		return all(f.mayOpen(w), f.unlisted(w.Item))
	}
	return all(f.mayOpen(w), f.mayTouch(w.asset, true))
}

// mayWear covers the wearer's and the room's lists, for the asset and its options.
func (f *fitting) mayWear(w worn) Check {
	if w.asset.is("unwearable") || w.asset.is("lock") {
		return refuse(reasonDisabled, "%s can't be worn", w.Name)
	}
	for _, category := range w.asset.Categories {
		if slices.Contains(f.room.Settings.BlockCategory, category) {
			return refuse(reasonCategory, "this room blocks %s items", category)
		}
	}
	types := []string{""}
	for _, m := range w.asset.Variant.Keys {
		types = append(types, m.Key+strconv.Itoa(w.index(m)))
	}
	return f.welcome(w.Group, w.Name, types...)
}

// welcome honours the lists even at the difficulty where the game stops doing so.
func (f *fitting) welcome(group, name string, types ...string) Check {
	for _, list := range []json.RawMessage{f.wearer.BlockItems, f.wearer.LimitedItems} {
		if r := gjson.ParseBytes(list); r.Type != gjson.Null && r.Type != gjson.JSON {
			return unknown(reasonBlocked, "their lists of blocked and limited items can't be read")
		}
	}
	switch {
	case listed(f.wearer.BlockItems, group, name, types):
		return refuse(reasonBlocked, "they have blocked %s, or that option of it", name)
	case listed(f.wearer.LimitedItems, group, name, types) && !f.self() && !f.owns() && !f.loves() && !f.whitelisted():
		return refuse(reasonLimited, "they limit %s to their owner, lovers and whitelist", name)
	}
	return pass
}

// listed reads both forms of a list. The type "" is the whole asset.
func listed(list json.RawMessage, group, name string, types []string) bool {
	r := gjson.ParseBytes(list)
	if r.IsArray() {
		return slices.ContainsFunc(r.Array(), func(e gjson.Result) bool {
			return e.Get("Group").Str == group && e.Get("Name").Str == name && slices.Contains(types, e.Get("Type").Str)
		})
	}
	return slices.ContainsFunc(r.Get(gjson.Escape(group)).Get(gjson.Escape(name)).Array(), func(e gjson.Result) bool {
		return slices.Contains(types, e.Str)
	})
}

// reach checks that nothing worn lies over group.
func (f *fitting) reach(group string) Check {
	verdict := pass
	if f.groups[group].Kind != KindItem {
		return verdict
	}
	for _, w := range f.outfit.without(group) {
		switch {
		case f.groups[w.Group].Kind != KindItem: // clothes get in the way only through prerequisites
		case slices.Contains(w.every(blocks), group), slices.Contains(w.every(effects), "Enclose") && !f.self():
			return refuse(reasonCovered, "their %.64s covers %s", w.Name, group)
		case w.asset == nil:
			verdict = unknown(reasonCovered, "%.64q is not in the catalog, and may cover %s", w.Name, group)
		}
	}
	return verdict
}

// acyclic refuses an item that covers, at any remove, something that covers it:
// neither could come off.
func (f *fitting) acyclic(item worn) Check {
	seen := map[string]bool{item.Group: true}
	for queue := []worn{item}; len(queue) > 0; queue = queue[1:] {
		for _, group := range queue[0].every(blocks) {
			if group == item.Group && queue[0].Group != group {
				return refuse(reasonCovered, "%s and their %.64s would cover each other", item.Name, queue[0].Name)
			}
			if w, ok := f.outfit.in(group); ok && !seen[group] {
				seen[group], queue = true, append(queue, w)
			}
		}
	}
	return pass
}

func (f *fitting) mayLock(w worn, l Lock, k lockKind) Check {
	switch {
	case k.secret != nil && !k.secret.pattern.MatchString(l.code()):
		return refuse(ReasonInvalid, "%s needs %s", k.name, k.secret.wants)
	case !w.lockable(), k.needs != "" && !slices.Contains(w.every(attrs), k.needs):
		return refuse(reasonNotLockable, "%s doesn't take a %s", w.Name, k.name)
	}
	return all(f.related(k.who, k.name), f.welcome("ItemMisc", k.name, ""))
}
