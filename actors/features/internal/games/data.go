package games

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// maxData bounds a game's state, its members' and its timers' data together, as JSON.
const maxData = 1 << 20

// data is all that a game remembers. What the script stores stays JSON text, in the script's own order.
type data struct {
	state   string
	members map[bc.MemberNumber]string
	timers  map[string]timer
	// pot is what it has charged, less what it has paid out.
	pot   int64
	bytes int
}

type timer struct {
	Name string    `json:"name"`
	Due  time.Time `json:"due"`
	// Seconds is how long it was set for.
	Seconds float64         `json:"seconds"`
	Data    json.RawMessage `json:"data,omitempty"`
	// Number orders those that are due together.
	Number int `json:"number"`
}

// due returns when it goes off. One that begins further ahead than it lasts was set by a wrong clock, and is overdue.
func (t timer) due(now time.Time) time.Time {
	if t.Due.Sub(now).Seconds() > 2*t.Seconds {
		return time.Time{}
	}
	return t.Due
}

func (t timer) bytes(id string) int { return len(id) + len(t.Data) }

// A patch is the difference between two versions of a game's data.
type patch struct {
	State   delta                     `json:"state,omitempty"`
	Members map[bc.MemberNumber]delta `json:"members,omitempty"`
	// Timers has nil for each that has ended.
	Timers map[string]*timer `json:"timers,omitempty"`
	// Pot is added to the pot.
	Pot int64 `json:"pot,omitempty"`
}

func (p patch) isEmpty() bool { return len(p.State)+len(p.Members)+len(p.Timers) == 0 && p.Pot == 0 }

func encode(v any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // only this package's own types come here
	}
	return bytes.TrimSpace(text.Bytes())
}

func newData() *data {
	return &data{members: map[bc.MemberNumber]string{}, timers: map[string]timer{}}
}

func openData(patches []events.Sealed, open func(events.Sealed) ([]byte, error)) (*data, error) {
	d := newData()
	for _, sealed := range patches {
		var p patch
		text, err := open(sealed)
		if err == nil {
			err = json.Unmarshal(text, &p)
		}
		if err != nil {
			return nil, phrase.Errorf("the game's data can't be opened with this town key: %w", err)
		}
		d.apply(p)
	}
	return d, nil
}

func (d *data) apply(p patch) {
	d.bytes, d.pot = d.bytesAfter(p), d.pot+p.Pot
	if p.State != nil {
		d.state = p.State.apply(d.state)
	}
	for n, change := range p.Members {
		d.members[n] = change.apply(d.members[n])
	}
	for id, t := range p.Timers {
		delete(d.timers, id)
		if t != nil {
			d.timers[id] = *t
		}
	}
}

func (d *data) bytesAfter(p patch) int {
	total := d.bytes
	if p.State != nil {
		total += p.State.len() - len(d.state)
	}
	for n, change := range p.Members {
		total += change.len() - len(d.members[n])
	}
	for id, t := range p.Timers {
		if old, set := d.timers[id]; set {
			total -= old.bytes(id)
		}
		if t != nil {
			total += t.bytes(id)
		}
	}
	return total
}

// whole returns the patch that makes d out of nothing.
func (d *data) whole() patch {
	p := patch{State: diff("", d.state), Members: map[bc.MemberNumber]delta{}, Timers: map[string]*timer{}, Pot: d.pot}
	for n, text := range d.members {
		p.Members[n] = diff("", text)
	}
	for id, t := range d.timers {
		p.Timers[id] = &t
	}
	return p
}

// nextTimer returns the timer that is due first.
func (d *data) nextTimer(now time.Time) (id string, first timer, found bool) {
	if len(d.timers) == 0 {
		return "", timer{}, false
	}
	id = slices.MinFunc(slices.Collect(maps.Keys(d.timers)), func(a, b string) int {
		x, y := d.timers[a], d.timers[b]
		return cmp.Or(x.due(now).Compare(y.due(now)), x.Due.Compare(y.Due), cmp.Compare(x.Number, y.Number))
	})
	return id, d.timers[id], true
}

// contents are a game's data, as an operator sees them.
type contents struct {
	State   json.RawMessage                     `json:"state"`
	Members map[bc.MemberNumber]json.RawMessage `json:"members"`
	Timers  map[string]timer                    `json:"timers"`
	Pot     int64                               `json:"pot"`
}

func (c contents) Text() feature.Text { return feature.Textf("%s", encode(c)) }

func (d *data) shown() contents {
	c := contents{json.RawMessage(cmp.Or(d.state, "{}")), map[bc.MemberNumber]json.RawMessage{}, d.timers, d.pot}
	for n, text := range d.members {
		c.Members[n] = json.RawMessage(text)
	}
	return c
}
