package movement

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/place"
	"github.com/veratown-bot/veratown/bc"
)

// gatherings holds the gathers under way. It is the field of that name in
// [movement], and its zero value holds none.
type gatherings struct{}

// gather gives each of members, or everyone if that is nil, a tile in to.
//
// An error rejects the command, and nothing may have been sent. Otherwise the
// command is running, until j.finish is called. The job has ctx, id, requester (0
// for a token), replan and avoid; j.say tells the requester, and j.ended notes a
// route's end. Qualification and the bot's being in the room are already checked.
// When the feature stops, its calls are dropped and its jobs are closed.
func (m *movement) gather(j *job, members []bc.MemberNumber, to place.Location) error {
	return feature.Refuse("no_route", "Nobody can be gathered.")
}

// dismiss takes n out of any gather, as they were halted or given another order.
// It reports whether they were in one.
func (m *movement) dismiss(ctx feature.Context, n bc.MemberNumber) bool { return false }
