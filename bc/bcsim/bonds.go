package bcsim

import (
	"slices"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/bc"
)

const (
	maxLovers = 5
	maxNotes  = 4000
)

// The stages of each kind of bond, as the wire names them.
var (
	ownerStages = []string{"StartTrial", "EndTrial"}
	loverStages = []string{"BeginDating", "BeginEngagement", "BeginWedding"}
)

// A bond is one side of an ownership or a lovership. Each stage is offered by
// one member and accepted by the other, a week or more after the one before.
type bond struct {
	with    bc.MemberNumber // 0 for a computer-run character
	name    string
	start   int64
	reached int  // how many stages were accepted: 0 is a bare offer
	offered bool // the other member has offered the next stage
	notes   string
}

func (b *bond) binds(n bc.MemberNumber) bool { return b != nil && b.with == n && b.reached > 0 }

// ripe reports whether the next stage may be offered.
func (b *bond) ripe(stages []string, now int64) bool {
	return b.reached > 0 && b.reached < len(stages) && !b.offered && b.start+week <= now
}

// breakable reports whether b may be ended: its last stage holds for a week.
func (b *bond) breakable(stages []string, now int64) bool {
	return b != nil && b.reached > 0 && (b.reached < len(stages) || b.start+week <= now)
}

func (b *bond) describe(stages []string) dict {
	if b.with == 0 {
		return dict{"Name": b.name}
	}
	d := dict{}
	if b.reached > 0 {
		d = dict{"MemberNumber": b.with, "Name": b.name, "Start": b.start, "Stage": b.reached - 1}
	}
	if b.offered {
		d[stages[b.reached]+"OfferedByMemberNumber"] = b.with
	}
	if b.notes != "" {
		d["Notes"] = b.notes
	}
	return d
}

func (a *account) ownedBy(n bc.MemberNumber) bool { return a.owner.binds(n) }
func (a *account) loves(n bc.MemberNumber) bool   { return a.lover(n).binds(n) }

func (a *account) lover(n bc.MemberNumber) *bond {
	for _, b := range a.lovers {
		if b.with == n {
			return b
		}
	}
	return nil
}

func (a *account) describeLovers() []dict {
	list := []dict{}
	for _, b := range a.lovers {
		list = append(list, b.describe(loverStages))
	}
	return list
}

// forgetOffers runs at logout: offers are never saved.
func (a *account) forgetOffers() {
	if a.owner != nil {
		a.owner.offered = false
		if a.owner.reached == 0 {
			a.owner = nil
		}
	}
	a.forgetLoverOffers()
}

func (a *account) forgetLoverOffers() {
	a.lovers = slices.DeleteFunc(a.lovers, func(b *bond) bool {
		b.offered = false
		return b.with != 0 && b.reached == 0
	})
}

// notice sends one of the server's own messages about m; to is nil for the whole room.
func (m *session) notice(to *session, content string, dictionary ...dict) {
	d := dict{"Sender": m.number, "Content": content, "Type": "ServerMessage"}
	if dictionary != nil {
		d["Dictionary"] = dictionary
	}
	if to != nil {
		to.link.emit("ChatRoomMessage", d)
	} else {
		m.room.emit(nil, "ChatRoomMessage", d)
	}
}

func (s *Server) ownership(m *session, o object) {
	n, ok := o["MemberNumber"].member()
	if !ok {
		return
	}
	action := o["Action"].str()
	level, _ := m.live["Difficulty"].object()["Level"].number()
	if action == "Break" && m.owner.breakable(ownerStages, s.now()) && (level <= 2 || m.owner.reached == 1) {
		m.clearOwner()
		return
	}
	if m.room == nil {
		return
	}
	other := m.room.member(n)
	switch {
	case other == nil:
		if action == "Release" {
			s.releaseAbsent(m, n)
		}
	case action == "UpdateNotes" && other.ownedBy(m.number) && other.owner.reached == len(ownerStages):
		notes := utf16.Encode([]rune(o["Notes"].str()))
		other.owner.notes = string(utf16.Decode(notes[:min(len(notes), maxNotes)]))
		other.sendOwner()
		other.announce(other)
	case action == "Release" && other.ownedBy(m.number):
		content := choose(other.owner.reached == 1, "EndOwnershipTrial", "EndOwnership")
		other.clearOwner()
		m.notice(nil, content, m.tag("SourceCharacter"), other.tag("TargetCharacter"))
		other.announce(other)
	case other != m && !other.lists("BlackList", m):
		m.offerOwnership(other, action == "Propose", s.now())
		m.acceptOwnership(other, action == "Accept", s.now())
	}
}

func (m *session) clearOwner() {
	m.owner = nil
	m.store("Owner", encode(""))
	m.link.emit("AccountOwnership", dict{"ClearOwnership": true})
}

func (m *session) sendOwner() {
	m.link.emit("AccountOwnership", dict{"Owner": m.live["Owner"], "Ownership": m.owner.describe(ownerStages)})
}

