package connection

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// share returns what to write for t. If t is a whisper that may share its packet, that also has
// a line for each rider: another such whisper for the same member, with nothing else ahead of
// it in its lane. Riders stay in the queue, so that each has its own turn if the write fails.
func (c *core) share(t *runtime.Ticket) (whole *runtime.Ticket, riders []*runtime.Ticket) {
	text := t.Path.Line
	if text == "" {
		return t, nil
	}
	whole = t
	for _, l := range c.queue.class(t).lanes {
		for _, e := range l.entries {
			if e.Path.Line == "" || e.Target != t.Target || !c.ready(e.Ticket) {
				break
			}
			text += "\n" + e.Path.Line
			parts := runtime.Whispers(t.Target, text)
			if len(parts) > 1 {
				return whole, riders
			}
			whole, riders = &runtime.Ticket{Action: parts[0]}, append(riders, e.Ticket)
		}
	}
	return whole, riders
}

// finishRiders ends the whispers that were written in the packet which sent describes.
func (c *core) finishRiders(riders []*runtime.Ticket, sent coreevent.ActionDispatched) {
	for _, t := range riders {
		c.queue.remove(t)
		sent.Action = t.ID
		c.finish(t, feature.Outcome{Status: events.DispatchedUnconfirmed, Sent: true}, nil, sent)
	}
}
