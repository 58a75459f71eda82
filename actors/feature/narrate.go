package feature

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Narration is the Type of a [Message] that is shown without the bot's name, at any distance.
// Its round brackets stay, unless the room has a map and the bot is no admin. One for
// [Everyone] is confirmed by the server's echo.
const Narration bc.ChatType = "Narration"

// narrationParts returns text in parts that each fit a message, with room for the star
// and the brackets that may be put around it. No bot can take one for a command.
func narrationParts(text string) []string {
	parts := bc.ChatParts(text, bc.MaxChatUnits-len([]rune("*("+quotationMark+")")))
	for i, part := range parts {
		// Bots drop an emote's stars before they look for a command.
		if strings.IndexAny(opening(strings.ReplaceAll(part, "*", "")), commandMarks) == 0 {
			parts[i] = quotationMark + part
		}
	}
	return parts
}

// narration returns the action for one part. A client shows an emote that begins with
// a star without its sender's name.
func (m Message) narration(ctx Context, part string) Action {
	chat := bc.ChatRoomChat{Type: bc.Emote, Content: "*" + part}
	id := ""
	if m.To == Everyone {
		// Clients give each message an ID. It tells apart the echoes of two equal texts.
		id = strconv.FormatInt(int64(ctx.Random(math.MaxInt32)), 36)
		chat.Dictionary = append(chat.Dictionary, fmt.Appendf(nil, `{"Tag":"MsgId","MsgId":%q}`, id))
	}
	a := chatAction("say."+m.kind(), m.deed(), m.To, ctx.Cause().Sealed, func(room *bc.Room) bc.ChatRoomChat {
		return room.Carry(chat)
	})
	if id != "" {
		a.Match = func(o bc.Observation) Verdict { return echoOf(id, o) }
	}
	return a
}

// echoOf confirms a message if o shows the bot's own, with that ID.
func echoOf(id string, o bc.Observation) Verdict {
	if m, ok := o.Sync.(bc.ChatRoomMessage); ok && o.Room != nil && m.Sender == o.Room.Self {
		for _, entry := range m.Dictionary {
			if gjson.GetBytes(entry, "MsgId").Str == id {
				return Verdict{Status: events.Observed, Shows: "the message's echo"}
			}
		}
	}
	return Verdict{}
}
