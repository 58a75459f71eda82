package bcsim

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

const (
	correctionDelay = 25 * time.Millisecond
	// saveDelay is how long the client gathers changes to its account.
	saveDelay = 2 * time.Second
)

func (p *Player) hearOutfit(event string, v value) {
	f := &p.outfit
	switch event {
	case "LoginResponse", "CreationResponse":
		if v.isObject() {
			f.account, f.pose = v.object(), nil
			f.worn = slices.DeleteFunc(readGarb(f.account["Appearance"]), func(o object) bool { return !f.knows(o) })
		}
	case "ChatRoomSync":
		for _, c := range v.object()["Character"].array() {
			p.isSelf(c.object())
		}
		p.watchLocks()
	case "ChatRoomSyncCharacter":
		p.isSelf(v.object()["Character"].object())
	case "ChatRoomSyncSingle":
		o := v.object()
		c := o["Character"].object()
		if from, _ := o["SourceMemberNumber"].member(); p.isSelf(c) && from != p.number {
			p.whenAwake(func() { p.takeOutfit(from, c) })
		}
	case "ChatRoomSyncItem":
		o := v.object()
		item := o["Item"].object()
		if target, _ := item["Target"].member(); target == p.number {
			from, _ := o["Source"].member()
			p.whenAwake(func() { p.takeItem(from, item) })
		}
	}
}

// isSelf reports whether c is the player, and notes what only the server can say of them.
func (p *Player) isSelf(c object) bool {
	if n, _ := c["MemberNumber"].member(); n != p.number || p.outfit.account == nil {
		return false
	}
	p.outfit.id = c["ID"]
	for _, k := range []string{"Ownership", "Lovership", "Difficulty"} {
		p.outfit.account[k] = c[k]
	}
	return true
}

func (p *Player) whenAwake(f func()) {
	if sc := p.scene; sc != nil {
		sc.backlog = append(sc.backlog, f)
		p.thaw()
	}
}

func (p *Player) thaw() {
	if p.behaviour.Hung {
		return
	}
	backlog := p.scene.backlog
	p.scene.backlog = nil
	for _, f := range backlog {
		f()
	}
	p.watchLocks()
}

// takeOutfit acts on a full update, which also replaces the pose.
func (p *Player) takeOutfit(from bc.MemberNumber, c object) {
	f := &p.outfit
	before, asked := f.worn, readGarb(c["Appearance"])
	f.pose = c["ActivePose"]
	for _, o := range before {
		if group := o["Group"].str(); asked.in(group) == nil {
			p.takeSlot(from, group, nil)
		}
	}
	for _, o := range asked {
		p.takeSlot(from, o["Group"].str(), o)
	}
}

// takeItem acts on an item update, whose difficulty is relative and which takes dependent items with it.
func (p *Player) takeItem(from bc.MemberNumber, o object) {
	f, group := &p.outfit, o["Group"].str()
	before := f.worn.in(group)
	delete(o, "Target")
	a, _ := lookUp(o)
	extra, _ := o["Difficulty"].integer()
	delete(o, "Difficulty")
	if a.difficulty+extra != 0 {
		o["Difficulty"] = encode(a.difficulty + extra)
	}
	if o["Name"].str() == "" {
		o = nil
	} else if !f.knows(o) && before == nil {
		p.correct()
		return
	}
	p.takeSlot(from, group, o)
	if before != nil && assetKey(f.worn.in(group)) != assetKey(before) {
		p.dropDependents(before)
	}
	if !f.saving.running() {
		p.arm(&f.saving, saveDelay, p.saveOutfit)
	}
}

func (p *Player) dropDependents(gone object) {
	f := &p.outfit
	a, _ := lookUp(gone)
	for _, key := range a.dependents {
		if o := f.worn.in(key[0]); o != nil && (key[1] == "" || assetKey(o) == key) {
			f.worn = f.worn.with(key[0], nil)
			p.dropDependents(o)
		}
	}
}

// takeSlot makes, repairs or refuses one change; next is nil for a removal.
func (p *Player) takeSlot(from bc.MemberNumber, group string, next object) {
	f := &p.outfit
	if next != nil && !f.knows(next) {
		next = nil
	}
	before := f.worn.in(group)
	if sameItem(before, next) {
		return
	}
	if p.behaviour.Reverts || !f.permits(from, before, next) {
		p.correct()
		return
	}
	if next != nil {
		next = maps.Clone(next)
		settleOptions(next)
		craftSound, lockSound := repairCraft(next), p.repairLock(before, next)
		if !craftSound || !lockSound {
			p.correct()
		}
	}
	f.worn = f.worn.with(group, next)
}

// correct sends the real outfit shortly, with no reason given.
func (p *Player) correct() {
	if sc := p.scene; !sc.correcting.running() {
		p.arm(&sc.correcting, cmp.Or(p.behaviour.CorrectionDelay, correctionDelay), p.showOutfit)
	}
}

func assetKey(o object) [2]string { return [2]string{o["Group"].str(), o["Name"].str()} }

func (f *outfit) knows(o object) bool {
	_, known := lookUp(o)
	return known || f.mods[assetKey(o)]
}

