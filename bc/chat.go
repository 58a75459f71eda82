package bc

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/veratown-bot/veratown/bc/grid"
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

// On a map, a client shows a distant message only from "(" to the first ")".
var squareBrackets = strings.NewReplacer("(", "[", ")", "]")

// Readable returns the Contents that show text in full at any distance on a
// map. Each opens with "(", holds no other round bracket, and is within
// [MaxChatUnits]. Parts end at a line or a word where they can, and always
// between whole characters.
func Readable(text string) []string {
	text = squareBrackets.Replace(strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD"))
	var parts []string
	for text != "" {
		n := fitting(text, MaxChatUnits-1)
		parts = append(parts, "("+strings.TrimRight(text[:n], " \n"))
		text = strings.TrimLeft(text[n:], " \n")
	}
	return parts
}

// fitting returns the length in bytes of text's best prefix of at most limit units.
func fitting(text string, limit int) int {
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit >= 0 {
			continue
		}
		for _, gap := range []byte("\n ") {
			if at := strings.LastIndexByte(text[:i], gap); at > i/2 {
				return at
			}
		}
		return wholeCharacters(text, i)
	}
	return len(text)
}

// wholeCharacters moves a cut at byte n back out of any character that is drawn
// from several code points, such as a flag, unless that one fills all n bytes.
func wholeCharacters(text string, n int) int {
	for g := uniseg.NewGraphemes(text[:min(len(text), n+utf8.UTFMax)]); g.Next(); {
		if from, to := g.Positions(); to > n {
			return cmp.Or(from, n)
		}
	}
	return n
}
