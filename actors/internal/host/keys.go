package host

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/events"
)

// These limit how many idempotency keys a room holds, and for how long.
const (
	maxKeys     = 32768
	keyLifetime = 24 * time.Hour
	maxKeyBytes = 255
	// maxKeptResult is the most of a result that a repeat gets. It gets a larger one's text alone.
	maxKeptResult = 4 << 10
)

// KeyUsed records that a command from outside the game came with an idempotency key.
type KeyUsed struct {
	// Command is the ID of its command.received.
	Command string `json:"command"`
	// Key is a digest of the asker and the key, and Request a digest of what was asked.
	Key     string    `json:"key"`
	Request string    `json:"request"`
	At      time.Time `json:"at"`
}

// KeyAnswered records the answer for repeats of an idempotency key.
type KeyAnswered struct {
	Command string        `json:"command"`
	Answer  events.Sealed `json:"answer"`
}

func (KeyUsed) EventType() string     { return "command.key_used" }
func (KeyAnswered) EventType() string { return "command.key_answered" }
func (KeyUsed) Describe() string      { return "Noted the command's idempotency key." }
func (KeyAnswered) Describe() string  { return "Kept the command's answer for a repeat." }

// A keyBook is the host's stream, folded: the keys that are held, oldest first.
type keyBook struct {
	Keys []*heldKey `json:"keys,omitempty"`
}

type heldKey struct {
	KeyUsed
	Answer *events.Sealed `json:"answer,omitempty"`
}

// expired is also true of a key that a wrong clock dated far ahead.
func (k *heldKey) expired(now time.Time) bool { return now.Sub(k.At).Abs() >= keyLifetime }

// NewState returns the empty state of a host's stream.
func NewState() runtime.State { return &keyBook{} }

func (b *keyBook) Evolve(_ events.Event, d events.Data) {
	switch d := d.(type) {
	case KeyUsed:
		for len(b.Keys) > 0 && b.Keys[0].expired(d.At) {
			b.Keys = b.Keys[1:]
		}
		b.Keys = append(b.Keys, &heldKey{KeyUsed: d})
	case KeyAnswered:
		for _, k := range slices.Backward(b.Keys) {
			if k.Command == d.Command {
				k.Answer = &d.Answer
				return
			}
		}
	}
}

// digest returns 128 bits that stand for parts. It depends on the town's key, so that
// nobody can test guesses of a secret argument against the log.
func (h *core) digest(parts ...any) string {
	data, _ := json.Marshal(parts) // they are text and JSON
	return h.Rules.Key.Digest(data)
}

// repeats answers a request whose key is known, or can't be held, and reports whether it did.
func (h *core) repeats(request *Request) bool {
	if request.Key == "" {
		return false
	}
	key, now, held := h.digest(request.By, request.Key), h.sh.Now(), 0
	for _, k := range h.keys.Keys {
		switch {
		case k.expired(now):
		case k.Key != key:
			held++
		case k.Request != h.digest(request.Command, request.Args):
			h.sh.Answer(request.Reply, feature.Refuse("key_reused", "That idempotency key was used for another request, command %s.", k.Command))
			return true
		default:
			h.await(h.runOf(k, request.By), request, true)
			return true
		}
	}
	if held >= maxKeys {
		h.sh.Answer(request.Reply, feature.Refuse("too_many_keys", "This room holds %d idempotency keys, which is its limit, so nothing was done.", maxKeys))
	}
	return held >= maxKeys
}

// runOf returns the run of a key's command. One that has no answer in the log was cut short.
func (h *core) runOf(k *heldKey, by string) *run {
	if r := h.runs.find(k.Command, by); r != nil {
		return r
	}
	o := interrupted
	if k.Answer != nil {
		if data, err := h.Rules.Key.Open(*k.Answer); err == nil {
			o = outcome{}
			_ = json.Unmarshal(data, &o) // keepAnswer wrote it
		}
	}
	return &run{id: k.Command, by: by, durable: true, outcome: &o}
}

// useKey commits the key with the command, and so before anything that it causes.
func (h *core) useKey(r *run, request *Request) {
	was := *h.keys
	h.sh.OnUndo(func() { *h.keys = was })
	h.sh.Record(KeyUsed{Command: r.id, Key: h.digest(request.By, request.Key), Request: h.digest(request.Command, request.Args), At: h.sh.Now().UTC()})
	r.keyed = true
	if r.outcome != nil {
		h.keepAnswer(r)
	}
}

func (h *core) keepAnswer(r *run) {
	o := r.outcome.kept()
	o.Text = fmt.Sprintf("%.2000s", o.words) // names stay out of the log
	data, _ := json.Marshal(o)               // it is text and JSON
	defer h.sh.SetCause(h.sh.Cause())
	h.sh.SetCause(runtime.Cause{Correlation: r.id, Causation: r.id, By: r.by})
	h.sh.Record(KeyAnswered{Command: r.id, Answer: h.Rules.Key.Seal(data)})
}
