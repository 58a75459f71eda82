package host

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// An invocation is one use of a command, on its way to the feature.
type invocation struct {
	command.Match
	values  map[string]json.RawMessage
	from    bc.MemberNumber
	channel feature.Channel
	// request is set unless a member gave it.
	request *Request
	// quiet is set for an urgent command from a member who has sent too many. It is carried out,
	// but neither logged nor answered, so it adds to the log only if it stops something.
	quiet bool
}

// received returns the event that opens it. An anonymous one's rank and channel could tell who gave it.
func (inv invocation) received(admin bool) coreevent.CommandReceived {
	e := coreevent.CommandReceived{Command: inv.InFull().Name, Channel: string(inv.channel), Admin: admin && inv.from != 0}
	if inv.from != 0 && isAnonymous(inv.Entry) {
		e.Channel, e.Admin = coreevent.ChannelSealed, false
	}
	return e
}

// silence is how long a plain command may take over its first reply to a request.
const silence = 5 * time.Second

// A call is an invocation under way. It ends with the first result or refusal.
type call struct {
	invocation
	in    *instance
	cause feature.Cause
	// run collects the answer to a request.
	run *run
	// logged is false for a request that only reads, and for a quiet command.
	logged bool
	// replies are those of a plain command, in the turn in which it runs.
	replies []string
	running bool
}

func (in *instance) invoke(inv invocation) {
	if inv.request != nil && in.host.repeats(inv.request) {
		return
	}
	if !in.running && (inv.request == nil || inv.Traits&feature.WhileOff == 0) {
		if inv.Traits&feature.ReadOnly == 0 && in.host.notesRefusalOf(inv.request) {
			in.host.noteUnheard(inv.Match)
		}
		in.host.turnAway(inv, offError(inv.Entry))
		return
	}
	admin := in.isAdmin(inv.from)
	c := &call{invocation: inv, in: in, logged: !inv.quiet && (inv.request == nil || inv.Traits&feature.ReadOnly == 0)}
	c.begin()
	if inv.request != nil {
		c.run = in.host.open(c)
	}
	switch {
	case inv.Admin && !admin:
		c.refuse(feature.Refuse(string(events.Unauthorized), "Only a room admin can use !%s.", in.host.wordFor(inv.Name)))
	case inv.Private && inv.from != 0 && !inv.channel.Private():
		c.refuse(errNotPrivate(in.Room(), inv.from, in.host.wordFor(inv.Name)))
	case isAnonymous(inv.Entry) && isOpen(inv.channel):
		c.refuse(errSeen(in.Room(), inv.from, inv.Name))
	default:
		c.carryOut(admin)
	}
	if c.run != nil {
		in.host.accept(c.run, inv.request)
	}
}

func (c *call) begin() {
	in := c.in
	if c.logged {
		in.host.bill(c.from, func() { in.sh.Begin(c.received(in.isAdmin(c.from))) })
	}
	c.cause = in.sh.Cause()
}

// speakUp has a quiet command logged and answered after all.
func (c *call) speakUp() {
	c.quiet, c.logged = false, true
	c.begin()
}

// isAdmin reports whether a caller has an admin's rights. A caller who is not a member, such as a
// token, always has them.
func (in *instance) isAdmin(from bc.MemberNumber) bool { return from == 0 || in.Room().IsAdmin(from) }

func (c *call) carryOut(admin bool) {
	in := c.in
	defer in.actFor(c.from)()
	in.call = c
	defer func() { in.call = nil }()
	run := in.runOf(c.Entry)
	if run == nil {
		c.refuse(feature.Refuse("unknown_command", "!%s has just been removed.", c.Name))
		return
	}
	c.running = true
	err := run(in, feature.Call{
		From: c.from, Channel: c.channel, By: c.cause.By, Admin: admin, Args: c.Args, Text: c.Text, Values: c.values,
		Reply: c.reply, Finish: c.finish, Refuse: c.refuse,
	})
	c.running = false
	switch {
	case err != nil:
		c.refuse(err)
	case c.run == nil || c.Result != nil:
	case c.replies != nil:
		c.finish(feature.Textf("%s", strings.Join(c.replies, "\n")))
	default:
		in.sh.After(silence, func() { c.finish(feature.Text{}) })
	}
}

