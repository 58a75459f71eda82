package bc

import (
	"encoding/json"
	"fmt"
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
	text = squareBrackets.Replace(strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD"))
	parts := textcut.Parts(text, MaxChatUnits-1)
	for i, part := range parts {
		parts[i] = "(" + part
	}
	return parts
}
