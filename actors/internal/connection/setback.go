package connection

import (
	"errors"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
)

// outageOf says what it means for the operator that a link has ended for that reason.
func outageOf(reason string, cause error) *directory.Setback {
	s := directory.Setback{Fix: feature.Textf("It comes back by itself.")}
	switch {
	case reason == kicked:
		s.Detail = feature.Textf("An admin kicked it out of the room.")
		s.Fix = feature.Textf("It comes back by itself, later after each kick. Ask the room's admins not to kick it.")
	case reason == duplicate:
		s.Detail = feature.Textf("Its account logged in somewhere else.")
		s.Fix = feature.Textf("Stop the other copy, or give each its own account.")
	case reason == rateLimited:
		s.Detail = feature.Textf("The game's server counted too many packets or connections from this address.")
		s.Fix = feature.Textf("It comes back by itself. If this repeats, run fewer accounts from this address.")
	case reason == shared:
		s.Detail = feature.Textf("Another of the town's bots runs a room of that name.")
		s.Fix = feature.Textf("Rename one of the two rooms.")
	case reason == foreignRoom:
		s.Detail = feature.Textf("It has left a stranger's room.")
	case reason == logDown:
		s.Detail = feature.Textf("It can't log in while the log can't be written.")
	case errors.Is(cause, ErrLogin):
		s.Detail = feature.Textf("The game's server refused its login for now.")
	default:
		s.Detail = feature.Textf("The game's server does not answer.")
		s.Fix = feature.Textf(`It keeps trying. If the game is up, check "server" in the configuration, and this machine's network.`)
	}
	return &s
}

// refusalOf says what the server's answer to a join or a creation means for the operator.
func refusalOf(answer bc.Sync, self bc.MemberNumber) *directory.Setback {
	var s directory.Setback
	switch answer {
	case bc.RoomBanned:
		s.Detail = feature.Textf("It is banned from the room, which may be a stranger's.")
		s.Fix = feature.Textf("If the room is yours, have an admin unban member %d. It keeps trying.", int64(self))
	case bc.RoomLocked:
		s.Detail = feature.Textf("The room is locked.")
		s.Fix = feature.Textf("Make member %d an admin, or unlock the room.", int64(self))
	case bc.RoomFull:
		s.Detail = feature.Textf("The room is full.")
		s.Fix = feature.Textf("Raise its size, or wait for a free place.")
	case bc.RoomAlreadyExist:
		s.Detail = feature.Textf("Another room has the room's name.")
		s.Fix = feature.Textf(`Choose another name, or check "origin" in the configuration.`)
	default:
		s.Detail = feature.Textf("The game's server answers %.40q for the room.", answer)
		s.Fix = feature.Textf("Check the room's name and settings in the configuration.")
	}
	return &s
}

// foreignSetback says that the room has these untrusted admins, and how to adopt it.
func (c *core) foreignSetback(admins []bc.MemberNumber) *directory.Setback {
	return &directory.Setback{
		Detail: feature.Textf("The room may be a stranger's, so the bot runs nothing there: no trusted admin promoted %s.", list(admins)),
		Fix:    feature.Textf("If it is not yours, the bot makes its own once the name is free. If it is, say !room adopt in it, or run: %s", c.adoptCommand(admins)),
	}
}
