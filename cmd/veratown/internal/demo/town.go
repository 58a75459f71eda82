package demo

import (
	_ "embed"

	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	// roomKey begins the key of every room of the demo, which is how it knows its own log.
	roomKey  = "demo"
	roomName = "Veratown Square"
	// botAccount is also its password, on a server that lives as long as the demo.
	botAccount = "Veratown"

	gardenKey     = roomKey + "-garden"
	gardenName    = "Veratown Garden"
	gardenAccount = "Gatekeeper"
	// The guard is a helper, whose home is the square.
	guardKey     = "guard"
	guardAccount = "Guard"
)

// sketch is a square with a fountain, and a building at each corner: a hall of
// 5 by 5 with one door, a parlour, a bath house, and a store with a locked door.
// With the chat, it fits a terminal of 80 by 24.
//
//go:embed town.txt
var sketch string

// gardenSketch is the second room: a path around a pond.
//
//go:embed garden.txt
var gardenSketch string

// A role is a scripted member, and also their name.
type role string

const (
	mayor    role = "Mayor" // the admin, whom the user plays
	visitor  role = "Visitor"
	baker    role = "Baker"
	gardener role = "Gardener"
)

// cast says where each role begins. Member numbers follow this order and are
// kept in logs, so add new roles at the end.
var cast = []struct {
	role role
	at   grid.Point
}{
	{mayor, grid.Point{X: 15, Y: 6}},
	{visitor, grid.Point{X: 14, Y: 10}},
	{baker, grid.Point{X: 19, Y: 8}},
	{gardener, grid.Point{X: 17, Y: 1}},
}
