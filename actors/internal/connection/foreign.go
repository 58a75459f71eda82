package connection

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	// lookEvery is how often the bot enters a foreign room, to see whether a trusted
	// admin has come. In between it only tries to create its own.
	lookEvery = time.Minute
	// maxNamed bounds the untrusted admins that one notice or event names.
	maxNamed = 20
)

// foreign is what a connection knows of a foreign room that has the town's name.
type foreign struct {
	// room is its newest value, while the bot is in it. The town never sees it.
	room *bc.Room
	// admins are its untrusted ones, as last seen.
	admins []bc.MemberNumber
	// nextLook is when to try to enter it again.
	nextLook time.Time
}

// evacuate tells a helper to leave the room with that key, which is foreign.
type evacuate struct{ room string }

// visitForeign handles the entry into a foreign room, and each later sync of it.
// The bot stays only while a trusted admin is there, who might adopt it.
func (c *core) visitForeign(room *bc.Room, sync bc.Sync) {
	before := c.foreign.room
	c.foreign.room = room
	c.reportForeign(c.untrusted(room))
	if before == nil {
		c.phase = visiting
		c.watch()
		c.evacuateHelpers()
	}
	welcome := false
	for _, m := range room.Members {
		if c.trusts(m.Number) && !c.Directory.Ours(m.Number) {
			welcome = true
			if before.Member(m.Number) == nil {
				c.explainForeign(m.Number)
			}
		}
	}
	if !welcome {
		c.sh.Do(feature.Action{
			Kind: "session.leave", Summary: "leave a foreign room", Class: control,
			Prepare: c.onLink(c.epoch, func() bc.Request { return bc.ChatRoomLeave("") }),
		}, nil)
		c.shutOut()
	} else if m, ok := sync.(bc.ChatRoomMessage); ok && c.trusts(m.Sender) && !c.Directory.Ours(m.Sender) {
		c.hearForeign(m)
	}
}

// reportForeign tells the operator of a foreign room, unless they know of these admins.
func (c *core) reportForeign(admins []bc.MemberNumber) {
	named := admins[:min(len(admins), maxNamed)]
	why := fmt.Sprintf("the room named %q is not the town's: its admins include %s, whom no trusted admin promoted in the bot's sight. "+
		"The bot runs nothing there, and makes its own room once the name is free. "+
		"If the room is yours, say !room adopt in it, or run: %s", c.foreign.room.Settings.Name, list(named), c.adoptCommand(named))
	c.Gauges.Refusal.Store(c.foreignSetback(named))
	c.Gauges.SetAbsence(why)
	if known := c.foreign.admins; !slices.Equal(named, known[:min(len(known), maxNamed)]) {
		c.sh.Record(coreevent.ForeignRoomFound{Admins: named})
		c.logger.Error(why)
	}
	c.foreign.admins = admins
}

// adoptCommand returns the shell command that adopts the room with these admins.
func (c *core) adoptCommand(admins []bc.MemberNumber) string {
	words := []string{"veratown room adopt"}
	if len(c.Directory.Rooms()) > 1 {
		words = append(words, "--room", c.Key)
	}
	for _, n := range admins {
		words = append(words, strconv.Itoa(int(n)))
	}
	return strings.Join(words, " ")
}

func list(members []bc.MemberNumber) feature.Text {
	text := feature.Textf("%s", members[:min(len(members), maxNamed)])
	if more := len(members) - maxNamed; more > 0 {
		return text.Add(", and %d more", more)
	}
	return text
}

func (c *core) explainForeign(to bc.MemberNumber) {
	c.whisperInForeign(to, feature.Textf("I did not see a trusted admin promote %s, so this may be a stranger's room, and I run nothing here. "+
		"If it is yours, say /bot room adopt, and they get an admin's rights with me. If not, leave it: I make our room again once the name is free.", list(c.foreign.admins)))
}

func (c *core) whisperInForeign(to bc.MemberNumber, text feature.Text) {
	for _, a := range runtime.Whispers(to, c.sh.RenderFor(to, text)) {
		prepare := a.Prepare
		a.Class, a.Prepare = control, func(*bc.Room) (bc.Request, error) { return prepare(c.foreign.room) }
		c.sh.Do(a, nil)
	}
}

// hearForeign takes the one command that works in a foreign room, from a trusted admin.
func (c *core) hearForeign(m bc.ChatRoomMessage) {
	line, channel, ok := command.Extract(m)
	if !ok {
		return
	}
	c.sh.SetCause(runtime.Cause{By: events.ByMember(m.Sender)})
	defer c.sh.SetCause(runtime.Cause{})
	if _, ok := adoptOnly.Match(line); !ok {
		c.explainForeign(m.Sender)
		return
	}
	c.sh.Begin(coreevent.CommandReceived{Command: AdoptCommand, Channel: string(channel), Admin: true})
	c.adopt(nil, func(admins []bc.MemberNumber, err error) {
		if err == nil {
			c.sh.Tell(m.Sender, "This is the town's room now, and I trust %s as admins.", list(admins))
		}
	})
}

// shutOut goes back to seeking, since the room that has the name is foreign or bans the bot.
func (c *core) shutOut() {
	c.foreign.room, c.foreign.nextLook, c.phase = nil, c.sh.Now().Add(lookEvery), seeking
	c.deadline.Set(c.sh, c.seekPause(), c.seek)
}

func (c *core) evacuateHelpers() {
	for _, helper := range c.Directory.Helpers() {
		c.sh.Send(helper.Connection, evacuate{c.Key})
	}
}

// evacuate takes a helper out of a foreign room, which it would keep from ever emptying.
func (c *core) evacuate(key string) {
	if c.phase == present && c.roomKey() == key {
		c.reconnect(foreignRoom, errors.New("the room is not the town's"))
	}
}
