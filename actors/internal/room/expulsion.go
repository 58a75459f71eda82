package room

import (
	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

var expulsions = map[string]string{"ServerKick": "kicked", "ServerBan": "banned"}

// expulsionIn returns the kick or the ban that o announces, if any. BC sends that line in the
// name of its target, just before they leave. It counts only if it names an admin.
func expulsionIn(o bc.Observation) coreevent.MemberLeft {
	line, _ := o.Sync.(bc.ChatRoomMessage)
	if how := expulsions[line.Content]; how != "" && line.Type == bc.Action && o.Room != nil {
		for _, entry := range line.Dictionary {
			admin := bc.MemberNumber(gjson.GetBytes(entry, "MemberNumber").Int())
			if gjson.GetBytes(entry, "Tag").Str == "SourceCharacter" && o.Room.IsAdmin(admin) {
				return coreevent.MemberLeft{Member: line.Sender, Expelled: how, Admin: admin}
			}
		}
	}
	return coreevent.MemberLeft{}
}
