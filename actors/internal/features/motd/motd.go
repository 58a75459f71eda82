// Package motd whispers a message of the day to those who enter the room.
package motd

import (
	"strings"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	// maxLength, in characters, keeps the message to one whisper in any script.
	maxLength = 900
	// maxGreeted bounds the memory of one connection. Past it, all are forgotten.
	maxGreeted = 10000
)

// Set records a new message of the day.
type Set struct {
	Text string `json:"text"`
}

// Cleared records that the room has no message of the day any more.
type Cleared struct{}

func (Set) EventType() string     { return "motd.set" }
func (Cleared) EventType() string { return "motd.cleared" }

func (e Set) Describe() string   { return "Set the message of the day to " + command.Quote(e.Text) + "." }
func (Cleared) Describe() string { return "Cleared the message of the day." }

type state struct {
	Text string `json:"text"`
}

func (s *state) Evolve(d events.Data) {
	switch d := d.(type) {
	case Set:
		s.Text = d.Text
	case Cleared:
		s.Text = ""
	}
}

type motd struct {
	state
	crew    *crew.Crew
	epoch   uint64
	greeted map[bc.MemberNumber]bool // in that epoch
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	m := &motd{crew: s.Crew, greeted: map[bc.MemberNumber]bool{}}
	return feature.Feature{
		Name:    "motd",
		Summary: "A message of the day for those who enter.",
		Events:  []events.Data{Set{}, Cleared{}},
		State:   &m.state,
		Observe: m.observe,
		Commands: []feature.Command{
			{Name: "motd set", Usage: "<text>", Summary: "Set what I whisper to those who enter.", Admin: true, Run: m.set},
			{Name: "motd show", Summary: "Show the message of the day.", Run: m.show},
			{Name: "motd clear", Summary: "Remove it.", Admin: true, Run: m.clear},
		},
	}
}

func (m *motd) set(ctx feature.Context, call feature.Call) error {
	var lines []string
	for line := range strings.Lines(call.Text) {
		lines = append(lines, command.Plain(line))
	}
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	if n := utf8.RuneCountInString(text); n == 0 {
		return feature.Mistakef("The text is missing.")
	} else if n > maxLength {
		return feature.Refuse("too_long", "That has %d characters, and the most is %d. Nothing has changed.", n, maxLength)
	}
	if text != m.Text {
		ctx.Record(Set{Text: text})
	}
	call.Reply("From now on, those who enter are told:\n" + text)
	return nil
}

func (m *motd) show(_ feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	if m.Text == "" {
		call.Reply("There is no message of the day.")
	} else {
		call.Reply(m.message())
	}
	return nil
}

func (m *motd) clear(ctx feature.Context, call feature.Call) error {
	if err := command.NoMore(call.Args); err != nil {
		return err
	}
	if m.Text != "" {
		ctx.Record(Cleared{})
	}
	call.Reply("There is no message of the day now.")
	return nil
}

func (m *motd) message() string { return "Message of the day: " + m.Text }

// observe greets on a join alone, so those whom the bot finds on entering get nothing.
func (m *motd) observe(ctx feature.Context, o bc.Observation) {
	join, ok := o.Sync.(bc.ChatRoomSyncMemberJoin)
	n := join.Character.MemberNumber
	if !ok || m.Text == "" || o.Before.Member(n) != nil || o.Room.Member(n) == nil || m.crew.Ours(n) {
		return
	}
	if o.Epoch != m.epoch || len(m.greeted) >= maxGreeted {
		m.epoch, m.greeted = o.Epoch, map[bc.MemberNumber]bool{}
	}
	greeted := m.greeted
	if greeted[n] {
		return
	}
	err := feature.Say(ctx, feature.Message{Type: bc.Whisper, To: n, Text: m.message(), Class: feature.Bulk}, func(o feature.Outcome) {
		if !o.Sent {
			delete(greeted, n)
		}
	})
	greeted[n] = err == nil
}
