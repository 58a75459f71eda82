package bcsim

import (
	"maps"
	"regexp"
	"time"
)

const (
	// lockTick is how often the wearer's client looks for expired locks.
	lockTick = 1700 * time.Millisecond
	// timerSlack is how far past its maximum a timer may be set.
	timerSlack = 5 * time.Second
	day        = 24 * time.Hour
)

type padlock struct {
	only    rank
	longest time.Duration // zero without a timer
	secret  *lockSecret
}

type lockSecret struct {
	field    string
	pattern  *regexp.Regexp
	fallback string
}

var (
	combination = &lockSecret{"CombinationNumber", regexp.MustCompile(`^\d{4}$`), "0000"}
	lockWord    = &lockSecret{"Password", regexp.MustCompile(`^[A-Z]{1,8}$`), "UNLOCK"}

	padlocks = map[string]padlock{
		"MetalPadlock": {}, "IntricatePadlock": {}, "ExclusivePadlock": {}, "MistressPadlock": {},
		"PandoraPadlock": {}, "HighSecurityPadlock": {}, "PortalLinkPadlock": {},
		"CombinationPadlock":   {secret: combination},
		"PasswordPadlock":      {secret: lockWord},
		"SafewordPadlock":      {secret: lockWord},
		"TimerPadlock":         {longest: 5 * time.Minute},
		"MistressTimerPadlock": {longest: 4 * time.Hour},
		"TimerPasswordPadlock": {longest: 4 * time.Hour, secret: lockWord},
		"OwnerPadlock":         {only: ownerOnly},
		"OwnerTimerPadlock":    {only: ownerOnly, longest: 35 * day},
		"FamilyPadlock":        {only: ownerOnly},
		"LoversPadlock":        {only: loverOrOwner},
		"LoversTimerPadlock":   {only: loverOrOwner, longest: 7 * day},
	}

	lockFields = []string{
		"LockedBy", "LockMemberNumber", "LockMemberName", "MemberNumberListKeys", "CombinationNumber", "Password", "Hint",
		"LockSet", "RemoveOnUnlock", "RemoveTimer", "RemoveItem", "ShowTimer", "EnableRandomInput", "MemberNumberList",
	}
)

func lockOf(item object) string { return item["Property"].object()["LockedBy"].str() }

func unlocked(item object) object {
	item = maps.Clone(item)
	property := item["Property"].object()
	for _, k := range lockFields {
		delete(property, k)
	}
	if property["Effect"].isArray() {
		property["Effect"] = encode(without(property["Effect"].strings(), "Lock"))
	}
	item["Property"] = encode(property)
	return item
}

// repairLock reports whether the lock on item, if any, needed no repair.
func (p *Player) repairLock(before, item object) bool {
	name := lockOf(item)
	if name == "" {
		return true
	}
	property := item["Property"].object()
	lock, known := padlocks[name]
	a, _ := lookUp(item)
	if !known || !a.lockable || !p.behaviour.Minimises && !property["Effect"].hasString("Lock") {
		maps.Copy(item, unlocked(item))
		return false
	}
	repairs := object{}
	if s := lock.secret; s != nil && !s.pattern.MatchString(property[s.field].str()) {
		repairs[s.field] = encode(s.fallback)
	}
	latest := p.clock.Now().Add(lock.longest)
	if end, ok := property["RemoveTimer"].number(); ok && lock.longest > 0 && end > float64(latest.Add(timerSlack).UnixMilli()) {
		repairs["RemoveTimer"] = encode(latest.UnixMilli())
	}
	if was := before["Property"].object()["LockMemberNumber"]; lockOf(before) == name && was != nil && string(was) != string(property["LockMemberNumber"]) {
		repairs["LockMemberNumber"] = was
	}
	maps.Copy(property, repairs)
	item["Property"] = encode(property)
	return len(repairs) == 0
}

func lockEnd(item object) (time.Time, bool) {
	ms, ok := item["Property"].object()["RemoveTimer"].number()
	return time.UnixMilli(int64(ms)), ok && padlocks[lockOf(item)].longest > 0
}

// watchLocks wakes the client at the first of its ticks that finds a lock expired.
func (p *Player) watchLocks() {
	if p.scene == nil {
		return
	}
	var first time.Time
	for _, item := range p.outfit.worn {
		if end, ok := lockEnd(item); ok && (first.IsZero() || end.Before(first)) {
			first = end
		}
	}
	p.scene.expiring.stop()
	if !first.IsZero() {
		p.arm(&p.scene.expiring, max(first.Truncate(lockTick).Add(lockTick).Sub(p.clock.Now()), 0), p.expireLocks)
	}
}

func (p *Player) expireLocks() {
	if p.behaviour.Hung {
		return
	}
	f, released := &p.outfit, 0
	for _, item := range f.worn {
		if end, ok := lockEnd(item); ok && !end.After(p.clock.Now()) {
			released++
			f.worn = f.worn.with(item["Group"].str(), choose(item["Property"].object()["RemoveItem"].isTrue(), nil, unlocked(item)))
		}
	}
	if released == 0 {
		p.watchLocks()
		return
	}
	p.send("ChatRoomChat", dict{
		"Type": "Action", "Content": choose(released == 1, "TimerRelease", "TimerReleaseMany"),
		"Dictionary": []dict{{"SourceCharacter": p.number}},
	})
	p.showOutfit()
}
