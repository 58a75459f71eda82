package feature

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/bc"
)

// Everyone addresses the whole room. It has to be asked for, so that a missing
// member never becomes a broadcast.
const Everyone bc.MemberNumber = -1

// Beep is the Type of a [Message] that reaches a member in any room, if they list
// the bot as a friend. It never says where the bot is.
const Beep bc.ChatType = "Beep"

// Unsayable is the reason of the [Refusal] that [Say] returns.
const Unsayable = "unsayable"

// A Message is something for the bot to say. Its text is never logged.
type Message struct {
	// Type is one of package bc's, [Narration] or [Beep].
	Type bc.ChatType
	// To is a member or, except for a whisper or a beep, [Everyone].
	To bc.MemberNumber
	// Text may be a user's: it is shown as text, at any distance, except that on a map only
	// those who can see the bot get a [bc.Action] or a [bc.Activity]. Round brackets become
	// square in those and in [bc.Chat], and in all but a beep on a map where the bot is no admin.
	// For [bc.Hidden] and [bc.Status], which are not shown, it is instead one keyword of the
	// feature's own.
	Text string
	// Words, in place of Text, is put into each reader's language. A message for [Everyone]
	// is in the room's for all, if there is too much to send for that.
	Words Text
	// Dictionary goes with a [bc.Hidden] message only.
	Dictionary []json.RawMessage
	// Redacted leaves no trace of the text. The log gets one action of the kind
	// "say.redacted", whatever the type and the length; so it must fit one message.
	Redacted bool
	Class    Class
	// Folded leaves it out if the member has had the same message in the last 30 s. It is for
	// a notice of a change, so that several changes make one. Its outcome is then already_satisfied.
	Folded bool
	// AsWritten is for an owner's own text. If it begins like a command, the mark that keeps
	// bots from obeying it is then an unseen one, in place of "»".
	AsWritten bool

	// isCopy is set for one member's copy of a message for [Everyone].
	isCopy bool
}

// Say sends m, as one action for each part of a long text, and later calls then,
// which may be nil, with the first outcome that is a failure, or else the last.
// BC confirms no delivery, so but for a [Narration] the best is dispatched_unconfirmed.
//
// If m makes no sense, Say returns a [Refusal] that quotes nothing of it, and does
// nothing else.
func Say(ctx Context, m Message, then func(Outcome)) error {
	if err := m.check(); err != nil {
		return err
	}
	if !m.Words.IsZero() {
		return sayInLanguages(ctx, m, then)
	}
	parts := m.parts()
	if len(parts) == 0 {
		return Refuse(Unsayable, "I can't send that: it has no text.")
	} else if m.Redacted && len(parts) > 1 {
		return Refuse(Unsayable, "I can't send that as one redacted message.")
	}
	var result Outcome
	open := len(parts)
	for i, part := range parts {
		a := m.action(ctx, part)
		a.Class, a.ForRoom = m.Class, m.isCopy
		if m.To != Everyone {
			a.Part = i + 1
		}
		if m.Folded {
			a.Notice = part
		}
		ctx.Do(a, func(o Outcome) {
			if result.Reason == "" {
				result = o
			}
			if open--; open == 0 && then != nil {
				then(result)
			}
		})
	}
	return nil
}

var keyword = regexp.MustCompile(`^[A-Za-z][\w:.-]{0,99}$`)

func (m Message) check() error {
	switch m.Type {
	case bc.Chat, bc.Emote, bc.Action, bc.Activity, Narration:
	case bc.Whisper, Beep:
		if m.To == Everyone {
			return Refuse(Unsayable, "I can't send that: a whisper or a beep is for one member.")
		}
	case bc.Hidden, bc.Status:
		if !keyword.MatchString(m.Text) {
			return Refuse(Unsayable, "I can't send that: a hidden message or a status is one keyword.")
		} else if m.Text == "ChatRoomBot" || m.Text == "ChatRoomMapViewTeleport" {
			return Refuse(Unsayable, "I can't send that: that keyword is a command.")
		}
	default:
		return Refuse(Unsayable, "I can't send that: its type is unknown.")
	}
	if m.To <= 0 && m.To != Everyone {
		return Refuse(Unsayable, "I can't send that: it is addressed to nobody.")
	} else if len(m.Dictionary) > 0 && m.Type != bc.Hidden {
		return Refuse(Unsayable, "I can't send that: only a hidden message takes a dictionary.")
	}
	return nil
}

