package wardrobe

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/events"
)

// A fitting is one piece on its way.
type fitting struct {
	*run
	piece Piece
	index int
	ahead time.Duration
	// shown is what the group held for the job's Before, and for the swaps.
	shown bc.Item
	// admitted is set if the server has said that the bot may change the member.
	admitted bool
	// shutOut is set, by any goroutine, if the member's permissions refuse the writer.
	shutOut atomic.Bool
	// proceed takes the action to the member's actor, or the reason for none.
	proceed runtime.Reply
	// intended is the mark that was logged for this piece, if one was.
	intended *person.Mark
	// swaps are those that were logged for it.
	swaps []person.Swap
	// written belongs to the connection's goroutine until the action has ended.
	written draft
}

// A draft is a piece, planned on one room value.
type draft struct {
	update        bc.ChatRoomCharacterUpdate
	already       bool
	shows         func(*bc.Character) bool
	before, after bc.Item
	// removed is what comes off, with what hangs on it.
	removed []bc.Item
}

// refusal returns the error for a check that is not satisfied. Its reason is the
// check's status, and its text gives the rule.
func refusal(c appearance.Check) error {
	return feature.Refuse(string(c.Status), "The check is %s [%s]: %s.", c.Status, c.Reason, c.Why())
}

// begin queues the piece with the member's actor.
func (f *fitting) begin() error {
	if err := f.permitted(f.room()); err != nil {
		return err
	}
	if f.piece.Unreadable {
		return feature.Refuse("unreadable", "Its text and crafted details are sealed with a town key that I don't have.")
	}
	if f.piece.Op != opUnlock {
		// A change that can't be resolved is refused at the write, and so is journaled.
		if c, check := f.Facts.Resolve(f.piece.Change); check.OK() {
			f.piece.Change = c
		}
	}
	f.open = &member.Change{
		Member: f.Member, Group: f.piece.Group, Job: f.run, Helper: f.Helper,
		Shows: func(c *bc.Character) bool { return f.written.shows(c) },
		Turn: f.sh.Expect(answerTime, func(answer any) {
			if proceed, ok := answer.(runtime.Reply); ok {
				f.proceed = proceed
				if err := f.takeTurn(); err != nil {
					f.sh.Answer(proceed, err)
				}
			}
		}),
		Reply: f.sh.Expect(answerTime, func(answer any) {
			outcome := outcomeOf(f.Member, answer)
			if answer == nil {
				f.cancel()
			} else if !f.Loan {
				f.settleMarks(outcome.Fate)
				f.settleSwaps(outcome.Fate)
			}
			f.end(outcome)
			f.next()
		}),
		Next: f.sh.Expect(answerTime, func(answer any) {
			f.open = nil
			if answer == nil {
				f.halted = feature.Restarted
			}
			f.next()
		}),
	}
	f.sh.Send(f.Room, f.open)
	return nil
}

// takeTurn does what must precede the write, on the outfit that earlier changes have left.
func (f *fitting) takeTurn() error {
	room := f.room()
	if err := f.permitted(room); err != nil {
		return err
	}
	if f.Before != nil {
		f.shown = wornBy(room, f.Member, f.piece.Group)
		if err := f.Before(f.shown); err != nil {
			return err
		}
	}
	if _, check := f.plan(room); check.Status == appearance.Unknown && check.Reason == appearance.ReasonPermission {
		f.askGate()
	} else {
		f.markAndSend()
	}
	return nil
}

// askGate asks the server what the syncs leave open, since it answers a write
// that it refuses with silence.
func (f *fitting) askGate() {
	n := f.Member
	feature.Ask(f.asker(), feature.Question[bc.ChatRoomAllowItem]{
		Kind: "outfit.permission", Target: n, Summary: "ask whether I may change the items of " + n.String(),
		Prepare: func(*bc.Room) (bc.Request, error) { return bc.ChatRoomAllowItem{MemberNumber: n}, nil },
	}, func(answer bc.ChatRoomAllowItem, o feature.Outcome) {
		if answered := o.Status.Confirmed(); answered && !answer.AllowItem {
			f.shutOut.Store(true)
			f.sh.Answer(f.proceed, refusal(appearance.NewCheck(appearance.Unsatisfied, appearance.ReasonPermission,
				"the server says that their item permission setting shuts the bot out")))
		} else {
			f.admitted = answered
			f.markAndSend()
		}
	})
}

// markAndSend logs what the piece would replace and put on, and then hands it to the member's actor.
func (f *fitting) markAndSend() {
	room := f.room()
	d, check := f.plan(room)
	if f.Loan || !check.OK() || d.already {
		f.send()
		return
	}
	notes, err := f.keep(d)
	if err != nil {
		f.sh.Answer(f.proceed, err)
		return
	}
	marks := f.People.Of(f.Member).Marks
	if mark, ours := markOf(d.before, d.after, room.Self, marks); ours && !f.piece.theirs && !slices.Contains(marks, mark) {
		f.intended, notes = &mark, append(notes, person.Marked{Member: f.Member, Mark: mark})
	}
	f.sendAfter(notes)
}

// sendAfter sends the piece once the people's actor has taken each of notes.
func (f *fitting) sendAfter(notes []events.Data) {
	if len(notes) == 0 {
		f.send()
		return
	}
	f.People.Record(f.sh, notes[0], func(ok bool) {
		if ok {
			f.sendAfter(notes[1:])
		} else {
			f.sh.Answer(f.proceed, feature.Refuse(feature.Restarted, "Something went wrong inside the bot."))
		}
	})
}