func (s *Server) releaseAbsent(m *session, n bc.MemberNumber) {
	a := s.account(n)
	if a == nil || !a.ownedBy(m.number) {
		m.notice(m, "ReleaseFail")
		return
	}
	a.owner, a.saved["Owner"] = nil, encode("")
	m.notice(m, "ReleaseSuccess")
	if other := s.online(n); other != nil {
		other.clearOwner()
		if other.room != nil {
			other.announce(other)
			other.notice(other, "ReleaseByOwner")
		}
	}
}

// offerOwnership offers other the next stage, or only says that m could.
func (m *session) offerOwnership(other *session, commit bool, now int64) {
	b := other.owner
	switch {
	case m.ownedBy(other.number) || other.live["Owner"].truthy():
		return
	case b == nil || b.reached == 0:
		b = &bond{with: m.number}
	case b.with != m.number || !b.ripe(ownerStages, now):
		return
	}
	stage := ownerStages[b.reached]
	if !commit {
		m.link.emit("AccountOwnership", dict{"MemberNumber": other.number, "Result": "CanOffer" + stage})
		return
	}
	b.offered, other.owner, other.live["Owner"] = true, b, encode("")
	m.notice(choose(b.reached == 0, other, nil), "Offer"+stage, m.tag("SourceCharacter"))
}

// acceptOwnership takes up other's offer, or only says that m could.
func (m *session) acceptOwnership(other *session, commit bool, now int64) {
	b := m.owner
	if b == nil || b.with != other.number || !b.offered {
		return
	}
	stage := ownerStages[b.reached]
	if !commit {
		m.link.emit("AccountOwnership", dict{"MemberNumber": other.number, "Result": "Can" + stage})
		return
	}
	m.owner = &bond{with: other.number, name: other.name, start: now, reached: b.reached + 1}
	m.store("Owner", encode(choose(b.reached == 0, "", other.name)))
	m.sendOwner()
	m.notice(nil, stage, m.tag("SourceCharacter"))
	m.announce(m)
}

func (s *Server) lovership(m *session, o object) {
	n, ok := o["MemberNumber"].member()
	action := o["Action"].str()
	switch {
	case !ok || n == 0:
	case action == "Break" && m.lover(n).breakable(loverStages, s.now()):
		s.breakUp(m, n)
	case action == "Break" && n < 0 && o["Name"].isString():
		m.lovers = slices.DeleteFunc(m.lovers, func(b *bond) bool { return b.with == 0 && b.name == o["Name"].str() })
		m.sendLovers()
	case m.room != nil:
		if other := m.room.member(n); other != nil && other != m && !other.lists("BlackList", m) {
			m.offerLovership(other, action == "Propose", s.now())
			m.acceptLovership(other, action == "Accept", s.now())
		}
	}
}

func (m *session) sendLovers() {
	m.forgetLoverOffers()
	m.link.emit("AccountLovership", dict{"Lovership": m.describeLovers()})
}

func (m *session) addNPCLover(name string) {
	if !slices.ContainsFunc(m.lovers, func(b *bond) bool { return b.name == name }) {
		m.lovers = append(m.lovers, &bond{name: name})
		m.sendLovers()
	}
}

func (s *Server) breakUp(m *session, n bc.MemberNumber) {
	a := s.account(n)
	a.lovers = without(a.lovers, a.lover(m.number))
	if other := s.online(n); other != nil {
		other.sendLovers()
		other.announce(other)
	}
	m.lovers = without(m.lovers, m.lover(n))
	m.sendLovers()
}

func (a *account) hasRoomFor(n bc.MemberNumber) bool {
	return a.lover(n) != nil || len(a.lovers) < maxLovers
}

func (a *account) setLover(b *bond) {
	if old := a.lover(b.with); old != nil {
		*old = *b
	} else {
		a.lovers = append(a.lovers, b)
	}
}

func (m *session) offerLovership(other *session, commit bool, now int64) {
	b := other.lover(m.number)
	switch {
	case !m.hasRoomFor(other.number) || !other.hasRoomFor(m.number):
		return
	case b == nil:
		b = &bond{with: m.number}
	case !b.ripe(loverStages, now):
		return
	}
	stage := loverStages[b.reached]
	if !commit {
		m.link.emit("AccountLovership", dict{"MemberNumber": other.number, "Result": "CanOffer" + stage})
		return
	}
	b.offered = true
	other.setLover(b)
	m.notice(other, "Offer"+stage, m.tag("SourceCharacter"))
}

func (m *session) acceptLovership(other *session, commit bool, now int64) {
	b := m.lover(other.number)
	if b == nil || !b.offered || !other.hasRoomFor(m.number) {
		return
	}
	stage, reached := loverStages[b.reached], b.reached+1
	if !commit {
		m.link.emit("AccountLovership", dict{"MemberNumber": other.number, "Result": "Can" + stage})
		return
	}
	m.setLover(&bond{with: other.number, name: other.name, start: now, reached: reached})
	other.setLover(&bond{with: m.number, name: m.name, start: now, reached: reached})
	m.sendLovers()
	other.sendLovers()
	m.notice(nil, stage, m.tag("SourceCharacter"), other.tag("TargetCharacter"))
	m.announce(m)
	other.announce(m)
}
