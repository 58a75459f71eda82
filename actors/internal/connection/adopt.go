package connection

import (
	"errors"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/actors/internal/room"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// AdoptCommand is the chat command that adopts a foreign room.
const AdoptCommand = "room adopt"

var adoptOnly = command.Registry{{Command: feature.Command{Name: AdoptCommand}}}

// ErrNoForeignRoom refuses an adoption that names no admin, while none is known.
var ErrNoForeignRoom = errors.New("the bot has found no foreign room to adopt; name the admins to trust, by their member numbers")

// Adopt trusts Admins, or if there are none those of the foreign room that the bot
// last found, and takes the room as it now is for the town's. Its answer is an
// error, or the members who were not trusted before.
type Adopt struct {
	Admins []bc.MemberNumber
	By     string
	Reply  runtime.Reply
}

func (c *core) serveAdopt(a Adopt) {
	c.sh.SetCause(runtime.Cause{By: a.By})
	c.adopt(a.Admins, func(admins []bc.MemberNumber, err error) {
		if err != nil {
			c.sh.Answer(a.Reply, err)
		} else {
			c.sh.Answer(a.Reply, admins)
		}
	})
}

// adopt calls then once the adoption is durable.
func (c *core) adopt(admins []bc.MemberNumber, then func([]bc.MemberNumber, error)) {
	switch {
	case c.room != nil && c.room.Kept == nil:
		then(nil, nil)
		return
	case c.room != nil:
		admins = nil // all of this room's are trusted
	case len(admins) == 0 && len(c.foreign.admins) == 0:
		then(nil, ErrNoForeignRoom)
		return
	case len(admins) == 0:
		admins = c.foreign.admins
	}
	admins = slices.DeleteFunc(slices.Clone(admins), c.trusts)
	adopted := coreevent.RoomAdopted{Admins: admins}
	c.sh.Send(c.Room, room.Adopt{RoomAdopted: adopted, Reply: c.sh.Expect(0, func(any) {
		coreevent.EvolveRoom(&c.last, adopted)
		c.lookAgain()
		then(admins, nil)
		c.pump()
	})})
}

// lookAgain judges the room afresh after an adoption.
func (c *core) lookAgain() {
	defer c.sh.SetCause(c.sh.Cause())
	c.sh.SetCause(runtime.Cause{})
	c.adopted, c.foreign.nextLook = true, time.Time{}
	switch {
	case c.phase == present:
		c.review(nil)
	case c.phase == visiting:
		c.show(nil, c.vet(nil, nil))
	case c.phase == seeking && c.search.pausing:
		c.seek()
	}
}
