package movement

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A job is a command that is not over yet.
type job struct {
	ctx feature.Context
	id  string
	// requester is the admin who typed it, or 0 if it came from outside the game.
	requester bc.MemberNumber
	replan    bool
	avoid     grid.Region
}

// say tells the requester, if there is one.
func (j *job) say(text string) {}

// ended notes the end of one of the job's routes.
func (j *job) ended(end events.RouteStopped) {}

// finish ends a job that is running.
func (j *job) finish() {}
