package connection

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// An outing is the bot's time away from its tile, beside one member after another.
type outing struct {
	epoch    uint64
	from, at grid.Point
}

// isOut reports whether the bot still stands where its outing took it.
func (c *core) isOut(room *bc.Room) bool {
	at, placed := room.Tile(c.self)
	return placed && c.outing != nil && c.outing.epoch == room.Epoch && c.outing.at == at
}

func (c *core) attend(order directory.Attend) {
	c.attending = true
	c.sh.Do(feature.Action{
		Kind: "session.attend", Summary: "step beside " + order.Member.String(),
		Prepare: func(room *bc.Room) (bc.Request, error) {
			theirs, present := room.Tile(order.Member)
			from, placed := room.Tile(room.Self)
			if present && placed && max(from.X-theirs.X, theirs.X-from.X, from.Y-theirs.Y, theirs.Y-from.Y) == 1 {
				return nil, feature.ErrAlreadySatisfied
			}
			to, found := tileBeside(room, c.Facts, theirs)
			if !present || !placed || !found {
				return nil, feature.Refuse(string(events.Obstructed), "There is no tile beside %s.", order.Member)
			}
			if c.isOut(room) {
				from = c.outing.from
			}
			c.standing.Stop()
			c.outing = &outing{epoch: room.Epoch, from: from, at: to}
			return bc.ChatRoomCharacterMapDataUpdate(bc.At(to)), nil
		},
	}, func(o feature.Outcome) { c.sh.Answer(order.Reply, o.Status != events.Failed) })
}

func (c *core) endOuting() {
	if c.attending {
		c.attending = false
		c.comeBack()
	}
}

// comeBack takes the bot home. It queues behind any step of it that is yet to be written.
func (c *core) comeBack() {
	c.sh.Do(feature.Action{
		Kind: "session.return", Summary: "go back to my own tile",
		Prepare: func(room *bc.Room) (bc.Request, error) {
			if !c.isOut(room) {
				return nil, feature.ErrAlreadySatisfied
			}
			to := nearestTile(room, c.Facts, c.outing.from)
			c.outing = nil
			return bc.ChatRoomCharacterMapDataUpdate(bc.At(to)), nil
		},
	}, func(o feature.Outcome) {
		if o.Reason == feature.Expired && !c.attending { // the log is down
			c.comeBack()
		}
	})
}

// tileBeside returns a free tile next to p on which the bot is in nobody's way. In a
// corridor, that is one of its walls: BC lets an account stand anywhere.
func tileBeside(room *bc.Room, facts *grid.Facts, p grid.Point) (best grid.Point, found bool) {
	t := floorPlan(room, facts)
	for _, d := range ring {
		q := offset(p, d)
		if !q.InBounds() || t.Occupied.Contains(q) {
			continue
		}
		_, passage := surroundings(t, q)
		byDoor := around(q, func(next grid.Point) bool { return isDoor(t, next) && !t.Passable(next) })
		switch {
		case t.Passable(q) && !passage && !byDoor && !t.Carries(q) && room.Map.Cell(q).Object == grid.NoObject:
			return q, true
		case !found && !isDoor(t, q):
			best, found = q, true
		}
	}
	return best, found
}
