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

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/query/folds"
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
	m, err := folds.MomentAt(r.Context(), s.Log, s.Store, position)
	if err != nil {
		return nil, err
	}
	then := cmp.Or(m.Rooms[r.room.Key], new(folds.Room))
	out := room{
		Key: r.room.Key, Name: cmp.Or(then.Name, r.room.Settings.Name), Position: position, Time: m.Time, InRoom: then.Epoch != 0,
		Members: each(slices.Sorted(maps.Keys(then.Members)), func(n bc.MemberNumber) member {
			return member{Number: n, Tile: then.Members[n], Admin: slices.Contains(then.Admins, n), Bot: n == then.Self}
		}),
		Routes: each(then.Routes, func(p folds.Route) route {
			return route{
				ID: p.ID, By: p.By, Member: p.Member, Mode: p.Mode, From: p.From, Goal: p.Goal, Location: p.Location,
				Leader: p.Leader, Generation: p.Generation, At: *cmp.Or(then.Members[p.Member], &p.From), Tiles: list(p.Tiles),
			}
		}),
	}
	slices.SortFunc(out.Routes, func(a, b route) int { return cmp.Compare(a.Member, b.Member) })
	// Either is unreadable only while the log has yet to see it.
	if plain, err := bc.ParseSettings(then.Settings); err == nil {
		plain.Admin = then.Admins
		out.Name, out.Settings = plain.Name, settingsOf(plain)
	}
	cells, err := grid.ParseMapData(then.Map)
	out.MapGeneration = cells.Generation()
	if err == nil && cells.Mode() != grid.Never {
		out.HasMap, out.Map = true, s.mapOf(cells)
	}

	var places []feature.Definition
	for _, book := range []map[string]folds.Definition{then.Locations, then.Doors} {
		for _, key := range slices.Sorted(maps.Keys(book)) {
			data, err := book[key].Decode(s.Catalog)
			if err != nil {
				return nil, err
			}
			saved, ok := data.(interface{ Edit() feature.Edit })
			if !ok {
				return nil, fmt.Errorf("the data of %s is a %T", book[key].Type, data)
			}
			places = append(places, saved.Edit().Definition)
		}
	}
	s.addPlaces(&out, cells, places)
	return out, nil
}