// sameItem holds across the long and the short form, unless the long one says more.
func sameItem(before, next object) bool {
	if before == nil || next == nil {
		return before == nil && next == nil
	}
	return sameJSON(before, next) || sameJSON(minimised(before), next)
}

func sameJSON(a, b object) bool {
	var x, y any
	return json.Unmarshal(encode(a), &x) == nil && json.Unmarshal(encode(b), &y) == nil && reflect.DeepEqual(x, y)
}

func (f *outfit) permits(from bc.MemberNumber, before, next object) bool {
	shared := f.account["OnlineSharedSettings"].object()
	swapped := assetKey(before) != assetKey(next)
	for _, o := range []object{before, next} {
		a, _ := lookUp(o)
		if a.body && !shared["AllowFullWardrobeAccess"].isTrue() || a.cosplay && shared["BlockBodyCosplay"].isTrue() ||
			a.required && next == nil || swapped && (a.disabled || !f.ranks(from, a.only)) {
			return false
		}
	}
	oldLock, newLock := lockOf(before), lockOf(next)
	if (swapped || oldLock != newLock) && (!f.ranks(from, padlocks[oldLock].only) || !f.ranks(from, padlocks[newLock].only)) {
		return false
	}
	if next == nil {
		return true
	}
	if newLock != "" && newLock != oldLock && f.bars(from, [2]string{"ItemMisc", newLock}, "") {
		return false
	}
	held := choose(swapped, nil, optionsOf(before))
	for _, option := range optionsOf(next) {
		if !slices.Contains(held, option) && f.bars(from, assetKey(next), option) {
			return false
		}
	}
	return true
}

// optionsOf names an item's options as a block list does; "" is the asset itself.
func optionsOf(o object) []string {
	options := []string{""}
	for key, v := range o["Property"].object()["TypeRecord"].object() {
		index, _ := v.integer()
		options = append(options, key+strconv.Itoa(index))
	}
	return options
}

// A rank is a bond that some assets ask of whoever handles them.
type rank int

const (
	anyone rank = iota
	loverOrOwner
	ownerOnly
)

func (f *outfit) ranks(n bc.MemberNumber, need rank) bool {
	is := func(bond value) bool {
		other, ok := bond.object()["MemberNumber"].member()
		return ok && other == n
	}
	return need == anyone || is(f.account["Ownership"]) ||
		need == loverOrOwner && slices.ContainsFunc(f.account["Lovership"].array(), is)
}

func (f *outfit) bars(from bc.MemberNumber, key [2]string, option string) bool {
	if level, _ := f.account["Difficulty"].object()["Level"].integer(); level == 3 {
		return false
	}
	trusted := f.ranks(from, loverOrOwner) || f.account["WhiteList"].hasMember(from)
	return listsAsset(f.account["BlockItems"], key, option) || !trusted && listsAsset(f.account["LimitedItems"], key, option)
}

// listsAsset reads both the nested list and the older flat one.
func listsAsset(list value, key [2]string, option string) bool {
	return list.object()[key[0]].object()[key[1]].hasString(option) ||
		slices.ContainsFunc(list.array(), func(v value) bool {
			o := v.object()
			return assetKey(o) == key && o["Type"].str() == option
		})
}

// settleOptions silently falls back to the first options if any is missing or out of range.
func settleOptions(item object) {
	a, _ := lookUp(item)
	property := item["Property"].object()
	record, first, sound := property["TypeRecord"].object(), object{}, true
	for key, count := range a.options {
		index, ok := record[key].integer()
		first[key], sound = encode(0), sound && ok && index >= 0 && index < count
	}
	if !sound {
		property["TypeRecord"] = encode(first)
		item["Property"] = encode(property)
	}
}

// repairCraft reports whether the item's Craft needed no repair.
func repairCraft(item object) bool {
	if item["Craft"].isNull() {
		return true
	}
	craft := item["Craft"].object()
	if !craft["Name"].isString() {
		delete(item, "Craft")
		return false
	}
	if d := craft["Description"]; d != nil && !d.isString() {
		craft["Description"] = encode("")
		item["Craft"] = encode(craft)
		return false
	}
	return true
}

var shortCraft = []string{"Name", "Description", "MemberName", "MemberNumber", "Effects", "Private"}

// minimised returns item without what a later client derives for itself.
func minimised(item object) object {
	item = maps.Clone(item)
	if item["Craft"].isObject() {
		craft := item["Craft"].object()
		maps.DeleteFunc(craft, func(k string, _ value) bool { return !slices.Contains(shortCraft, k) })
		item["Craft"] = encode(craft)
	}
	property := item["Property"].object()
	if slices.ContainsFunc(property["Effect"].array(), func(effect value) bool { return effect.str() == leashed }) {
		property[leashed] = encode(true)
	}
	delete(property, "Effect")
	delete(property, "Block")
	if !slices.ContainsFunc(slices.Collect(maps.Values(property["TypeRecord"].object())), value.truthy) {
		delete(property, "TypeRecord")
	}
	delete(item, "Property")
	if len(property) > 0 {
		item["Property"] = encode(property)
	}
	return item
}
