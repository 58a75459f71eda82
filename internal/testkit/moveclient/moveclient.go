// Package moveclient gives movement's commands for programs, as the HTTP API does.
package moveclient

import (
	"context"
	"encoding/json"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Move says who is to go where.
type Move struct {
	Kind          string            `json:"kind"`
	Member        bc.MemberNumber   `json:"member"`
	Members       []bc.MemberNumber `json:"members"`
	Leader        bc.MemberNumber   `json:"leader"`
	To            string            `json:"to"`
	Via           []string          `json:"via"`
	Direction     string            `json:"direction"`
	Tiles         []grid.Point      `json:"tiles"`
	MapGeneration uint64            `json:"map_generation"`
	LimitSeconds  int               `json:"limit_seconds"`
	Replan        *bool             `json:"replan"`
}

// A Command is a submitted move.
type Command struct {
	ID, By, State string
	Repeat        bool
	Rejection     *Rejection
	Endings       []events.RouteStopped
}

// A Rejection says why a command moved nobody.
type Rejection struct {
	Reason, Detail string
	ActualMap      *uint64     `json:"actual_map"`
	ActualPosition *grid.Point `json:"actual_position"`
	Tile           *grid.Point
	Index          *int
}

// A Plan is the way that a move would take.
type Plan struct {
	Tiles         []grid.Point
	MapGeneration uint64 `json:"map_generation"`
}

// A Scene is the routes under way.
type Scene struct {
	MapGeneration uint64 `json:"map_generation"`
	Routes        []struct {
		Command, By string
		Tiles       []grid.Point
		InFlight    bool `json:"in_flight"`
	}
}

// A Call is one use of a command.
type Call struct {
	Name string
	Args map[string]any
}

// Submit returns the call that gives a move, with an idempotency key unless that is empty.
func Submit(m Move, key string) Call {
	return Call{"move submit", map[string]any{"move": m, "key": key}}
}

// Preview returns the call for a [Plan].
func Preview(m Move) Call { return Call{"move plan", map[string]any{"move": m}} }

// Inspect returns the call that asks after a command.
func Inspect(id string) Call { return Call{"move inspect", map[string]any{"id": id}} }

// Withdraw returns the call that cancels a queued command.
func Withdraw(id string) Call { return Call{"move withdraw", map[string]any{"id": id}} }

// Do makes a call on behalf of by, waits for its end, and returns its result.
func Do[T any](ctx context.Context, town *actors.Town, by, room string, c Call) (result T, err error) {
	r, err := town.Do(ctx, actors.Request{By: by, Room: room, Command: c.Name, Args: c.Args, Wait: time.Minute})
	if err == nil {
		err = json.Unmarshal(r.Value, &result)
	}
	return result, err
}
