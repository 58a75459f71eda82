package host

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// attendTime bounds the wait for the bot to step beside a member.
const attendTime = time.Minute

func (in *instance) CanEdit() error                { return roomedit.Allowed(in.Room()) }
func (in *instance) HoldEdits(held bool)           { in.host.Edits.Hold(held) }
func (in *instance) Occupied(tile grid.Point) bool { return in.host.Edits.Occupied(in.Room(), tile) }

func (in *instance) OwnEdit(o bc.Observation) bool {
	_, ours := in.host.Edits.Own(o)
	return ours
}

func (in *instance) EditRoom(e feature.RoomEdit, then func(feature.Outcome)) {
	in.edit(roomedit.Edit{RoomEdit: e}, then)
}

func (in *instance) edit(e roomedit.Edit, then func(feature.Outcome)) {
	if in.Room().IsAdmin(in.asker) {
		e.By = in.asker
	}
	in.Do(in.host.Edits.Action(e), func(o feature.Outcome) {
		if then != nil {
			then(explained(o))
		}
	})
}

func explained(o feature.Outcome) feature.Outcome {
	o.Err = roomedit.Trouble(o)
	return o
}

func (in *instance) SetObject(at grid.Point, object string, then func(feature.Outcome)) (cancel func(), err error) {
	id, err := world.Object(in.Definitions().Facts(), object)
	if err != nil {
		return func() {}, err
	}
	return in.Do(in.host.Edits.SetObject(at, id), then), nil
}

func (in *instance) SetObjects(puts []feature.Put, then func([]feature.Outcome)) (withdraw func()) {
	puts = slices.Clone(puts) // the connection reads them later
	action, outcomeOf := in.host.Edits.SetObjects(puts...)
	path := runtime.Path{Safeguard: !slices.ContainsFunc(puts, func(p feature.Put) bool { return !p.Safeguard })}
	ticket := in.sh.DoThrough(path, action, func(o feature.Outcome) {
		outcomes := make([]feature.Outcome, len(puts))
		for i := range puts {
			outcomes[i] = explained(outcomeOf(i, o))
		}
		if then != nil {
			then(outcomes)
		}
	})
	return func() { in.sh.Withdraw(ticket) }
}

func (in *instance) Moderate(verb string, n bc.MemberNumber, then func(feature.Outcome)) error {
	e, err := roomedit.Moderation(in.Room(), in.host.Configured, verb, n)
	if err == nil {
		in.edit(e, then)
	}
	return err
}

func (in *instance) Configure(found bc.Settings, then func(feature.Outcome)) {
	h := in.host
	if room := in.Room(); h.Wanted.Given || room != nil && !h.Wanted.Changes(found, room.Settings) {
		h.Wanted.Given = true
		then(feature.Outcome{Status: events.AlreadySatisfied})
		return
	}
	in.EditRoom(h.Wanted.Edit(found), func(o feature.Outcome) {
		// To repeat what BC refused would change nothing.
		if o.Err == nil || o.Sent && o.Status == events.Failed || o.Reason == feature.Unsendable {
			h.Wanted.Given = true
		}
		then(o)
	})
}

func (in *instance) Configured() (description, background *string) {
	return in.host.Wanted.Description, in.host.Wanted.Background
}

func (in *instance) Vacate(tile grid.Point) {
	for _, h := range in.host.Directory.Helpers() {
		if at, placed := in.Room().Tile(h.Number()); placed && at == tile {
			in.sh.Send(h.Connection, directory.StandAside{})
		}
	}
}

func (in *instance) Attend(n bc.MemberNumber, then func(beside bool)) {
	if n == 0 {
		in.sh.Send(in.host.Connection, directory.Return{})
		return
	}
	in.sh.Send(in.host.Connection, directory.Attend{Member: n, Reply: in.sh.Expect(attendTime, func(answer any) {
		if then != nil {
			then(answer == true)
		}
	})})
}