func (f *fitting) send() {
	summary := fmt.Sprintf("%s on %s", f.piece, f.Member)
	if f.For != "" {
		summary += fmt.Sprintf(" (%s, piece %d of %d)", f.For, f.index+1, len(f.Pieces))
	}
	f.sh.Answer(f.proceed, feature.Action{
		Kind: "outfit." + string(f.piece.Op), Target: f.Member, Summary: summary,
		Class: feature.Step, Prepare: f.prepare, Match: f.match,
	})
}

func (f *fitting) prepare(room *bc.Room) (bc.Request, error) {
	if err := f.permitted(room); err != nil {
		return nil, err
	}
	worn := wornBy(room, f.Member, f.piece.Group)
	if (f.Before != nil || len(f.swaps) > 0) && !sameItem(worn, f.shown) {
		return nil, errChangedSince
	}
	// If nothing need be sent, the piece holds while the group stays as it is.
	f.written = draft{shows: func(c *bc.Character) bool {
		now, _ := c.Item(f.piece.Group)
		return sameItem(now, worn)
	}}
	if f.piece.Guard != nil {
		if err := f.piece.Guard(worn); err != nil {
			return nil, err
		}
	}
	d, check := f.plan(room)
	switch {
	case !check.OK():
		f.shutOut.Store(check.Reason == appearance.ReasonPermission)
		return nil, refusal(check)
	case d.already:
		return nil, feature.ErrAlreadySatisfied
	case f.piece.alone && len(d.removed) > 1:
		return nil, refusal(appearance.NewCheck(appearance.Unsatisfied, "slot_occupied", "their %s would come off too", d.removed[1].Name))
	}
	f.written = d
	return d.update, nil
}

var errChangedSince = feature.Refuse(feature.ChangedSince, "It has been changed since, so I left it alone.")

// match confirms on an appearance sync that shows the change, which is normally
// the server's echo of our write.
func (f *fitting) match(o bc.Observation) feature.Verdict {
	m := o.Room.Member(f.Member)
	if m == nil {
		return feature.Verdict{Status: events.TimedOutUnobserved, Reason: feature.TargetLeft, Shows: f.Member.String() + " gone"}
	}
	if s, ok := o.Sync.(bc.ChatRoomSyncSingle); ok && s.Character.MemberNumber == f.Member && f.written.shows(m.Character) {
		return feature.Verdict{Status: events.Observed, Shows: fmt.Sprintf("%s with %s changed", f.Member, f.piece.Group)}
	}
	return feature.Verdict{}
}

func (f *fitting) plan(room *bc.Room) (draft, appearance.Check) {
	if f.admitted {
		room = supposing(room, f.Member, func(c *bc.Character) { c.ItemPermission = new(0) })
	}
	now, change := f.sh.Env.Clock.Now().Add(f.ahead), f.piece.Change
	before := wornBy(room, f.Member, change.Group)
	if change.Op == opUnlock {
		return f.planUnlock(room, before, now)
	}
	p, check := f.Facts.Plan(room, f.Member, change, now)
	after, _ := (&bc.Character{Appearance: p.Update.Appearance}).Item(change.Group)
	return draft{update: p.Update, already: p.Already, shows: p.Shows, before: before, after: after, removed: p.Removed}, check
}

// planUnlock lets no rule but the server's keep the bot's own lock on a member.
func (f *fitting) planUnlock(room *bc.Room, was bc.Item, now time.Time) (draft, appearance.Check) {
	open := was
	open.Property = json.RawMessage(`{}`)
	if rest := gjson.GetBytes(appearance.Restore(was).Item, "Property"); rest.IsObject() {
		open.Property = json.RawMessage(rest.Raw)
	}
	d := draft{before: was, after: open, shows: func(c *bc.Character) bool {
		item, _ := c.Item(was.Group)
		return !locked(item)
	}}
	room = supposing(room, f.Member, func(c *bc.Character) {
		c.Appearance = slices.Clone(c.Appearance)
		if i := slices.IndexFunc(c.Appearance, func(item bc.Item) bool { return item.Group == open.Group }); i >= 0 {
			c.Appearance[i] = open
		}
		d.update = bc.ChatRoomCharacterUpdate{ID: c.ID, Appearance: c.Appearance, ActivePose: c.ActivePose}
	})
	_, check := f.Facts.Plan(room, f.Member, appearance.Change{Op: appearance.OpRemove, Group: f.piece.Group}, now)
	switch check.Reason {
	case appearance.ReasonPermission, appearance.ReasonAbsent, appearance.ReasonNoOutfit:
		return draft{}, check
	default:
		return d, appearance.Check{Status: appearance.Satisfied}
	}
}

// supposing returns a copy of room in which edit has changed member n's character.
func supposing(room *bc.Room, n bc.MemberNumber, edit func(*bc.Character)) *bc.Room {
	was := room.Member(n)
	if was == nil {
		return room
	}
	next, m := *room, *was
	m.Character = new(*m.Character)
	edit(m.Character)
	next.Members = slices.Clone(room.Members)
	next.Members[slices.Index(room.Members, was)] = &m
	return &next
}

// wornBy returns what member n wears in group, or an item without a name.
func wornBy(room *bc.Room, n bc.MemberNumber, group string) (item bc.Item) {
	if m := room.Member(n); m != nil {
		item, _ = m.Character.Item(group)
	}
	return item
}
