package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/errand"
	"github.com/veratown-bot/veratown/projections"
)

// positionOf reads the parameter name, whose text is a position or a time.
func (s *server) positionOf(ctx context.Context, name, text string) (uint64, error) {
	base, err := events.BaseOf(ctx, s.Log)
	if err != nil {
		return 0, err
	}
	pruned := problem.New(http.StatusGone, "pruned", "That part of the log has been pruned. The earliest moment left is position %d, at %s.",
		base.Head.Position, base.Time.Format(time.RFC3339)).With("first_position", base.Head.Position)
	if position, err := parsePosition(text); err == nil {
		head, err := s.Log.Head(ctx)
		switch {
		case err != nil:
			return 0, err
		case position > head.Position:
			return 0, notFound("There is no position %d: the log ends at %d.", position, head.Position)
		case position < base.Head.Position:
			return 0, pruned
		}
		return position, nil
	}
	t, err := parseTime(text)
	if err != nil {
		return 0, badParameter(name, "%v, nor a position.", err)
	}
	position, err := s.timeline().Before(ctx, t.Add(time.Nanosecond))
	if errors.Is(err, events.ErrPruned) {
		return 0, pruned
	}
	return position, err
}

func (s *server) getPastRoom(r *request) (any, error) {
	position, err := s.positionOf(r.Context(), "when", r.PathValue("when"))
	if err != nil {
		return nil, err
	}
	m, err := projections.MomentAt(r.Context(), s.Log, s.Store, position)
	if err != nil {
		return nil, err
	}
	then := cmp.Or(m.Rooms[r.room.Key], new(projections.Room))
	out := room{
		Key: r.room.Key, Name: cmp.Or(then.Name, r.room.Settings.Name), Position: position, Time: m.Time, InRoom: then.Epoch != 0,
		Members: each(slices.Sorted(maps.Keys(then.Members)), func(n bc.MemberNumber) member {
			return member{Number: n, Tile: then.Members[n], Admin: slices.Contains(then.Admins, n), Bot: n == then.Self}
		}),
		Routes: each(then.Routes, func(p projections.Route) route {
			at := cmp.Or(then.Members[p.Member], &p.From)
			return routeOf(p.ID, p.By, p.RouteStarted, p.Generation, *at, p.Tiles)
		}),
	}
	slices.SortFunc(out.Routes, byMember)
	// Either is unreadable only while the log has yet to see it.
	if plain, err := bc.ParseSettings(then.Settings); err == nil {
		plain.Admin = then.Admins
		out.Name, out.Settings = plain.Name, settingsOf(plain)
	}
	cells, err := grid.ParseMapData(then.Map)
	if out.MapGeneration = cells.Generation(); err == nil && cells.Mode() != grid.Never {
		out.HasMap, out.Map = true, s.mapOf(cells)
	}

	locations, err := decodeAll[errand.LocationData](s.Catalog, then.Locations)
	if err != nil {
		return nil, err
	}
	doors, err := decodeAll[errand.DoorData](s.Catalog, then.Doors)
	out.Locations = each(locations, func(l errand.LocationData) location { return locationOf(l.Outline()) })
	out.Doors = each(doors, func(d errand.DoorData) door { return doorOn(cells, d.Outline(s.Facts)) })
	return out, err
}

// decodeAll returns the definitions' data, ordered by key.
func decodeAll[T any](catalog *events.Catalog, book map[string]projections.Definition) (all []T, err error) {
	for _, key := range slices.Sorted(maps.Keys(book)) {
		data, err := book[key].Decode(catalog)
		if err != nil {
			return nil, err
		}
		v, ok := data.(T)
		if !ok {
			return nil, fmt.Errorf("the data of %s is a %T", book[key].Type, data)
		}
		all = append(all, v)
	}
	return all, nil
}
