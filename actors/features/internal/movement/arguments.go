package movement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An orderer is the arguments of a command that moves one member.
type orderer interface {
	order(*movement, feature.Context) (feature.Order, error)
}

type target struct {
	Member bc.MemberNumber `arg:"member" help:"Who is moved."`
}

type destination struct {
	To world.Place `arg:"to" after:"to" noun:"destination" usage:"xy:<x>,<y> | key:<key> | name:\"<name>\" | here" help:"A place, such as xy:5,7 or key:dock."`
}

// anyReplan lets an order take "replan" or "noreplan" without showing it in its usage.
type anyReplan struct {
	Replan *bool `arg:"replan,flag" usage:"-"`
}

type teleportArgs struct {
	Target      target      `arg:",inline"`
	Destination destination `arg:",inline"`
	Flag        anyReplan   `arg:",inline"`
}

type walkArgs struct {
	Target      target      `arg:",inline"`
	Destination destination `arg:",inline"`
	Via         waypoints   `arg:"via,optional" after:"via" noun:"place" usage:"<place> …" form:"place" help:"Places to pass on the way, in order."`
	Replan      *bool       `arg:"replan,flag" help:"Whether to wait or find another way when blocked."`
}

type stepArgs struct {
	Target    target    `arg:",inline"`
	Direction direction `arg:"direction" usage:"north | east | south | west" choices:"north east south west" help:"Which way."`
	Flag      anyReplan `arg:",inline"`
}

type routeArgs struct {
	Target target    `arg:",inline"`
	Tiles  []string  `arg:"tiles,commas" usage:"<x>,<y> <x>,<y> …" help:"Each tile of the way, in order."`
	Map    *uint64   `arg:"map,option" usage:"<generation>" help:"The map that it was planned on. !map preview shows it."`
	Flag   anyReplan `arg:",inline"`
}

type backArgs struct {
	Target target    `arg:",inline"`
	Flag   anyReplan `arg:",inline"`
}

type followArgs struct {
	Target target          `arg:",inline"`
	Leader bc.MemberNumber `arg:"leader" help:"Whom they follow."`
	Time   limit           `arg:"time,optional" usage:"for <time>" form:"duration" help:"For how long."`
	Flag   anyReplan       `arg:",inline"`
}

type gatherArgs struct {
	Members crowd       `arg:"members,commas,members" usage:"all | @<member>,@<member>…" form:"member" help:"Whom to gather, or all."`
	To      world.Place `arg:"to" after:"to" noun:"destination" usage:"<place>" help:"Where to."`
	Replan  *bool       `arg:"replan,flag" usage:"noreplan"`
}

func (a teleportArgs) order(*movement, feature.Context) (feature.Order, error) {
	to := a.Destination.To
	return feature.Order{Member: a.Target.Member, Goal: to.Region, Location: to.Location, Mode: events.Teleport}, nil
}

func (a walkArgs) order(_ *movement, ctx feature.Context) (feature.Order, error) {
	to := a.Destination.To
	return feature.Order{Member: a.Target.Member, Goal: to.Region, Location: to.Location, Via: a.Via, Replan: replans(ctx, a.Replan)}, nil
}

func (a stepArgs) order(_ *movement, ctx feature.Context) (feature.Order, error) {
	return feature.Order{Member: a.Target.Member, Heading: grid.Headings(a.Direction), Replan: replans(ctx, a.Flag.Replan)}, nil
}

// order takes a route that names no map to be for the room's present one.
func (a routeArgs) order(m *movement, ctx feature.Context) (feature.Order, error) {
	tiles, err := a.tiles()
	generation := *cmp.Or(a.Map, new(m.generation(ctx.Room())))
	return feature.Order{Member: a.Target.Member, Tiles: tiles, MapGeneration: generation, Replan: replans(ctx, a.Flag.Replan)}, err
}

func (a routeArgs) tiles() (all []grid.Point, err error) {
	for pair := range slices.Chunk(a.Tiles, 2) {
		tile, err := grid.ParsePoint(strings.TrimPrefix(strings.ToLower(strings.Join(pair, ",")), "xy:"))
		if err != nil {
			return nil, feature.Mistakef("Bad tile number %d: %v.", len(all)+1, err)
		}
		all = append(all, tile)
	}
	return all, nil
}

