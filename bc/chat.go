package bc

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/textcut"
)

// MaxChatUnits is the longest Content, in UTF-16 units, that the server relays.
// It drops a longer one without a word.
const MaxChatUnits = 2000

// A ChatType says how clients treat a message.
type ChatType string

// The types of chat. The server drops any other.
const (
	Chat     ChatType = "Chat"
	Whisper  ChatType = "Whisper"
	Emote    ChatType = "Emote"
	Action   ChatType = "Action"
	Activity ChatType = "Activity"
	Hidden   ChatType = "Hidden"
	Status   ChatType = "Status"
)

// ChatRoomChat sends a message. Without a Target it goes to the whole room,
// even as a [Whisper] or [Hidden].
type ChatRoomChat struct {
	Type       ChatType
	Content    string
	Target     MemberNumber      `bc:",omitempty"`
	Dictionary []json.RawMessage `bc:",omitempty"`
	Raw        json.RawMessage
}

func (ChatRoomChat) ClientEvent() string { return "ChatRoomChat" }

// Teleport returns the message that asks target's client to move to tile. The
// client obeys only a room admin, and never answers with a refusal.
func Teleport(target MemberNumber, tile grid.Point) ChatRoomChat {
	entry := fmt.Appendf(nil, `{"Tag":"MapViewTeleport","Position":{"X":%d,"Y":%d}}`, tile.X, tile.Y)
	return ChatRoomChat{Type: Hidden, Content: "ChatRoomMapViewTeleport", Target: target, Dictionary: []json.RawMessage{entry}}
}

// A client shows a distant message on a map, and spares a deafened member's chat,
// only from "(" to the first ")".
var squareBrackets = strings.NewReplacer("(", "[", ")", "]")

// Readable returns the Contents that show text in full at any distance on a
// map, and to a deafened member. Each opens with "(", holds no other round
// bracket, and is within [MaxChatUnits]. Parts end at a line or a word where they
// can, and always between whole characters.
func Readable(text string) []string {
	parts := ChatParts(text, MaxChatUnits-1)
	for i, part := range parts {
		parts[i] = Bracketed(part)
	}
	return parts
}

// In a message that names a source character, a client replaces these words with the
// character's name and pronouns. An unseen character inside each keeps it as text. The
// game's other substitutions need dictionary entries that [Room.Carry] never adds.
var guardWords = strings.NewReplacer(
	"SourceCharacter", "Source\u200cCharacter",
	"PronounPossessive", "Pronoun\u200cPossessive",
	"PronounSelf", "Pronoun\u200cSelf",
	"PronounSubject", "Pronoun\u200cSubject",
	"PronounObject", "Pronoun\u200cObject",
)

// ChatParts cuts text as [Readable] does, into parts for [Room.Carry] of at most limit
// UTF-16 units. It keeps the brackets, and guards the words that a client would replace.
func ChatParts(text string, limit int) []string {
	return textcut.Parts(guardWords.Replace(strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD")), limit)
}

// Bracketed returns a part as [Readable] has it, which is one unit longer.
func Bracketed(part string) string { return "(" + squareBrackets.Replace(part) }

// Carry returns a whisper or an emote in a form that every member of r is shown in full,
// however far away or deaf. Its Content is one of [ChatParts]. That stays as it is, unless
// r has a map and the bot is no admin: then it is [Bracketed], and an emote's is closed too.
func (r *Room) Carry(chat ChatRoomChat) ChatRoomChat {
	switch {
	case !r.HasMap(): // all are in range
	case r.IsAdmin(r.Self):
		powers := fmt.Appendf(nil, `{"SourceCharacter":%d,"HasSuperPowers":true}`, r.Self)
		chat.Dictionary = slices.Concat([]json.RawMessage{powers}, chat.Dictionary)
	case chat.Type != Emote:
		chat.Content = Bracketed(chat.Content)
	case strings.HasPrefix(chat.Content, "*"): // the star that hides the sender's name stays first
		chat.Content = "*" + Bracketed(chat.Content[1:]) + ")"
	default:
		chat.Content = Bracketed(chat.Content) + ")"
	}
	return chat
}
