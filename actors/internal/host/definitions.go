package host

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/events"
)

// These limit the bytes of edits in one commit, counting envelopeBytes for each. That leaves room
// for the reply, and for what features record as they follow the change.
const maxCommitBytes, envelopeBytes = 700 << 10, 400

func (in *instance) Definitions() feature.Definitions { return in.host.world.Definitions }

func (in *instance) Change(edits ...feature.Edit) (feature.Text, error) {
	in.mustHaveKinds(edits)
	verdict := in.host.world.Definitions.Judge(edits)
	in.mustHaveKinds(verdict.Edits) // those of parts too
	if len(verdict.Edits) == 0 {
		return feature.Text{}, verdict.Err()
	}
	for _, e := range verdict.Edits {
		in.host.recordEdit(e)
	}
	in.host.publish()
	in.sh.Send(in.sh.Self(), changed{in.unit})
	in.renewOffers()
	if in.Changed != nil && in.running {
		in.Changed(in)
	}
	return warningsOf(verdict), nil
}

// mustHaveKinds keeps a feature out of others' streams, whose states its panic would not undo.
func (in *instance) mustHaveKinds(edits []feature.Edit) {
	for _, e := range edits {
		if kind, _ := in.host.Rules.Kind(e.Kind); kind.Feature != in.Name {
			panic("feature " + in.Name + " changes the kind " + e.Kind + ", which is not among its Kinds")
		}
	}
}

func warningsOf(v store.Verdict) (text feature.Text) {
	for _, warning := range v.Warnings {
		text = text.Add(" %s", warning)
	}
	return text
}

// fold applies an event to the definitions, as the writer does.
func (h *core) fold(e events.Event, d events.Data) {
	was := *h.world
	h.sh.OnUndo(func() { *h.world = was })
	h.world.Evolve(e, d)
}

// recordEdit puts an edit's event in the stream of the feature that has its kind.
func (h *core) recordEdit(edit feature.Edit) {
	kind, _ := h.Rules.Kind(edit.Kind)
	d := kind.EventOf(edit)
	switch u := h.unit(kind.Feature); {
	case kind.Feature == ownName:
		h.fold(h.sh.Record(d), d)
	case u == nil: // the features are yet to load their states
		h.fold(h.sh.RecordIn(events.FeatureStream(h.Key, kind.Feature), d), d)
	default:
		h.fold(u.sh.Record(d), d)
	}
	h.tellListeners(d)
}

func (h *core) recordInWorld(d events.Data) { h.fold(h.sh.RecordIn(store.Stream(h.Key), d), d) }

// publish lets the town's other actors read the definitions, once the turn stands.
func (h *core) publish() {
	if room := h.Directory.Room(h.Key); room != nil {
		now := h.world.Definitions
		h.sh.Answer(runtime.ReplyTo(func(any) {
			room.Definitions.Store(now)
			h.reserve(room, now)
		}), nil)
	}
}

// whenSettled calls f once no feature is loading or waits for the wallet. Until then
// a feature's state is behind the log, and can't take an event.
func (h *core) whenSettled(f func()) {
	for _, u := range h.nested() {
		if u.sh.Waiting() {
			again := h.sh.Expect(0, func(any) { h.whenSettled(f) })
			settled := func() { h.sh.Answer(again, true) }
			u.sh.DeliverOr(visit(func(*instance) { settled() }), settled)
			return
		}
	}
	f()
}

// commit records edits of any kinds, whether or not their features are on, so that a crash
// leaves all of them or none. mark, unless it is nil, is an event to record with them.
func (h *core) commit(edits []feature.Edit, mark events.Data) {
	if len(edits) == 0 && mark == nil {
		return
	}
	parts := partsOf(edits)
	if len(parts) > 1 {
		for _, part := range parts {
			var staged store.Staged
			for _, e := range part {
				staged.Edits = append(staged.Edits, store.DraftOf(e))
			}
			h.recordInWorld(staged)
			h.sh.EndCommit()
		}
		h.recordInWorld(store.Activated{})
	}
	if mark != nil {
		h.recordInWorld(mark)
	}
	h.announce(parts)
	h.publish()
	h.followSwitches()
	h.sh.Send(h.sh.Self(), changed{})
}

func (h *core) announce(parts [][]feature.Edit) {
	for i, part := range parts {
		if i > 0 {
			h.sh.EndCommit()
		}
		for _, e := range part {
			h.recordEdit(e)
		}
	}
}

// announceStaged records the events that a crash has kept from following an activation.
func (h *core) announceStaged() {
	defer h.sh.SetCause(h.sh.Cause())
	h.sh.SetCause(h.world.Cause)
	h.announce(partsOf(h.world.Pending()))
}

// partsOf cuts edits into parts that each fit a commit.
func partsOf(edits []feature.Edit) (parts [][]feature.Edit) {
	size := maxCommitBytes
	for _, e := range edits {
		weight := len(store.DraftOf(e).Definition) + envelopeBytes
		if size+weight > maxCommitBytes {
			parts, size = append(parts, nil), 0
		}
		parts[len(parts)-1], size = append(parts[len(parts)-1], e), size+weight
	}
	return parts
}
