// Package owed keeps a message that members must get, such as a game's result,
// until they have it: through a lost link, an outage of the log, a restart, or
// their own absence.
//
// A feature lists [EventTypes] among its events, keeps a [Book] in its state, and
// has a [Courier] deliver from it.
package owed

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A message is kept for so long, and a book holds so many.
const (
	keepTime    = 24 * time.Hour
	maxMessages = 100
)

// EventTypes returns the types that a feature with a [Book] records.
func EventTypes() []events.Data { return []events.Data{Message{}, Delivered{}} }

// Message records that the bot owes Members a message. It is committed together with what it tells of.
type Message struct {
	// Number counts the messages of one feature in one room.
	Number  int               `json:"number"`
	Members []bc.MemberNumber `json:"members"`
	// Text is in English, and has members as bare numbers.
	Text string `json:"text"`
	// Words is the same text in the form that is put into each reader's language.
	Words feature.Text `json:"words,omitzero"`
	// Mentions, in an older message that has no Words, are the byte offsets in Text at which a
	// member's number begins. Only those get a name, so a "#12" in a user's text stays as it is.
	Mentions []int     `json:"mentions,omitempty"`
	At       time.Time `json:"at"`
	// Private has it whispered to each. Otherwise, several members get it in the room's chat.
	Private bool `json:"private,omitempty"`
}

// Delivered records that the server took an owed message while Members were in the room.
type Delivered struct {
	Number  int               `json:"number"`
	Members []bc.MemberNumber `json:"members"`
}

func (Message) EventType() string   { return "message.owed" }
func (Delivered) EventType() string { return "message.delivered" }

func (e Message) Describe() string {
	return feature.Textf("Message %d is owed to %s.", e.Number, e.Members).String()
}

func (e Delivered) Describe() string {
	return feature.Textf("Message %d went to %s.", e.Number, e.Members).String()
}

// A Book is the messages that some member has yet to get, oldest first.
type Book struct {
	Last     int       `json:"last,omitempty"`
	Messages []Message `json:"messages,omitempty"`
}

// Evolve applies this package's events, and ignores all others.
func (b *Book) Evolve(d events.Data) {
	switch d := d.(type) {
	case Message:
		b.Messages = slices.DeleteFunc(b.Messages, func(m Message) bool { return m.expired(d.At) })
		b.Last, b.Messages = max(b.Last, d.Number), append(b.Messages, d)
		b.Messages = b.Messages[max(0, len(b.Messages)-maxMessages):]
	case Delivered:
		for i, m := range b.Messages {
			if m.Number == d.Number {
				b.Messages[i].Members = slices.DeleteFunc(slices.Clone(m.Members), func(n bc.MemberNumber) bool { return slices.Contains(d.Members, n) })
			}
		}
		b.Messages = slices.DeleteFunc(b.Messages, func(m Message) bool { return len(m.Members) == 0 })
	}
}

func (e Message) expired(now time.Time) bool { return now.Sub(e.At) > keepTime }
