package appearance

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// A Plan is a change that has passed its checks. It is good only for the room
// that it was made from: a stale Update would undo what others did since.
type Plan struct {
	// Change is in the game's spelling.
	Change Change
	// Update is the whole outfit and pose. It holds the secrets of every lock worn.
	Update bc.ChatRoomCharacterUpdate
	// Already is set if the wearer shows the change, so that nothing need be sent.
	Already bool
	// Removed lists what comes off: the item removed or replaced, then those that hung on it.
	Removed []bc.Item

	want worn
}

// Format prints what the plan does, and none of the outfit.
func (p Plan) Format(f fmt.State, _ rune) {
	_, _ = fmt.Fprintf(f, "%s %s/%s", p.Change.Op, p.Change.Group, p.Change.Asset)
}

// Plan checks whether the bot may make change c to target, and builds the
// packet. The plan is zero unless the check is [Satisfied]. A change that
// already shows needs no permission. Timers count from now, which should be on
// the server's clock.
//
// Distance on the map and the wearer's consent are the caller's business.
func (f *Facts) Plan(room *bc.Room, target bc.MemberNumber, c Change, now time.Time) (Plan, Check) {
	c, check := f.resolveFor(room, target, c)
	if !check.OK() {
		return Plan{}, check
	}
	fit, check := f.load().fitting(room, target)
	if !check.OK() {
		return Plan{}, check
	}
	p, check := fit.plan(c, now)
	if !p.Already {
		check = all(fit.gate(), check)
	}
	if !check.OK() {
		return Plan{}, check
	}
	p.Update = fit.update(p)
	return p, pass
}

// resolveFor is [Facts.Resolve] for a wearer. On its own account, the bot may also
// empty a group that the facts don't list, such as a mod's.
func (f *Facts) resolveFor(room *bc.Room, target bc.MemberNumber, c Change) (Change, Check) {
	if m := room.Member(target); m != nil && m.Character != nil && target == room.Self && c.Op == OpRemove && c.Asset == "" {
		if _, worn := m.Character.Item(c.Group); worn {
			return c, pass
		}
	}
	return f.Resolve(c)
}

func (t *tables) fitting(room *bc.Room, target bc.MemberNumber) (*fitting, Check) {
	m := room.Member(target)
	if m == nil {
		return nil, refuse(ReasonAbsent, "they are not in the room")
	}
	if m.Character == nil || m.Character.ID == "" {
		return nil, unknown(ReasonNoOutfit, "the server has not described them")
	}
	return &fitting{t, room, m.Character, t.outfit(m.Character.Appearance)}, pass
}

func (f *fitting) plan(c Change, now time.Time) (Plan, Check) {
	old, occupied := f.outfit.in(c.Group)
	same := occupied && (c.Asset == "" || c.Asset == old.Name)
	switch {
	case c.Op == OpRemove && !same:
		return Plan{Change: c, Already: true}, pass
	case c.Op == OpRemove:
		return f.remove(c, old)
	case c.Op == OpRestore:
		return f.restore(c)
	case same && old.asset == nil:
		return Plan{}, f.unlisted(old.Item)
	case same:
		return f.alter(c, old, now)
	case c.Op != OpAdd && c.Asset == "":
		return Plan{}, refuse(reasonNotWorn, "they wear nothing in %s", c.Group)
	case c.Op != OpAdd:
		return Plan{}, refuse(reasonNotWorn, "they don't wear %s", c.Asset)
	}
	item := f.see(bc.Item{Group: c.Group, Name: c.Asset})
	item.Difficulty = item.asset.Difficulty
	want, check := f.dress(item, c, now)
	p := Plan{Change: c, want: want}
	if occupied {
		p.Removed, check = []bc.Item{old.Item}, all(f.mayRemove(old), check)
	}
	return p, all(check, f.mayPutOn(want))
}

func (f *fitting) mayPutOn(w worn) Check {
	return all(f.mayTouch(w.asset, false), f.mayWear(w), f.reach(w.Group), f.acyclic(w), f.prerequisites(f.outfit, w))
}

func (f *fitting) alter(c Change, old worn, now time.Time) (Plan, Check) {
	c, check := old.asset.fit(c)
	if !check.OK() {
		return Plan{}, check
	}
	c.Asset = old.Name
	want, check := f.dress(old, c, now)
	p := Plan{Change: c, want: want}
	p.Already = p.Shows(f.wearer)
	for key := range c.Property {
		p.Already = p.Already && old.agrees(want, key)
	}
	if p.Already {
		return p, pass
	}
	check = all(f.mayOpen(old), f.mayTouch(old.asset, false), f.mayWear(want), f.reach(c.Group), check)
	if len(c.Options) > 0 {
		check = all(check, f.acyclic(want), f.prerequisites(f.outfit, want))
	}
	for _, m := range old.asset.Variant.Keys {
		if i := old.index(m); old.lock() != "" && i != want.index(m) && (m.Options[i].FixedWhenLocked || !want.lockable()) {
			check = all(check, refuse(reasonLocked, "%s can't be changed that way while it is locked", old.Name))
		}
	}
	return p, check
}

