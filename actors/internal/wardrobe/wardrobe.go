// Package wardrobe changes members' outfits for a room's features: with their
// consent, piece by piece, and with an exact account of each.
//
// A piece is one action of the member's actor. It is planned just before its
// write. A job writes four a second, and all are watched until 2 s after the last.
package wardrobe

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/events"
)

// answerTime bounds the wait for a member's actor, which only a panic keeps from answering.
const answerTime = 2 * time.Minute

// A Wardrobe serves one room. Only its host's actor uses it.
type Wardrobe struct {
	Facts     *appearance.Facts
	People    *person.Registry
	Room      *runtime.Ref
	Directory *directory.Town
	// Scope returns the scope behind a feature's context.
	Scope func(feature.Context) *runtime.Scope

	// borrowers holds, by feature, what reports whether a garment is kept to be put back.
	borrowers map[string]func(n bc.MemberNumber, group string) bool
	// ahead is how far the server's clock is ahead of ours.
	ahead time.Duration
	// dressing holds the jobs that a release would end.
	dressing []*run
}

// A Piece is one change to one group.
type Piece struct {
	appearance.Change
	// Guard, if set, is shown what the group holds just before the write, or an
	// item without a name. A [feature.Refusal] from it refuses the piece. It runs
	// on the connection's goroutine, like an action's Prepare.
	Guard func(worn bc.Item) error
	// Unreadable refuses a piece of an item set whose details the town's key can't open.
	Unreadable bool
	// theirs says that the item is the member's own, and so gets no mark.
	theirs bool
	// alone refuses the piece if another item hangs on the one that it takes off.
	alone bool
}

// opUnlock takes a lock off. Only a release uses it, and only on the bot's own.
const opUnlock appearance.Op = "unlock"

// Text names the piece for the journal and for replies. It leaves out colours,
// options, text and secrets.
func (p Piece) Text() feature.Text {
	item := feature.Textf("%s", p.Group)
	if p.Asset != "" {
		item = item.Add(" %s", p.Asset)
	}
	if p.Lock != nil {
		item = feature.Textf("%s with %s", item, p.Lock.Type)
	}
	switch p.Op {
	case appearance.OpAdd:
		return feature.Textf("add %s", item)
	case appearance.OpRemove:
		return feature.Textf("remove %s", item)
	case appearance.OpRecolor:
		return feature.Textf("recolor %s", item)
	case appearance.OpConfigure:
		return feature.Textf("configure %s", item)
	case appearance.OpLock:
		return feature.Textf("lock %s", item)
	case appearance.OpRestore:
		return feature.Textf("restore %s", item)
	case opUnlock:
		return feature.Textf("unlock %s", item)
	}
	return feature.Textf("%s %s", p.Op, item)
}

func (p Piece) String() string { return p.Text().String() }

// A Job is a series of pieces for one member. They are made in their order,
// except where the game needs another, and are numbered as they are made. A piece
// that fails is never repeated, and the next is tried unless the cause would stop
// that too.
type Job struct {
	Member bc.MemberNumber
	Pieces []Piece
	// Requester, unless 0, must be an admin at each write.
	Requester bc.MemberNumber
	// Helper, if set, is the account that writes the pieces in place of the room's
	// bot, and whose permissions count. It must be in the room. One of the town's
	// own accounts always writes its own outfit, since it may shut all others out.
	Helper *directory.Account
	// For tells the journal what the job is, such as "shower". It gives each
	// piece's number too.
	For string
	// Set is the key of the item set that the pieces are, if they are one. What they
	// replace is kept for [Wardrobe.TakeOff].
	Set string
	// Loan is for taking things off and giving them back. It leaves alone the
	// record of what the bot has put on, and a release doesn't end it.
	Loan bool
	// Undo is for giving back what was taken with consent, and so needs none.
	Undo bool

	// Before is as in a [feature.Dressing].
	Before func(worn bc.Item) error
}

// Borrow registers a feature that keeps garments, in place of its earlier instance.
func (w *Wardrobe) Borrow(name string, keeps func(n bc.MemberNumber, group string) bool) {
	if w.borrowers == nil {
		w.borrowers = map[string]func(bc.MemberNumber, string) bool{}
	}
	w.borrowers[name] = keeps
}

func (w *Wardrobe) borrowed(n bc.MemberNumber, group string) bool {
	for _, keeps := range w.borrowers {
		if keeps(n, group) {
			return true
		}
	}
	return false
}

