// Package motd whispers a message of the day to those who enter.
package motd

import (
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// maxLength, in characters, keeps the message to one whisper in any script.
	maxLength = 900
	// maxGreeted bounds the memory of one connection. Past it, all are forgotten.
	maxGreeted = 10000
)

// A Message is the message of the day.
type Message string

func (Message) Kind() string     { return "motd" }
func (m Message) String() string { return feature.Quote(string(m)) }

// Tidy keeps the lines, and makes each one plain.
func (m Message) Tidy() feature.Definition { return Message(world.PlainLines(string(m))) }

func (m Message) Validate() error {
	if n := utf8.RuneCountInString(string(m)); n == 0 {
		return feature.Mistakef("The text is missing.")
	} else if n > maxLength {
		return feature.Refuse("too_long", "That has %d characters, and the most is %d. Nothing has changed.", n, maxLength)
	}
	return nil
}

// Set records a new message of the day.
type Set struct {
	Text string `json:"text"`
}

// Cleared records that the room has no message of the day any more.
type Cleared struct{}

func (Set) EventType() string      { return "motd.set" }
func (Cleared) EventType() string  { return "motd.cleared" }
func (e Set) Describe() string     { return "Set the message of the day to " + feature.Quote(e.Text) + "." }
func (Cleared) Describe() string   { return "Cleared the message of the day." }
func (e Set) Edit() feature.Edit   { return feature.Save(Message(e.Text)) }
func (Cleared) Edit() feature.Edit { return feature.Remove(Message("")) }

var kind = feature.Kind{
	Of: Message(""), Section: "motd", Single: true, Noun: "message of the day",
	Title: "Message of the day", About: "What members are told when they arrive.",
	Event: func(e feature.Edit) events.Data {
		if m, saved := e.Definition.(Message); saved {
			return Set{string(m)}
		}
		return Cleared{}
	},
}

type motd struct {
	epoch   uint64
	greeted map[bc.MemberNumber]bool // in that epoch
}

// New returns the feature.
func New() feature.Feature {
	m := &motd{greeted: map[bc.MemberNumber]bool{}}
	showing := feature.Define("motd show", "Show the message of the day.", show, feature.ReadOnly)
	showing.Relevant = func(ctx feature.Context, by feature.Caller) bool { return by.Admin || current(ctx) != "" }
	return feature.Feature{
		Name:    "motd",
		Summary: "A message of the day for those who enter.",
		Kinds:   []feature.Kind{kind},
		Observe: m.observe,
		Commands: []feature.Command{
			feature.Define("motd set", "Set what I whisper to those who enter.", set, feature.Admin),
			showing,
			feature.Define("motd clear", "Remove it.", remove, feature.Admin),
		},
	}
}

func current(ctx feature.Context) Message {
	m, _ := feature.Get[Message](ctx.Definitions(), "") // without one it is ""
	return m
}

func set(ctx feature.Context, _ feature.Caller, args struct {
	Text string `arg:"text,rest" form:"text" help:"What members are told when they arrive."`
}) (feature.Text, error) {
	_, err := ctx.Change(feature.Save(Message(args.Text)))
	return feature.Textf("From now on, those who enter are told:\n%s", string(current(ctx))), err
}

func show(ctx feature.Context, _ feature.Caller, _ struct{}) (feature.Text, error) {
	if m := current(ctx); m != "" {
		return feature.Textf("%s", string(m)), nil
	}
	return feature.Textf("There is no message of the day."), nil
}

func remove(ctx feature.Context, _ feature.Caller, _ struct{}) (feature.Text, error) {
	_, err := ctx.Change(feature.Remove(Message("")))
	return feature.Textf("There is no message of the day now."), err
}

// observe greets only members who join after the bot.
func (m *motd) observe(ctx feature.Context, o bc.Observation) {
	join, ok := o.Sync.(bc.ChatRoomSyncMemberJoin)
	n := join.Character.MemberNumber
	if !ok || current(ctx) == "" || o.Before.Member(n) != nil || o.Room.Member(n) == nil || ctx.Ours(n) {
		return
	}
	if o.Epoch != m.epoch || len(m.greeted) >= maxGreeted {
		m.epoch, m.greeted = o.Epoch, map[bc.MemberNumber]bool{}
	}
	greeted := m.greeted
	if greeted[n] {
		return
	}
	err := feature.Say(ctx, feature.Message{Type: bc.Whisper, To: n, Text: string(current(ctx)), AsWritten: true, Class: feature.Bulk}, func(o feature.Outcome) {
		if !o.Sent {
			delete(greeted, n)
		}
	})
	greeted[n] = err == nil
}
