package connection

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// standPause keeps a member who follows the bot around from using up its packets.
const standPause = 2 * time.Second

// Posted records the tile that an admin has chosen for the account in one room.
type Posted struct {
	Room string     `json:"room"`
	At   grid.Point `json:"at"`
}

func (Posted) EventType() string { return "connection.posted" }

func (e Posted) Describe() string {
	return fmt.Sprintf("The account now stands at %s in room %s, also after a restart.", e.At, e.Room)
}

func (c *core) post(p directory.Post) {
	if old, posted := c.state.Posts[p.Room]; !posted || old != p.At {
		c.sh.Record(Posted(p))
	}
}

// keepStanding keeps the account on a free tile. Clients draw a member without one
// on the spawn tile, where it would be in every joiner's way.
func (c *core) keepStanding(o bc.Observation) {
	if o.Room != o.Before {
		c.reconsider()
	}
}

func (c *core) reconsider() {
	if c.room != nil && !c.standing.Pending() && !c.isOut(c.room) {
		c.stand()
	}
}

func (c *core) stand() {
	if c.mayStay(c.room) {
		return
	}
	c.standing.Set(c.sh, standPause, c.stand)
	if !c.sh.Env.LogDown.Load() {
		c.takeTile(c.mayStay)
	}
}

func (c *core) standAside() {
	aside := func(room *bc.Room) bool { return !room.HasMap() || c.standsWell(room) }
	if !aside(c.room) {
		c.takeTile(aside)
	}
}

// mayStay reports whether the account needs no other tile. It keeps one that it was
// sent to, unless it is a room's bot and that is built over.
func (c *core) mayStay(room *bc.Room) bool {
	if !room.HasMap() {
		return true
	}
	at, placed := room.Tile(room.Self)
	if !placed {
		return false
	}
	if c.chosen == nil || at != *c.chosen {
		if c.isGuest() || !room.Map.Complete() || room.Terrain(room.Self, c.Facts).Passable(at) {
			return true
		}
	}
	if post, free := c.freePost(room); free {
		return at == post
	}
	return c.standsWell(room)
}

// freePost returns the tile that an admin has chosen, if the account can take it now.
func (c *core) freePost(room *bc.Room) (grid.Point, bool) {
	at, posted := c.state.Posts[c.roomKey()]
	if !posted {
		return at, false
	}
	t := room.Terrain(room.Self, c.Facts)
	return at, !t.Occupied.Contains(at) && (!room.Map.Complete() || t.Passable(at)) && !c.floorOf(room).doors.Contains(at)
}

// standsWell reports whether the account's tile will do, or there is none better.
func (c *core) standsWell(room *bc.Room) bool {
	at, placed := room.Tile(room.Self)
	if !placed || floorPlan(room, c.Facts).Occupied.Contains(at) {
		return false
	}
	f := c.floorOf(room)
	own := f.rate(at).flaws & grave
	return own == 0 || own <= f.rate(f.best(room, c.ourTiles())).flaws&grave
}

// takeTile moves the account, unless content reports true just before the write. A helper that has
// just entered goes to its entry tile. Otherwise the account goes to the tile that an admin chose,
// or else to the best free one.
func (c *core) takeTile(content func(*bc.Room) bool) {
	c.sh.Do(feature.Action{
		Kind: "session.stand", Summary: "stand on a free tile", Class: control,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if c.joining != "" || content(room) {
				return nil, feature.ErrAlreadySatisfied
			}
			to, free := c.freePost(room)
			switch _, placed := room.Tile(room.Self); {
			case !placed && c.spot != nil:
				to = nearestTile(room, c.Facts, *c.spot)
			case free:
				c.chosen = nil
			default:
				to = c.floorOf(room).best(room, c.ourTiles())
				c.chosen = &to
			}
			return bc.ChatRoomCharacterMapDataUpdate(bc.At(to)), nil
		},
	}, nil)
}

func (c *core) floorOf(room *bc.Room) *floor {
	var r *directory.Reserved
	if home := c.Directory.Room(c.roomKey()); home != nil {
		r = home.Reserved.Load()
	}
	if c.floor == nil || c.floor.terrain.Map != room.Map || c.floor.reserved != r {
		c.floor = newFloor(room, c.Facts, r)
	}
	return c.floor
}

// ourTiles returns where the town's other accounts in the room have put themselves,
// which the server may not have shown this one yet.
func (c *core) ourTiles() (tiles []grid.Point) {
	for a := range c.Directory.Accounts {
		key, room := a.Where()
		if at, placed := room.Tile(a.Number()); placed && key == c.roomKey() && a.Number() != c.self {
			tiles = append(tiles, at)
		}
	}
	return tiles
}
