package connection

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// The reasons for which an action that wants a witness ends dispatched_unconfirmed.
const (
	noWitness   = "no_witness"
	witnessLeft = "witness_left"
)

// A sighting is what the witness of a ticket has read. The witness only passes
// it on, so that the writer's mailbox still decides every race.
type sighting struct {
	ticket *runtime.Ticket
	bc.Observation
}

// misplaced reports whether t is meant for another room than the one we are in.
func (c *core) misplaced(t *runtime.Ticket) bool {
	key, _ := c.Gauges.Where()
	return t.Path.Room != "" && t.Path.Room != key
}

// summon has another of our connections in the room watch for t's effect. It
// returns nil if t wants no witness, or there is none.
func (c *core) summon(t *runtime.Ticket) *directory.Watch {
	if !t.Path.Witnessed || t.Match == nil {
		return nil
	}
	witness, self := c.Directory.Witness(t.Path.Room, c.self), c.sh.Self()
	if witness == nil {
		return nil
	}
	watch := witness.Lookout.Watch(func(o bc.Observation) { self.Tell(sighting{t, o}) })
	if key, _ := witness.Where(); key != t.Path.Room {
		watch.End() // it left just before the watch began
		return nil
	}
	return watch
}

func (c *core) sighted(s sighting) {
	i := slices.IndexFunc(c.waits, func(w *wait) bool { return w.Ticket == s.ticket })
	if i < 0 {
		return
	}
	w := c.waits[i]
	if s.Room != nil {
		c.weigh(w, s.Observation)
		return
	}
	c.forget(w)
	if !w.over {
		c.finish(w.Ticket, feature.Outcome{
			Status: events.DispatchedUnconfirmed, Reason: witnessLeft, Sent: true, Waited: c.sh.Now().Sub(w.written),
		}, nil)
	}
}