// dress gives w all that c asks for.
func (f *fitting) dress(w worn, c Change, now time.Time) (worn, Check) {
	switch len(c.Colors) { // strings always marshal
	case 0:
	case 1:
		w.Color, _ = json.Marshal(c.Colors[0])
	default:
		rest := slices.Repeat([]string{defaultColor}, w.asset.ColorSlots-len(c.Colors))
		w.Color, _ = json.Marshal(slices.Concat(c.Colors, rest))
	}
	if len(c.Craft) > 0 {
		w.Craft = c.Craft
	}
	if len(c.Options) > 0 || len(w.Property) == 0 && len(w.asset.Variant.Keys) > 0 {
		w.Item = w.choose(c.Options)
	}
	if len(c.Property) > 0 {
		w.Item = withProperty(w.Item, c.Property)
	}
	for field, text := range c.Text {
		w.Item = withProperty(w.Item, map[string]any{field: text})
	}
	if c.Lock == nil {
		return w, pass
	}
	k, _ := lockNamed(c.Lock.Type)
	check := f.mayLock(w, *c.Lock, k)
	w.Item = locked(w.Item, c.Lock.fields(k, f.room.Self, now))
	return w, check
}

// choose names every module, since R131 resets them all if one is missing, and
// drops what the old options implied. Clients fill in what the new ones do.
func (w worn) choose(options map[string]string) bc.Item {
	record := map[string]any{}
	for key, value := range object(json.RawMessage(w.get("TypeRecord").Raw)) {
		record[key] = value
	}
	for _, m := range w.asset.Variant.Keys {
		record[m.Key] = w.index(m)
		if name, ok := options[m.Key]; ok {
			record[m.Key] = m.indexOf(name)
		}
	}
	set := map[string]any{"TypeRecord": record}
	if w.lock() != "" {
		set["Effect"] = []string{"Lock"}
	}
	return withProperty(w.Item, set, effects.key, blocks.key, exposes.key, attrs.key, setPose.key, allowPose.key, "Difficulty")
}

// remove takes off old and what hangs on it, which a whole-outfit write would leave on.
func (f *fitting) remove(c Change, old worn) (Plan, Check) {
	p, check := Plan{Change: c}, pass
	if !f.self() { // whatever others have put on the bot must be able to come off
		check = f.reach(c.Group)
	}
	gone := map[string]bool{c.Group: true}
	for queue := []worn{old}; len(queue) > 0; queue = queue[1:] {
		w := queue[0]
		if f.groups[w.Group].Required {
			return Plan{}, refuse(reasonRequired, "%s can't be empty", w.Group)
		}
		p.Removed, check = append(p.Removed, w.Item), all(check, f.mayRemove(w))
		if w.asset == nil {
			continue
		}
		for _, d := range w.asset.AlsoRemoves {
			if next, ok := f.outfit.in(d.Group); ok && !gone[d.Group] && d.matches(next) {
				gone[d.Group], queue = true, append(queue, next)
			}
		}
	}
	return p, check
}

func (d dependent) matches(w worn) bool {
	for key, index := range d.Types {
		if w.typeOf(key) != index {
			return false
		}
	}
	return d.Name == "" || d.Name == w.Name
}

func (f *fitting) restore(c Change) (Plan, Check) {
	var item bc.Item
	_ = wire.Decode(c.Item, &item) // Resolve has read it
	p := Plan{Change: c, want: f.see(unlocked(item))}
	if p.Shows(f.wearer) {
		p.Already = true
		return p, pass
	}
	old, occupied := f.outfit.in(c.Group)
	switch {
	case !occupied:
		return p, f.mayPutOn(p.want)
	case !c.Replace:
		return Plan{}, refuse(reasonOccupied, "they wear something else in %s", c.Group)
	}
	p.Removed = []bc.Item{old.Item}
	return p, all(f.mayRemove(old), f.mayPutOn(p.want))
}

func (f *fitting) update(p Plan) bc.ChatRoomCharacterUpdate {
	items := slices.Clone(f.wearer.Appearance)
	i := slices.IndexFunc(items, func(item bc.Item) bool { return item.Group == p.Change.Group })
	switch {
	case p.Already:
	case p.Change.Op == OpRemove:
		items = slices.DeleteFunc(items, func(item bc.Item) bool {
			return slices.ContainsFunc(p.Removed, func(r bc.Item) bool { return r.Group == item.Group })
		})
	case i >= 0:
		items[i] = p.want.Item
	default:
		items = append(items, p.want.Item)
	}
	return bc.ChatRoomCharacterUpdate{ID: f.wearer.ID, Appearance: items, ActivePose: slices.Clone(f.wearer.ActivePose)}
}