// runOf returns this instance's Run of a command, since the registry's belongs to another.
func (in *instance) runOf(e command.Entry) func(feature.Context, feature.Call) error {
	if i := slices.IndexFunc(in.Commands, func(own feature.Command) bool { return own.Name == e.Name }); i >= 0 && e.Game == "" {
		return in.Commands[i].Run
	}
	// A new version may have made it anonymous while it waited, and its cause is not sealed.
	if now, _ := in.unit.offers.byWord[e.Word()].Of(e.Game); isAnonymous(now) == isAnonymous(e) {
		return now.Run
	}
	return nil
}

// whisper answers the member who gave it. An anonymous one may end during another's command.
func (c *call) whisper(text string) {
	if c.quiet {
		return
	}
	cause := c.in.Cause()
	if c.cause.Sealed {
		cause = c.cause
	}
	c.in.Under(cause, func() { c.in.Whisper(c.from, text) })
}

func (c *call) reply(text string) {
	switch {
	case c.run == nil:
		c.whisper(text)
	case c.running:
		c.replies = append(c.replies, text)
	default:
		c.finish(feature.Textf("%s", text))
	}
}

func (c *call) finish(result feature.Result) {
	if c.run == nil {
		c.whisper(c.in.RenderFor(c.from, result.Text()))
		return
	}
	o := outcome{words: result.Text()}
	if _, plain := result.(feature.Text); !plain {
		var err error
		if o.Value, err = json.Marshal(result); err != nil {
			panic(err) // a result must be JSON
		}
	}
	c.in.host.end(c.run, o)
}

func (c *call) refuse(err error) {
	o := outcomeOf(err)
	quotes := slices.ContainsFunc(c.Args, func(arg string) bool { return strings.Contains(err.Error(), arg) })
	if c.Secret && (quotes || c.values != nil) && (o.Reason == feature.Mistake || o.Reason == "failed") {
		o.words = feature.Textf("That did not work. Check what you typed.")
	}
	if o.Reason == feature.Mistake && c.values == nil {
		// As in "credits gvie", the mistake may be in a longer command's name.
		if meant := c.in.host.usable(c.in.isAdmin(c.from)).Closest(c.Name + " " + c.Text); strings.HasPrefix(meant, c.Name+" ") {
			o.words = o.words.Add(" Did you mean !%s?", c.in.host.wordFor(meant))
		}
		o.words = o.words.Add("\nUsage: %s", c.in.host.synopsis(c.Entry))
	}
	c.in.Under(c.cause, func() {
		if c.logged {
			c.in.sh.Record(coreevent.CommandRefused{Reason: o.Reason})
		}
		if c.run == nil {
			c.whisper(c.in.RenderFor(c.from, o.words))
		} else {
			c.in.host.end(c.run, o)
		}
	})
}

// deliver hands an invocation to its feature.
func (h *core) deliver(inv invocation) {
	if inv.Feature == ownName {
		h.self.invoke(inv)
		return
	}
	h.unit(inv.Feature).sh.DeliverOr(inv, func() {
		h.sh.Begin(inv.received(h.room.IsAdmin(inv.from)))
		h.sh.Record(coreevent.CommandRefused{Reason: "internal_error"})
		h.turnAway(inv, feature.Refuse("internal_error", "That command failed inside the bot, and did nothing. Its operator can see why."))
	})
}

// turnAway answers an invocation that no feature has taken.
func (h *core) turnAway(inv invocation, err error) {
	if inv.request != nil {
		h.sh.Answer(inv.request.Reply, err)
	} else if !inv.quiet {
		h.sh.Tell(inv.from, "%v", err)
	}
}

func offError(e command.Entry) error {
	return feature.Refuse("feature_off", "!%s is off in this room. An admin can say !feature enable %s.", e.Name, e.Feature)
}
