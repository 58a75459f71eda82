package owed

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// receiptTime is how long the server has to show that it took a message.
	receiptTime = 20 * time.Second
	retryPause  = 5 * time.Second
)

// A Courier delivers the messages of a [Book], for one instance of a feature.
type Courier struct {
	book *Book
	last int
	// These hold the numbers of the messages that are new since the last call of
	// Deliver, and of those that are on their way.
	fresh, sending map[int]bool
}

// NewCourier returns the courier of book.
func NewCourier(book *Book) *Courier {
	return &Courier{book: book, fresh: map[int]bool{}, sending: map[int]bool{}}
}

// Message returns the event that owes text to members, of whom there must be at
// least one. Record it or attach it to a payment, and then call [Courier.Deliver].
// The text is put into its readers' languages when it is delivered.
func (c *Courier) Message(ctx feature.Context, text feature.Text, members ...bc.MemberNumber) Message {
	c.last = max(c.last, c.book.Last) + 1
	c.fresh[c.last] = true
	return Message{
		Number: c.last, Members: slices.Compact(slices.Sorted(slices.Values(members))),
		Text: text.String(), Words: text, At: ctx.Now().UTC(),
	}
}

// Deliver sends what is owed to members who are in the room. Call it at the
// feature's start and with every observation too.
func (c *Courier) Deliver(ctx feature.Context) {
	for _, m := range c.book.Messages {
		fresh := c.fresh[m.Number]
		delete(c.fresh, m.Number)
		if c.sending[m.Number] || m.expired(ctx.Now()) {
			continue
		}
		present := slices.DeleteFunc(slices.Clone(m.Members), func(n bc.MemberNumber) bool { return ctx.Room().Member(n) == nil })
		if len(present) == 0 {
			continue
		}
		text := m.words()
		if !fresh {
			text = feature.Textf("In case you missed it: %s", text)
		}
		if !m.Private && (len(present) > 1 || fresh && len(m.Members) > 1) {
			c.send(ctx, Delivered{m.Number, present}, feature.Message{Type: bc.Chat, To: feature.Everyone, Words: text})
			continue
		}
		var whispers []feature.Message
		for _, n := range present {
			whispers = append(whispers, feature.Message{Type: bc.Whisper, To: n, Words: text})
		}
		c.send(ctx, Delivered{m.Number, present}, whispers...)
	}
}

// send says the messages, and records done once the server has them all.
func (c *Courier) send(ctx feature.Context, done Delivered, messages ...feature.Message) {
	c.sending[done.Number] = true
	finish := func(delivered bool) {
		if delivered {
			ctx.Record(done)
			delete(c.sending, done.Number)
			return
		}
		ctx.After(retryPause, func() {
			delete(c.sending, done.Number)
			c.Deliver(ctx)
		})
	}
	open, written := len(messages), true
	for _, m := range messages {
		_ = feature.Say(ctx, m, func(o feature.Outcome) { // the text is ours, and sayable
			open, written = open-1, written && o.Sent
			switch {
			case open > 0:
			case written && !ctx.Status().Stopping:
				ctx.Do(receipt, func(o feature.Outcome) { finish(o.Status == events.Acknowledged) })
			default: // a town that stops has no time for a receipt
				finish(written)
			}
		})
	}
}

// receipt asks the server a question, which it answers only after the packets before
// it. A write alone proves nothing: after the machine has slept, the socket still takes
// packets although the server has long closed it.
var receipt = feature.Action{
	Kind: "receipt", Summary: "ask whether the server has a message", Exclusive: "receipt", Timeout: receiptTime,
	Prepare: func(*bc.Room) (bc.Request, error) { return bc.AccountQuery{Query: bc.EmailStatus}, nil },
	Match: func(o bc.Observation) feature.Verdict {
		if answer, ok := o.Sync.(bc.AccountQueryResult); ok && answer.Query == bc.EmailStatus {
			return feature.Verdict{Status: events.Acknowledged}
		}
		return feature.Verdict{}
	},
}
