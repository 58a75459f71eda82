package host

import (
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

type present struct {
	Member bc.MemberNumber `json:"member"`
	Name   string          `json:"name"`
	Admin  bool            `json:"admin,omitempty"`
	// Tile is absent while it is unknown.
	Tile      *grid.Point `json:"tile,omitempty"`
	Locations []string    `json:"locations,omitempty"`
}

type roster struct {
	Members []present `json:"members"`
}

func (r roster) Text() feature.Text {
	text := feature.Textf("In the room: %d.", len(r.Members))
	for _, p := range r.Members {
		text = text.Add("\n%s", p.Member)
		if p.Admin {
			text = text.Add(", admin")
		}
		if p.Tile != nil {
			text = text.Add(", at %s", *p.Tile)
		}
		if p.Locations != nil {
			text = text.Add(" in %s", strings.Join(p.Locations[:min(len(p.Locations), 3)], ", "))
		}
	}
	return text
}

func who(ctx feature.Context, _ feature.Caller, _ struct{}) (all roster, err error) {
	room := ctx.Room()
	if room == nil {
		return all, feature.Refuse(feature.Disconnected, "I am not in the room.")
	}
	for _, m := range room.Members {
		p := present{Member: m.Number, Name: Scope(ctx).Env.Names.Name(m.Number), Admin: room.IsAdmin(m.Number)}
		if m.Placed && room.HasMap() {
			p.Tile = &m.Tile
			for l := range feature.All[world.Location](ctx.Definitions()) {
				if !l.Disabled && l.Region.Contains(m.Tile) {
					p.Locations = append(p.Locations, l.Key)
				}
			}
		}
		all.Members = append(all.Members, p)
	}
	return all, nil
}
