package events

// CoreTypes returns a zero value of each event type that this package defines.
func CoreTypes() []Data {
	return []Data{
		TownClaimed{}, TownReleased{}, MovementQualified{}, LogPruned{}, ClockSetBack{},
		LoggedIn{}, ConnectionLost{}, ForeignRoomFound{},
		RoomEntered{}, RoomExited{}, SettingsChanged{}, AdminsChanged{}, RoomAdopted{}, MapSet{}, CellsChanged{},
		MemberJoined{}, MemberLeft{}, MemberMoved{},
		CommandReceived{}, CommandRefused{},
		RouteStarted{}, RouteChanged{}, RouteStepped{}, RouteObstructed{}, RouteStopped{},
		ActionRequested{}, ActionDispatched{}, ActionFinished{}, ActionSightedLate{},
		CreditsMoved{}, CreditsRefused{},
	}
}
