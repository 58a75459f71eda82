// Package coreevent defines the events that only the town's own actors record and
// fold, and names their streams. Those that features see are in package events.
package coreevent

import (
	"github.com/veratown-bot/veratown/events"
)

// Types returns a zero value of each event type of the core, including those in package events.
func Types() []events.Data {
	return []events.Data{
		TownClaimed{}, TownReleased{}, events.MovementQualified{}, LogPruned{}, ClockSetBack{},
		LoggedIn{}, ConnectionLost{}, ForeignRoomFound{},
		RoomEntered{}, RoomExited{}, SettingsChanged{}, AdminsChanged{}, RoomAdopted{}, MapSet{}, CellsChanged{},
		MemberJoined{}, MemberLeft{}, MemberMoved{},
		CommandReceived{}, CommandRefused{},
		events.RouteStarted{}, RouteChanged{}, RouteStepped{}, RouteObstructed{}, events.RouteStopped{},
		ActionRequested{}, ActionDispatched{}, ActionFinished{}, ActionSightedLate{},
		events.CreditsMoved{}, CreditsRefused{},
	}
}