// Shows reports whether c's outfit has what the change asked for. It compares
// nothing else, since clients fill in and drop what they can derive. Of the
// change's Property, it compares only OverridePriority.
func (p Plan) Shows(c *bc.Character) bool {
	if c == nil || p.Change.Op == "" {
		return false
	}
	item, occupied := c.Item(p.Change.Group)
	if p.Change.Op == OpRemove {
		return !occupied || p.Change.Asset != "" && p.Change.Asset != item.Name
	}
	if !occupied || item.Name != p.want.Name {
		return false
	}
	got, asked, whole := worn{item, p.want.asset}, p.Change, p.Change.Op == OpRestore
	for _, m := range got.asset.Variant.Keys {
		if _, ok := asked.Options[m.Key]; (ok || whole) && got.index(m) != p.want.index(m) {
			return false
		}
	}
	for field := range got.asset.Variant.TextMax {
		if _, ok := asked.Text[field]; (ok || whole) && got.get(field).Str != p.want.get(field).Str {
			return false
		}
	}
	if _, ok := asked.Property[priorityKey]; ok && !got.agrees(p.want, priorityKey) {
		return false
	}
	return (len(asked.Colors) == 0 && !whole || sameColors(colorsOf(item), colorsOf(p.want.Item), got.asset.ColorSlots)) &&
		(len(asked.Craft) == 0 && !whole || sameCraft(item.Craft, p.want.Craft)) &&
		(asked.Lock == nil || sameLock(got, p.want)) && (!asked.Replace || got.lock() == "")
}

// sameCraft compares the details that every release sends.
func sameCraft(a, b json.RawMessage) bool {
	var x, y struct {
		Name, Description string
		MemberNumber      int
	}
	_, _ = wire.Decode(a, &x), wire.Decode(b, &y) // what isn't a craft stays zero
	return x == y
}

func sameLock(got, want worn) bool {
	const clampMillis = 5000 // a client moves a timer only if it is further off than this
	drift := got.get("RemoveTimer").Int() - want.get("RemoveTimer").Int()
	same := func(s *secretKind) bool {
		// The minimised form drops a secret that equals the game's default.
		return !want.get(s.field).Exists() || got.get(s.field).Str == want.get(s.field).Str ||
			!got.get(s.field).Exists() && want.get(s.field).Str == s.preset
	}
	return got.lock() == want.lock() && got.lockedBy() == want.lockedBy() && max(drift, -drift) <= clampMillis &&
		got.get("RemoveItem").Bool() == want.get("RemoveItem").Bool() && same(password) && same(combination)
}

// CanPutBack checks that the bot may take off what target wears in group, that
// nothing else would come off with it, and that it could then [Restore] it,
// both over the rest of their clothes and with those off.
func (f *Facts) CanPutBack(room *bc.Room, target bc.MemberNumber, group string) Check {
	p, check := f.Plan(room, target, Change{Op: OpRemove, Group: group}, time.Time{})
	switch {
	case !check.OK():
		return check
	case p.Already:
		return refuse(reasonNotWorn, "they wear nothing in %s", p.Change.Group)
	case len(p.Removed) > 1:
		return refuse(reasonOccupied, "their %s would come off too", p.Removed[1].Name)
	}
	fit, _ := f.load().fitting(room, target)
	w := fit.see(p.Removed[0])
	if w.lock() != "" {
		return refuse(reasonLocked, "their %s is locked", w.Name)
	}
	_, check = f.Resolve(Restore(w.Item))
	bare := slices.DeleteFunc(slices.Clone(fit.outfit), func(w worn) bool { return fit.groups[w.Group].Kind == KindClothing })
	return all(check, fit.mayPutOn(w), fit.prerequisites(bare, w))
}

// Removable returns the clothes of target that pass [Facts.CanPutBack], in the
// game's order of groups. Cosplay items, such as ears and wings, aren't clothes.
func (f *Facts) Removable(room *bc.Room, target bc.MemberNumber) []bc.Item {
	fit, check := f.load().fitting(room, target)
	if !check.OK() {
		return nil
	}
	var clothes []bc.Item
	for _, g := range fit.Groups {
		w, _ := fit.outfit.in(g.Name)
		if w.asset != nil && g.Kind == KindClothing && !g.Cosplay && !w.asset.is("cosplay") && f.CanPutBack(room, target, g.Name).OK() {
			clothes = append(clothes, w.Item)
		}
	}
	return clothes
}
