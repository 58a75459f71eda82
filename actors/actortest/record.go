package actortest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Sent is a packet that the bot wrote.
type Sent struct {
	bc.Packet
	Time time.Time
	// From is the account that wrote it, and 0 before its login.
	From bc.MemberNumber
}

func (s Sent) get(path string) gjson.Result { return gjson.GetBytes(s.Payload, path) }

// Target returns the member for whom a chat packet is, or 0.
func (s Sent) Target() bc.MemberNumber { return bc.MemberNumber(s.get("Target").Int()) }

// Whisper returns a whisper's text, the same whether or not the bot is an admin: without
// the bracket or the unseen marks that make it carry, and with square brackets for round ones.
func (s Sent) Whisper() (string, bool) {
	text := s.get("Content").Str
	if !strings.Contains(text, ")") && !s.get("Dictionary.0.HasSuperPowers").Bool() {
		text = strings.TrimPrefix(text, "(")
	}
	return oneForm.Replace(text), s.Event == "ChatRoomChat" && s.get("Type").Str == "Whisper"
}

var oneForm = strings.NewReplacer("(", "[", ")", "]", "Source\u200c", "Source", "Pronoun\u200c", "Pronoun")

// Teleport returns the tile of a teleport.
func (s Sent) Teleport() (grid.Point, bool) {
	at := s.get("Dictionary.0.Position")
	return grid.Point{X: int(at.Get("X").Int()), Y: int(at.Get("Y").Int())},
		s.get("Type").Str == "Hidden" && s.get("Content").Str == "ChatRoomMapViewTeleport"
}

// indent begins each further line of a message in a trace.
const indent = "     "

// String returns the packet as a trace shows it.
func (s Sent) String() string {
	if text, ok := s.Whisper(); ok {
		return fmt.Sprintf("→ %d: %s", s.Target(), strings.ReplaceAll(text, "\n", "\n"+indent))
	}
	if text, ok := s.Narration(); ok && s.Target() == 0 {
		return "→ all: *" + text + "*"
	} else if ok {
		return fmt.Sprintf("→ %d: *%s*", s.Target(), text)
	}
	if at, ok := s.Teleport(); ok {
		return fmt.Sprintf("→ %d: teleport %s", s.Target(), at)
	}
	if s.Event == "AccountLogin" || len(s.Payload) > 300 {
		return "→ " + s.Event
	}
	return fmt.Sprintf("→ %s %s", s.Event, s.Payload)
}

// A record is all that the town has done.
type record struct {
	catalog *events.Catalog
	events  []events.Event
	decoded []events.Data // nil where the type is unknown
	sent    []Sent
	output  []string
	ledger  events.Ledger

	trace  []string
	traced []string
	heard  map[bc.MemberNumber]int
}

// readBack takes in what the log holds beyond what this town has committed.
func (tn *Town) readBack() {
	next := uint64(1)
	if n := len(tn.events); n > 0 {
		next = tn.events[n-1].Position + 1
	}
	for e, err := range tn.log.Read(context.Background(), next) {
		if err != nil {
			tn.t.Fatalf("actortest: %v", err)
		}
		tn.rules.foreign = true
		tn.committed(e)
	}
	tn.rules.foreign = false
}

func (tn *Town) committed(e events.Event) {
	d, err := tn.catalog.Decode(e)
	if err != nil && !errors.Is(err, events.ErrUnknownType) {
		tn.t.Errorf("actortest: %v", err)
	}
	tn.events, tn.decoded = append(tn.events, e), append(tn.decoded, d)
	if moved, ok := d.(events.CreditsMoved); ok {
		tn.ledger.Post(moved.Entries)
	}
	if line, ok := tn.describe(e, d); ok {
		tn.trace = append(tn.trace, line)
	} else if tn.game != nil {
		tn.noteForAuthor(e, d)
	}
	if pruned := tn.events[0].Position > 1; !pruned || !tn.rules.unseen(d) {
		tn.rules.logged(e, d)
	}
}