// Apply starts job, as Dress of a [feature.Dresser] does. It calls nothing before it
// returns. A job ends unreported with its feature.
func (w *Wardrobe) Apply(ctx feature.Context, job Job, then func(feature.Fittings)) (cancel func(), err error) {
	r := w.newRun(ctx, job, func(results []result) { tell(then, results) })
	if err := r.permitted(r.room()); err != nil {
		return func() {}, err
	}
	r.start()
	return r.cancel, nil
}

func (w *Wardrobe) newRun(ctx feature.Context, job Job, then func([]result)) *run {
	if own := w.Directory.Member(job.Member); own != nil {
		job.Helper = own
		if own.Helper == nil { // it is the room's bot
			job.Helper = nil
		}
	}
	return &run{Wardrobe: w, Job: job, ctx: ctx, sh: w.Scope(ctx), then: then}
}

// maxDressing bounds the list of jobs, on which those that ended with their feature stay.
const maxDressing = 1024

func (r *run) start() {
	r.arrange()
	if !r.Loan && !r.Undo {
		r.dressing = append(r.dressing[max(0, len(r.dressing)+1-maxDressing):], r)
	}
	r.sh.Answer(r.sh.Expect(0, func(any) { r.next() }), true)
}

// A run is a job under way.
type run struct {
	*Wardrobe
	Job
	ctx  feature.Context
	sh   *runtime.Scope
	then func([]result)
	// report has a place for each piece that has begun, and pending counts those still empty.
	report  []result
	pending int
	// halted, if set, is the reason for which no more pieces begin.
	halted string
	// open is the newest piece's change, and nil once the next may begin.
	open *member.Change
	// cancelled is also read at the write, which a recall may reach too late.
	cancelled atomic.Bool
}

// arrange puts the pieces in an order that the game allows on the member's present outfit.
func (r *run) arrange() {
	changes := make([]appearance.Change, len(r.Pieces))
	for i, p := range r.Pieces {
		changes[i] = p.Change
	}
	var pieces []Piece
	for _, i := range r.Facts.Order(r.room(), r.Member, changes) {
		pieces = append(pieces, r.Pieces[i])
	}
	r.Pieces = pieces
}

func (r *run) cancel() {
	if !r.cancelled.Swap(true) && r.open != nil {
		r.sh.Send(r.Room, member.Recall{Change: r.open})
	}
}

// permitted checks what holds for all pieces. Any goroutine may call it.
func (r *run) permitted(room *bc.Room) error {
	switch {
	case r.cancelled.Load():
		return feature.Refuse(feature.Cancelled, "It was called off.")
	case room == nil:
		return feature.Refuse(feature.Disconnected, "I am not in the room.")
	case r.Requester != 0 && !room.IsAdmin(r.Requester):
		return feature.Refuse(string(events.Unauthorized), "%s is no longer a room admin.", r.Requester)
	case room.Member(r.Member) == nil:
		return feature.Refuse(feature.TargetLeft, "%s is not in this room.", r.Member)
	case r.Helper != nil && room.Member(r.Helper.Number()) == nil:
		return feature.Refuse(feature.Disconnected, "Helper %s is not in this room.", r.Helper.Key)
	case r.Undo, r.People.Of(r.Member).Allows, r.Directory.Ours(r.Member):
		return nil
	}
	return feature.Refuse(feature.NoConsent, "%s does not allow outfit changes. Only they can, with !outfit allow.", r.Member)
}

// next begins the next piece, or reports once all have ended.
func (r *run) next() {
	for r.open == nil && len(r.report) < len(r.Pieces) {
		f := &fitting{run: r, piece: r.Pieces[len(r.report)], index: len(r.report), ahead: r.ahead}
		r.report, r.pending = append(r.report, result{}), r.pending+1
		if r.halted != "" {
			f.end(failure(feature.Untried, r.halted, "It was not tried."))
		} else if err := f.begin(); err != nil {
			f.end(refused(err))
		}
	}
	if r.open == nil && r.pending == 0 {
		r.dressing = slices.DeleteFunc(r.dressing, func(other *run) bool { return other == r })
		r.then(r.report)
	}
}

// end notes the piece's outcome.
func (f *fitting) end(outcome feature.Fitting) {
	last := result{outcome, f.piece, f.shutOut.Load()}
	f.report[f.index] = last
	f.pending--
	if last.endsJob() {
		f.halted = last.Reason
	}
}