func (a routeArgs) Check(feature.Definitions) error {
	_, err := a.tiles()
	return err
}

func (a gatherArgs) Check(feature.Definitions) error {
	_, err := a.Members.members()
	return err
}

func (a backArgs) order(_ *movement, ctx feature.Context) (feature.Order, error) {
	return feature.Order{Member: a.Target.Member, Back: true, Replan: replans(ctx, a.Flag.Replan)}, nil
}

func (a followArgs) order(*movement, feature.Context) (feature.Order, error) {
	return feature.Order{Member: a.Target.Member, Leader: a.Leader, Limit: time.Duration(a.Time)}, nil
}

// waypoints are places. Commas may have made one word of several.
type waypoints []grid.Region

var nextPlace = regexp.MustCompile(`(?i)[,;]((xy|rect|rows|key|name):|here($|[,;]))`)

func (waypoints) Take(words []string) int { return world.Place{}.Take(words) }

func (w *waypoints) Read(ctx feature.Context, by feature.Caller, value string) error {
	if at := nextPlace.FindStringIndex(value); at != nil {
		return cmp.Or(w.Read(ctx, by, value[:at[0]]), w.Read(ctx, by, value[at[0]+1:]))
	}
	var p world.Place
	err := p.Read(ctx, by, value)
	*w = append(*w, p.Region)
	return err
}

// A direction is such as "north" or "n", with or without "to".
type direction grid.Headings

var headings = map[string]grid.Headings{
	"north": grid.North, "east": grid.East, "south": grid.South, "west": grid.West,
	"n": grid.North, "e": grid.East, "s": grid.South, "w": grid.West,
}

func (direction) Take(words []string) int {
	if len(words) > 1 && strings.EqualFold(words[0], "to") {
		return 2
	}
	return 1
}

func (d *direction) Read(_ feature.Context, _ feature.Caller, value string) error {
	*d = direction(headings[strings.TrimPrefix(strings.ToLower(value), "to ")])
	if *d == 0 {
		return feature.Mistakef("%s is no direction. Say north, east, south or west.", feature.Quote(value))
	}
	return nil
}

// A limit is a time above 0, such as "10m" or "for 10 minutes".
type limit time.Duration

func (limit) Take(words []string) int {
	if i := slices.IndexFunc(words, isReplan); i >= 0 {
		return i
	}
	return len(words)
}

func (l *limit) Read(_ feature.Context, _ feature.Caller, value string) error {
	value = strings.TrimPrefix(strings.ToLower(value), "for ")
	length, _ := typing.Duration(value)
	if length == 0 {
		return feature.Mistakef("%s is no length of time. Write it like 90s or 10m.", feature.Quote(value))
	}
	*l = limit(length)
	return nil
}

// A crowd is members, or [everyone] alone.
type crowd []bc.MemberNumber

const everyone bc.MemberNumber = 0

func (c *crowd) Read(ctx feature.Context, by feature.Caller, value string) (err error) {
	n := everyone
	if !strings.EqualFold(value, "all") {
		n, err = feature.FindMember(ctx, by, value)
	}
	*c = append(*c, n)
	return err
}

// members returns nil for everyone.
func (c crowd) members() ([]bc.MemberNumber, error) {
	switch {
	case slices.Equal(c, crowd{everyone}):
		return nil, nil
	case len(c) == 0 || slices.Contains(c, everyone):
		return nil, feature.Mistakef("Say whom to gather: all, or a list such as @12,@34.")
	}
	return c, checkCrowd(c)
}

// maxCrowd bounds the members that a gather may name. It is far above what a room holds.
const maxCrowd = 100

func checkCrowd(members []bc.MemberNumber) error {
	switch {
	case members != nil && (len(members) == 0 || len(members) > maxCrowd):
		return feature.Mistakef("Name 1 to %d members, or gather all.", maxCrowd)
	case slices.ContainsFunc(members, func(n bc.MemberNumber) bool { return n <= 0 }):
		return feature.Mistakef("A member's number is above 0.")
	}
	return nil
}
