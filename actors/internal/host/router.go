package host

import (
	"slices"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

// hear routes a sync, if it is a command from someone in the room who is not of the town's own accounts.
func (h *core) hear(sync bc.Sync) {
	switch m := sync.(type) {
	case bc.ChatRoomMessage:
		if line, channel, ok := command.Extract(m); ok {
			h.route(m.Sender, line, channel)
		}
	case bc.AccountBeep:
		if line, ok := command.ExtractBeep(m); ok {
			h.route(m.MemberNumber, line, feature.ByBeep)
		}
	}
}

func (h *core) route(from bc.MemberNumber, line string, channel feature.Channel) {
	if h.room.Member(from) == nil || h.services.Crew.Ours(from) {
		return
	}
	if line == "" {
		line = "help"
	}
	match, known := h.resolve(line)
	hint := ""
	if !known {
		hint = h.hint(from, line, channel)
	} else if known = h.unit(match.Feature).On; !known && !isOpen(channel) {
		hint = offText(match.Entry)
	}
	if !known && hint == "" {
		return
	}

	if len(match.Args) > 0 {
		// The game's /beep lower-cases its text. A beep from the friend list keeps its case.
		caseLost := channel == feature.ByBeep && line == strings.ToLower(line)
		match.Args = h.services.keys().Respell(match, caseLost)
	}

	h.sh.SetCause(shell.Cause{By: events.ByMember(from)})
	budget := h.rates
	if match.Urgent {
		budget = h.urgentRates // whoever has talked too much can still say stop
	}
	allowed, warn := budget.take(from, h.room.IsAdmin(from), h.sh.Now())
	switch {
	case h.sh.Env.LogDown.Load() && (!match.Urgent || !allowed):
		h.sh.Send(h.services.Connection, connection.Notice{To: from})
	case warn:
		h.sh.Whisper(from, "That is too many commands at once, so I skip some. Wait a few seconds.")
	case !allowed:
	case h.room.Kept != nil && slices.Contains(h.room.Kept.Ban, from) && !match.Urgent:
		h.sh.Whisper(from, "The town has banned you, so I take no commands from you until one of its admins has been here.")
	case !known:
		h.sh.Whisper(from, hint)
	case match.Feature == ownName:
		h.self.invoke(invocation{match, from, channel})
	case !h.unit(match.Feature).sh.Deliver(invocation{match, from, channel}):
		h.sh.Begin(events.CommandReceived{Command: match.Name, Channel: string(channel), Admin: h.room.IsAdmin(from)})
		h.sh.Record(events.CommandRefused{Reason: "internal_error"})
		h.sh.Whisper(from, "That command failed inside the bot, and did nothing. Its operator can see why.")
	}
}

// hint answers a line that matches no command. Open chat gets no answer unless
// it begins with a word of ours: the "!" may be for another bot, or for nobody.
func (h *core) hint(from bc.MemberNumber, line string, channel feature.Channel) string {
	line = command.Fold(line)
	usable, words := h.usable(from), strings.Fields(line)
	if len(words) == 0 {
		return ""
	}
	ours := slices.ContainsFunc(h.registry.Under(words[0]), func(e command.Entry) bool { return h.unit(e.Feature).On })
	if !ours && isOpen(channel) {
		return ""
	}
	text := "I don't know " + h.mention(words) + "."
	if closest := usable.Closest(line); closest != "" {
		text += " Did you mean !" + closest + "?"
	}
	group := usable.Under(words[0])
	if len(group) == 0 && channel == feature.ByWhisper {
		return text + " Type /bot help for what you can use. If the game garbles your whispers, begin them with a round bracket."
	} else if len(group) == 0 {
		return text + " Say !help for what you can use."
	}
	text += " Usage:"
	for _, e := range group {
		text += "\n" + e.Synopsis()
	}
	return text
}

// mention names an unknown command without its arguments, which may be a secret
// that was meant for a mistyped one.
func (h *core) mention(words []string) string {
	first := strings.ToLower(words[0])
	for _, e := range h.registry.Filter(isSecret) {
		if group, _, _ := strings.Cut(e.Name, " "); strings.HasPrefix(first, group) {
			return "that command"
		}
	}
	if strings.ContainsFunc(first, unicode.IsDigit) {
		return "that command"
	}
	if len(words) > 1 && len(h.registry.Under(first)) > 0 {
		return command.Quote("!" + words[0] + " " + words[1])
	}
	return command.Quote("!" + words[0])
}

func isOpen(c feature.Channel) bool { return c == feature.ByChat || c == feature.ByEmote }

func offText(e command.Entry) string {
	return "!" + e.Name + " is off in this room. An admin can say !feature enable " + e.Feature + "."
}
