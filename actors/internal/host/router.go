package host

import (
	"maps"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// hear routes a message, if it is a command from someone else in the room.
func (h *core) hear(m bc.ChatRoomMessage) {
	line, channel, ok := command.Extract(m)
	if !ok || h.room.Member(m.Sender) == nil || m.Sender == h.room.Self {
		return
	}
	if line == "" {
		line = "help"
	}
	match, known := h.running().Match(line)
	hint := ""
	if !known {
		if hint = h.hint(m.Sender, line, channel); hint == "" {
			return
		}
	}

	h.sh.SetCause(shell.Cause{By: events.ByMember(m.Sender)})
	budget := h.rates
	if match.Urgent {
		budget = h.urgentRates // whoever has talked too much can still say stop
	}
	allowed, warn := budget.take(m.Sender, h.room.IsAdmin(m.Sender), h.sh.Now())
	switch {
	case h.sh.Env.LogDown.Load() && (!match.Urgent || !allowed):
		h.sh.Send(h.services.Connection, connection.Notice{To: m.Sender})
	case warn:
		h.sh.Whisper(m.Sender, "That is too many commands at once, so I skip some. Wait a few seconds.")
	case !allowed:
	case !known:
		h.sh.Whisper(m.Sender, hint)
	case !h.unit(match.Feature).sh.Deliver(invocation{match, m.Sender, channel}):
		h.sh.Begin(events.CommandReceived{Command: match.Name, Channel: string(channel), Admin: h.room.IsAdmin(m.Sender)})
		h.sh.Record(events.CommandRefused{Reason: "internal_error"})
		h.sh.Whisper(m.Sender, "That command failed inside the bot, and did nothing. Its operator can see why.")
	}
}

// hint answers a line that matches no command. Open chat gets no answer unless
// it begins with a word of ours: the "!" may be for another bot, or for nobody.
func (h *core) hint(from bc.MemberNumber, line string, channel feature.Channel) string {
	usable, words := h.usable(from), strings.Fields(line)
	if len(words) == 0 {
		return ""
	}
	ours := len(h.running().Under(words[0])) > 0
	if !ours && (channel == feature.ByChat || channel == feature.ByEmote) {
		return ""
	}
	text := "I don't know " + command.Quote("!"+line) + "."
	if closest := usable.Closest(line); closest != "" {
		text += " Did you mean !" + closest + "?"
	}
	group := usable.Under(words[0])
	if len(group) == 0 {
		return text + " Say !help for what you can use."
	}
	text += " Usage:"
	for _, e := range group {
		text += "\n" + e.Synopsis()
	}
	return text
}

// A member may send a burst of commands, and then one in every interval. An
// admin's burst is enough to order a full room about, several times over.
const (
	memberBurst, memberInterval = 20, 250 * time.Millisecond
	adminBurst, adminInterval   = 80, 150 * time.Millisecond
	warnEvery                   = 10 * time.Second
)

// rates holds those who have used some of their burst.
type rates map[bc.MemberNumber]rate

type rate struct {
	rested time.Time // when the whole burst is theirs again
	warned time.Time
}

// take counts one command. Of those that it does not allow, a few get a warning.
func (rs rates) take(n bc.MemberNumber, admin bool, now time.Time) (allowed, warn bool) {
	maps.DeleteFunc(rs, func(_ bc.MemberNumber, r rate) bool { return !r.rested.After(now) })
	credit, interval := memberBurst*memberInterval, memberInterval
	if admin {
		credit, interval = adminBurst*adminInterval, adminInterval
	}
	r, ok := rs[n]
	if !ok {
		r.rested = now
	}
	if allowed = r.rested.Sub(now) < credit; allowed {
		r.rested = r.rested.Add(interval)
	} else if warn = now.Sub(r.warned) >= warnEvery; warn {
		r.warned = now
	}
	rs[n] = r
	return allowed, warn
}
