package events

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A RouteMode says how a route reaches its goal.
type RouteMode string

// The modes of a route.
const (
	Walk     RouteMode = "walk"     // tile by tile, each step a teleport
	Teleport RouteMode = "teleport" // in one step
)

// A StopReason says why a route ended.
type StopReason string

// The reasons for which a route ends.
const (
	Completed         StopReason = "completed"          // BC showed the member at the goal, or the time to follow is up
	Unwitnessed       StopReason = "unwitnessed"        // one of our accounts sent itself to the goal, and no other was there to see it
	Obstructed        StopReason = "obstructed"         // the next tile was taken
	Replaced          StopReason = "replaced"           // a new order took over
	Cancelled         StopReason = "cancelled"          // by an admin, the member, or a shutdown
	PositionCorrected StopReason = "position_corrected" // BC showed the member off the route
	TimedOut          StopReason = "timed_out"          // a step was not confirmed in time
	TargetLeft        StopReason = "target_left"        // the member, or their leader, left the room
	MapChanged        StopReason = "map_changed"        // the plan's map is gone
	Disconnected      StopReason = "disconnected"       // the bot lost its link or its room
	Unauthorized      StopReason = "unauthorized"       // the requester or the bot is no longer an admin
	Restarted         StopReason = "restarted"          // the process or the member's actor died
)

// A Delivery says whether any step of a route was written to BC.
type Delivery string

// The deliveries. The empty one says that it is not known.
const (
	Sent   Delivery = "sent"
	Unsent Delivery = "unsent"
)

// RouteStarted opens a route, which goes by this event's ID.
type RouteStarted struct {
	Member bc.MemberNumber `json:"member"`
	// Requester is the admin who ordered it, if one did.
	Requester bc.MemberNumber `json:"requester,omitempty"`
	Mode      RouteMode       `json:"mode"`
	From      grid.Point      `json:"from"`
	Goal      grid.Point      `json:"goal"`
	// Location is the key of the destination, if it is a location.
	Location string `json:"location,omitempty"`
	// Leader is the member to keep up with, if any. Goal is then only the first.
	Leader bc.MemberNumber `json:"leader,omitempty"`
	// Ref is the name by which a feature follows the route, if one does.
	Ref string `json:"ref,omitempty"`
	// Self says that the member is one of the town's accounts, and moves itself.
	Self bool `json:"self,omitempty"`
	// NotifyRequester says that the requester is told if a restart or a lost link cuts the route short.
	NotifyRequester bool `json:"notify_requester,omitempty"`
	// NotifyMember says the same of the member.
	NotifyMember bool `json:"notify_member,omitempty"`
}

// RouteStopped records that a route has ended. It is a route's one final event.
type RouteStopped struct {
	Route  string          `json:"route"`
	Member bc.MemberNumber `json:"member"`
	Reason StopReason      `json:"reason"`
	// Steps counts the steps that BC confirmed.
	Steps int `json:"steps"`
	// At is the member's last observed tile.
	At   grid.Point `json:"at"`
	Goal grid.Point `json:"goal"`
	// Delivery is given only for a route with a Ref.
	Delivery Delivery `json:"delivery,omitempty"`
}

func (RouteStarted) EventType() string { return "route.started" }
func (RouteStopped) EventType() string { return "route.stopped" }

func (e RouteStarted) Describe() string {
	goal, rights := e.Goal.String(), "the bot is an admin"
	if e.Location != "" {
		goal += " in " + e.Location
	}
	if e.Requester != 0 {
		rights = e.Requester.String() + " and the bot are admins"
	}
	if e.Self {
		rights = "it is our own account"
		if e.Requester != 0 {
			rights += " and " + e.Requester.String() + " is an admin"
		}
	}
	if e.Leader != 0 {
		return fmt.Sprintf("Began to walk %s from %s after %s, having checked that %s.", e.Member, e.From, e.Leader, rights)
	}
	return fmt.Sprintf("Began to %s %s from %s to %s, having checked that %s.", e.Mode, e.Member, e.From, goal, rights)
}

func (e RouteStopped) Describe() string {
	return fmt.Sprintf("The route of %s ended after %s, last seen at %s: %s.", e.Member, phrase.Count(e.Steps, "step"), e.At, phrase.Words(e.Reason))
}
