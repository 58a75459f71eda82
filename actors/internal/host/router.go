package host

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/connection"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// hear takes what a member has said, if they are in the room and are not of the town's own accounts.
func (h *core) hear(sync bc.Sync) {
	switch m := sync.(type) {
	case bc.ChatRoomMessage:
		if !h.isGuest(m.Sender) {
			return
		}
		line, channel, marked := command.Extract(m)
		if !marked {
			h.hearUnmarked(m)
		}
		if !marked || !h.route(m.Sender, h.translate(line, true), channel) {
			h.overhear(m)
		}
	case bc.AccountBeep:
		if line, ok := command.ExtractBeep(m); ok && h.isGuest(m.MemberNumber) {
			h.route(m.MemberNumber, h.translate(line, true), feature.ByBeep)
		}
	}
}

func (h *core) isGuest(n bc.MemberNumber) bool {
	return h.room.Member(n) != nil && !h.Directory.Ours(n)
}

// route carries out or answers a line, and reports whether it was meant for the bot.
func (h *core) route(from bc.MemberNumber, line string, channel feature.Channel) (ours bool) {
	if line == "" {
		line = "help"
	}
	match, known := h.resolve(h.chat, from, line)
	var hint feature.Text
	if !known {
		hint = h.hint(h.room.IsAdmin(from), line, channel)
	} else if known = h.unit(match.Feature).on; !known && !isOpen(channel) {
		hint = feature.Textf("%v", offError(match.Entry))
	}
	if !known && hint.IsZero() {
		return match.Name != "" // its feature is off
	}

	// The game's /beep lower-cases its text. A beep from the friend list keeps its case.
	match.Args = h.respell(match, channel == feature.ByBeep && line == strings.ToLower(line))

	h.sh.SetCause(h.causeOf(from, match))
	h.bill(from, func() { h.admit(invocation{Match: match, from: from, channel: channel}, hint) })
	return true
}

// admit carries out a member's command, or answers with hint if that is set, unless they have sent too many.
func (h *core) admit(inv invocation, hint feature.Text) {
	match, from, channel := inv.Match, inv.from, inv.channel
	if h.sh.Env.LogDown.Load() && !match.Urgent {
		h.sh.Send(h.Connection, connection.Notice{To: from})
		return
	}
	// Whoever has talked too much can still say stop.
	inv.quiet = !h.withinRate(from, match.Urgent)
	switch {
	case inv.quiet && (!match.Urgent || !hint.IsZero()):
	case h.room.Kept != nil && slices.Contains(h.room.Kept.Ban, from) && !match.Urgent:
		h.sh.Tell(from, "The town has banned you, so I take no commands from you until one of its admins has been here.")
	case !hint.IsZero():
		h.noteUnheard(match)
		h.sh.Tell(from, "%s", hint)
	default:
		if !isAnonymous(match.Entry) {
			h.sh.SetCause(runtime.Cause{By: events.ByMember(from)})
		} else if channel == feature.ByBot {
			h.sh.Send(h.Connection, connection.Overheard{Member: from})
		}
		if match.Game != "" {
			h.notePlay(from, match.Game)
		}
		h.deliver(inv)
	}
}

// noteUnheard records the refusal of a line that reaches no feature: m is off, or is no command at all.
// It keeps nothing of what was typed, which may be a secret.
func (h *core) noteUnheard(m command.Match) {
	e := coreevent.CommandRefused{Reason: "unknown_command"}
	if m.Name != "" {
		e = coreevent.CommandRefused{Reason: "feature_off", Command: m.InFull().Name}
	}
	h.sh.Begin(e)
}

// causeOf returns the cause of a hint or a warning, which may be about an anonymous command.
func (h *core) causeOf(from bc.MemberNumber, match command.Match) runtime.Cause {
	if h.hasAnonymous() || isAnonymous(match.Entry) {
		return sealed
	}
	return runtime.Cause{By: events.ByMember(from)}
}

// respell returns a command's arguments with each key in them spelled as the room has it.
func (h *core) respell(m command.Match, caseLost bool) []string {
	if len(m.Args) == 0 {
		return nil
	}
	keys := command.Keys{}
	for _, k := range h.Rules.Kinds {
		if k.Feature != ownName {
			keys[cmp.Or(k.Word, k.Name())] = h.world.Definitions.Keys(k.Name())
		}
	}
	return keys.Respell(m, caseLost)
}

// hint answers a line that matches no command. Open chat gets no answer unless
// it begins with a word of ours: the "!" may be for another bot, or for nobody.
func (h *core) hint(admin bool, line string, channel feature.Channel) feature.Text {
	line = typing.Fold(line)
	words := strings.Fields(line)
	if len(words) == 0 {
		return feature.Text{}
	}
	first, _ := typing.Head(line)
	if rivals := h.rivals(first, admin); len(rivals) > 1 {
		return askWhich(first, rivals)
	}
	ours := h.isRunning(first) || slices.ContainsFunc(h.chat.Under(words[0]), func(e command.Entry) bool { return h.unit(e.Feature).on })
	if !ours && isOpen(channel) {
		return feature.Text{}
	}
	usable := h.typable(admin)
	if h.isRunning(first) {
		usable = usable.Under(first)
	}
	text := h.unknown(words)
	if closest := usable.Closest(line); closest != "" {
		text = text.Add(" Did you mean !%s?", h.wordFor(closest))
	}
	group := usable.Under(first)
	if len(group) == 0 && channel == feature.ByWhisper {
		return text.Add(" Type /bot help for what you can use. If the game garbles your whispers, begin them with a round bracket.")
	} else if len(group) == 0 {
		return text.Add(" Say !help for what you can use.")
	}
	text = text.Add(" Usage:")
	for _, e := range group {
		text = text.Add("\n%s", h.synopsis(e))
	}
	return text
}

// typable returns the commands that a member can use, and a game's in each form that they can type.
func (h *core) typable(admin bool) command.Registry {
	all := h.usable(admin)
	for _, e := range h.offered(admin) {
		if e.Name = e.Word(); !h.isTaken(e.Name) {
			all = append(all, e)
		}
		if e.Game != "" {
			all = append(all, e.InFull())
		}
	}
	return all
}

// unknown names an unknown command without its arguments, which may be a secret
// that was meant for a mistyped one.
func (h *core) unknown(words []string) feature.Text {
	first, name := strings.ToLower(words[0]), "!"+words[0]
	mayHoldSecret := strings.ContainsFunc(first, unicode.IsDigit) || strings.ContainsFunc(first, typing.IsUnspaced)
	for _, e := range h.chat.Filter(isSecret) {
		group, _, _ := strings.Cut(e.Name, " ")
		mayHoldSecret = mayHoldSecret || strings.HasPrefix(first, group)
		for _, word := range h.wordFor(e.Name) {
			mayHoldSecret = mayHoldSecret || strings.HasPrefix(first, word)
		}
	}
	if mayHoldSecret {
		return feature.Textf("I don't know that command.")
	}
	if len(words) > 1 && (len(h.chat.Under(first)) > 0 || h.isRunning(first)) {
		name += " " + words[1]
	}
	return feature.Textf("I don't know %s.", typing.Quote(name))
}

func isOpen(c feature.Channel) bool { return c == feature.ByChat || c == feature.ByEmote }
