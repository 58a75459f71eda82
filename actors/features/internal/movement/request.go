package movement

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
)

// A Kind is a way to move members.
type Kind string

const (
	walk      Kind = "walk"
	teleport  Kind = "teleport"
	step      Kind = "step"
	exact     Kind = "route"
	back      Kind = "back"
	follow    Kind = "follow"
	gatherAll Kind = "gather"
)

var kinds = []Kind{walk, teleport, step, exact, back, follow, gatherAll}

// A request is a move that a program asks for. Places are written as in chat. The log holds
// digests of this struct's JSON, so changing its fields would break the keys that are held.
type request struct {
	Kind          Kind
	Member        bc.MemberNumber
	Members       []bc.MemberNumber
	Leader        bc.MemberNumber
	To            string
	Via           []string
	Direction     string
	Tiles         []grid.Point
	MapGeneration uint64
	Limit         time.Duration
	// Replan is nil for the room's default.
	Replan *bool
}

// readRequest returns a mistake unless data has what its kind needs, and nothing that would be ignored.
func readRequest(data json.RawMessage) (request, error) {
	var given struct {
		request
		Generation uint64 `json:"map_generation"`
		Seconds    int32  `json:"limit_seconds"`
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return request{}, feature.Mistakef("Bad move: %v.", err)
	}
	r := given.request
	r.MapGeneration, r.Limit = given.Generation, time.Duration(given.Seconds)*time.Second
	// Each move has one form, and so one digest.
	r.Tiles, r.Via = append([]grid.Point(nil), r.Tiles...), append([]string(nil), r.Via...)
	return r, r.check()
}

func (r request) check() error {
	if !slices.Contains(kinds, r.Kind) {
		return feature.Mistakef("%s is no kind of move. There are: %s.", feature.Quote(string(r.Kind)), strings.Trim(fmt.Sprint(kinds), "[]"))
	}
	is := func(kinds ...Kind) bool { return slices.Contains(kinds, r.Kind) }
	for _, field := range []struct {
		name                   string
		given, taken, optional bool
	}{
		{"member", r.Member != 0, !is(gatherAll), false},
		{"destination", r.To != "", is(walk, teleport, gatherAll), false},
		{"direction", r.Direction != "", is(step), false},
		{"list of tiles", len(r.Tiles) > 0, is(exact), false},
		{"leader", r.Leader != 0, is(follow), false},
		{"list of members", len(r.Members) > 0, is(gatherAll), true},
		{"waypoints", len(r.Via) > 0, is(walk), true},
		{"time limit", r.Limit != 0, is(follow), true},
	} {
		if field.given && !field.taken {
			return feature.Mistakef("A %s takes no %s.", r.Kind, field.name)
		} else if !field.given && field.taken && !field.optional {
			return feature.Mistakef("The %s is missing.", field.name)
		}
	}
	if is(gatherAll) {
		return checkCrowd(r.Members)
	}
	return nil
}

// order returns r with its places looked up. That of a gather has no Member.
func (r request) order(ctx feature.Context, by feature.Caller) (feature.Order, error) {
	var (
		to      world.Place
		via     waypoints
		heading direction
		err     error
	)
	if r.To != "" {
		err = to.Read(ctx, by, r.To)
	} else if r.Direction != "" {
		err = heading.Read(ctx, by, r.Direction)
	}
	for _, text := range r.Via {
		err = cmp.Or(err, via.Read(ctx, by, text))
	}
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Reason == "unknown_location" {
		err = feature.Refuse(notFound, "%s", refusal)
	}
	o := feature.Order{
		Member: r.Member, Goal: to.Region, Location: to.Location, Via: via, Tiles: r.Tiles, MapGeneration: r.MapGeneration,
		Heading: grid.Headings(heading), Back: r.Kind == back, Leader: r.Leader, Limit: r.Limit, Replan: replans(ctx, r.Replan),
	}
	switch r.Kind {
	case teleport:
		o.Mode = events.Teleport
	case gatherAll:
		o.Replan = *cmp.Or(r.Replan, new(true))
		return o, err
	}
	return o, cmp.Or(err, o.Validate())
}
