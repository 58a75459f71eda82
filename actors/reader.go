package actors

import (
	"cmp"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// reader says how member n reads in the room with that key. A helper has no room of its own,
// so without a key it is the room that n is in.
func (t *Town) reader(key string, n bc.MemberNumber) feature.Reader {
	r := feature.Reader{RoomLanguage: world.English}
	var in feature.Definitions
	for _, room := range t.directory.Rooms() {
		if now := room.Now(); room.Key == key || key == "" && now.Member(n) != nil {
			in = room.Definitions.Load()
			if now != nil {
				r.RoomLanguage = cmp.Or(strings.ToLower(now.Settings.Language), r.RoomLanguage)
			}
			break
		}
	}
	r.Language = r.RoomLanguage
	// Their choice may be a language that only another room has.
	if chosen := t.people.Of(n).Language; chosen != "" && world.Speaks(in, chosen) {
		r.Language = chosen
	}
	r.Wording = world.Wording(in, r.Language)
	return r
}