func (tn *Town) written(from bc.MemberNumber, p bc.Packet) {
	s := Sent{p, tn.Now(), from}
	tn.sent = append(tn.sent, s)
	if tn.game != nil {
		tn.noteSentForAuthor(s)
	} else if s.get("Query").Str != "EmailStatus" { // a probe of a quiet link
		tn.trace = append(tn.trace, s.String())
	}
	tn.rules.written(s)
}

// routine are the events that a trace leaves out unless it is asked for them.
var routine = []string{
	"action.requested", "action.dispatched", "action.finished", "command.received", "connection.", "member.", "room.",
	"location.entered", "location.left", "location.vacated", "presence.",
	"route.started", "route.changed", "route.stepped", "town.",
}

// unreadable are the fields that a trace leaves out, besides IDs and sealed values.
var unreadable = []string{"operation", "digest", "entries", "owner"}

// describe returns e's line in the trace: its type and its fields, without IDs.
func (tn *Town) describe(e events.Event, d events.Data) (string, bool) {
	covers := func(prefix string) bool { return strings.HasPrefix(e.Type, prefix) }
	if (tn.game != nil || slices.ContainsFunc(routine, covers)) && !slices.ContainsFunc(tn.traced, covers) {
		return "", false
	}
	line, kind := e.Type, tn.rules.kindOf(gjson.GetBytes(e.Data, "action").Str)
	if requested, ok := d.(coreevent.ActionRequested); kind == "reply" || ok && requested.Kind == "reply" {
		return "", false
	} else if kind != "" {
		line += " kind=" + kind
	}
	for key, value := range gjson.ParseBytes(e.Data).ForEach {
		text := value.Raw
		if slices.Contains(unreadable, key.Str) || value.Get("sealed_with").Exists() {
			continue
		}
		if value.Type == gjson.String {
			if _, isID := events.IDTime(value.Str); isID {
				continue
			} else if !strings.Contains(value.Str, " ") {
				text = value.Str
			}
		} else if key.Str == "evidence" {
			text = fmt.Sprintf("%q", strings.TrimSpace(value.Get("sync").Str+" "+value.Get("shows").Str))
		} else if at := (grid.Point{}); value.IsArray() && key.Str != "admins" && json.Unmarshal([]byte(text), &at) == nil {
			text = at.String()
		}
		line += fmt.Sprintf(" %s=%.200s", key.Str, text)
	}
	return line, true
}

// note adds a line to the trace.
func (tn *Town) note(format string, args ...any) {
	tn.trace = append(tn.trace, fmt.Sprintf(format, args...))
}

// Trace returns the packets and the notable events since the last call, in order.
func (tn *Town) Trace() []string {
	lines := tn.trace
	tn.trace = nil
	return lines
}

// Replies returns what member n was whispered, or narrated alone, since the last call for n.
func (tn *Town) Replies(n bc.MemberNumber) []string {
	var texts []string
	for _, s := range tn.sent[tn.heard[n]:] {
		if text, ok := s.Whisper(); ok && s.Target() == n {
			texts = append(texts, text)
		} else if text, ok := s.Narration(); ok && s.Target() == n {
			texts = append(texts, text)
		}
	}
	if tn.heard == nil {
		tn.heard = map[bc.MemberNumber]int{}
	}
	tn.heard[n] = len(tn.sent)
	return texts
}

// Said returns all that the bot has said to the whole room, a message to a line.
func (tn *Town) Said() string {
	var lines []string
	for _, s := range tn.sent {
		if s.get("Type").Str == "Chat" {
			lines = append(lines, s.get("Content").Str)
		} else if text, ok := s.Narration(); ok && s.Target() == 0 {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}

// Sent returns every packet that the bot has written.
func (tn *Town) Sent() []Sent { return slices.Clone(tn.sent) }

// Events returns the whole log.
func (tn *Town) Events() []events.Event { return slices.Clone(tn.events) }

// Output returns what the town has logged for its operator, a line each.
func (tn *Town) Output() []string { return slices.Clone(tn.output) }

// Recorded returns the data of every event of type D in the log.
func Recorded[D events.Data](tn *Town) []D {
	var found []D
	for _, d := range tn.decoded {
		if d, ok := d.(D); ok {
			found = append(found, d)
		}
	}
	return found
}