// parts returns the texts to send, each in a message of its own.
func (m Message) parts() []string {
	text, limit := m.Text, bc.MaxChatUnits-len("()")
	switch m.Type {
	case bc.Hidden, bc.Status:
		return []string{text}
	case Narration:
		return narrationParts(text)
	case Beep:
		text, limit = strings.ReplaceAll(text, "\uf124", "\ufffd"), maxBeepUnits
	}
	if m.AsWritten {
		return defused(text, unseenMark, limit)
	}
	return defused(text, quotationMark, limit)
}

// maxBeepUnits is as much of a beep as a client keeps, in UTF-16 units. It also cuts one at U+F124.
const maxBeepUnits = 1000

const (
	// commandMarks are the characters with which bots' commands begin.
	commandMarks = "!！/／"
	// quotationMark goes before a text that would look like a command. Its space does
	// not break, or a long word could be cut from the mark again.
	quotationMark = "»\u00a0"
	unseenMark    = "\u200c"
)

var unseen = []*unicode.RangeTable{unicode.C, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point}

// opening returns text without the spaces, unseen characters and brackets before it.
func opening(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unseen...) || strings.ContainsRune("([（［)]）］", r)
	})
}

// defused cuts text into parts, and puts mark before each that a bot could take for a command,
// or a client for an emote without a name. The mark may push a part's end into another.
func defused(text, mark string, limit int) (parts []string) {
	for _, part := range bc.ChatParts(text, limit) {
		if strings.IndexAny(opening(part), commandMarks+"*") != 0 {
			parts = append(parts, part)
			continue
		}
		marked := bc.ChatParts(mark+part, limit)
		parts = append(parts, marked[0])
		for _, rest := range marked[1:] {
			parts = append(parts, defused(rest, mark, limit)...)
		}
	}
	return parts
}

// A client looks up the content of an action or an activity, and shows one that
// it doesn't know after a notice. These entries erase the notice, and add nothing.
var eraseNotice = []json.RawMessage{
	[]byte(`{"Tag":"MISSING TEXT IN \"Interface.csv\": ","Text":"\u200c"}`),
	[]byte(`{"Tag":"MISSING TEXT IN \"ActivityDictionary.csv\": ","Text":"\u200c"}`),
	[]byte(`{"Tag":"MISSING ACTIVITY DESCRIPTION FOR KEYWORD ","Text":"\u200c"}`),
}

// kind is what the log calls m.
func (m Message) kind() string {
	if m.Redacted {
		return "redacted"
	}
	return strings.ToLower(string(m.Type))
}

// deed says what sending the message is, for an action's summary.
func (m Message) deed() string {
	switch m.kind() {
	case "chat":
		return "say something"
	case "whisper":
		return "whisper"
	case "narration":
		return "narrate something"
	case "emote":
		return "show an emote"
	case "hidden":
		return "send a hidden message"
	}
	return "send a message"
}

func (m Message) action(ctx Context, part string) Action {
	if m.Type == Narration {
		return m.narration(ctx, part)
	}
	chat := bc.ChatRoomChat{Type: m.Type, Content: part}
	for _, entry := range m.Dictionary {
		chat.Dictionary = append(chat.Dictionary, append(json.RawMessage(nil), entry...))
	}
	a := chatAction("say."+m.kind(), m.deed(), m.To, ctx.Cause().Sealed, func(room *bc.Room) bc.ChatRoomChat {
		switch m.Type {
		case bc.Whisper, bc.Emote:
			return room.Carry(chat)
		case bc.Chat:
			// Without its bracket, a deafened member's client would garble it.
			chat.Content = bc.Bracketed(part)
		case bc.Action, bc.Activity:
			// A client adds its own brackets, and ours would not carry it any further.
			// The unseen character keeps the text from being taken for a key.
			chat.Content, chat.Dictionary = "\u200c"+bc.Bracketed(part)[1:], eraseNotice
		}
		return chat
	})
	if m.Type == Beep {
		a.Prepare = func(*bc.Room) (bc.Request, error) {
			return bc.AccountBeep{MemberNumber: m.To, Message: part, IsSecret: true}, nil
		}
	}
	return a
}

// chatAction sends what compose makes for the newest room, to a member who is still in it, or to [Everyone].
// A sealed message goes to one who has left too, since its failure would show the log whom it was for.
func chatAction(kind, summary string, to bc.MemberNumber, sealed bool, compose func(*bc.Room) bc.ChatRoomChat) Action {
	whom, target := "the room", bc.MemberNumber(0)
	if to != Everyone {
		whom, target = to.String(), to
	}
	return Action{Kind: kind, Target: target, Summary: summary + " to " + whom, Prepare: func(room *bc.Room) (bc.Request, error) {
		if to != Everyone && !sealed && room.Member(to) == nil {
			return nil, Refuse(TargetLeft, "%s is not in the room.", to)
		}
		chat := compose(room)
		chat.Target = target
		return chat, nil
	}}
}
