package app

import (
	"errors"
	"slices"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestATownRunsItsRoomAndLeavesItsJournalCurrent(t *testing.T) {
	server := bcsim.NewServer(bcsim.Options{})
	_, err := server.AddAccount("Bot", "Sesame")
	must(t, err)
	cfg := &config.Config{Data: t.TempDir(), Rooms: []config.Room{{
		Key: "plaza", Name: "Plaza", Account: "Bot",
		Settings: config.Settings{Limit: new(7), Space: new("X"), Admins: []bc.MemberNumber{9}, MapMode: grid.Hybrid},
	}}}
	entered := make(chan *bc.Room, 1)
	opts := Options{
		Dialer: server.Dialer("http://localhost"), Password: func(config.Room) string { return "Sesame" },
		Features: []func() feature.Feature{func() feature.Feature {
			return feature.Feature{Name: "x-watch", Observe: func(_ feature.Context, o bc.Observation) {
				if o.Before == nil && o.Room != nil {
					entered <- o.Room
				}
			}}
		}},
	}
	a, err := Start(t.Context(), cfg, opts)
	must(t, err)
	room := <-entered
	if s := room.Settings; s.Limit != 7 || s.Space != "X" || !slices.Contains(s.Admin, 9) {
		t.Errorf("the room has the limit %d, the space %q and the admins %v", s.Limit, s.Space, s.Admin)
	}
	if room.Map.Mode() != grid.Hybrid || !room.Terrain(9, nil).Passable(grid.Point{}) {
		t.Errorf("the map is %s, and starts with %v", room.Map.Mode(), room.Map.Cell(grid.Point{}))
	}
	if _, err := Start(t.Context(), cfg, opts); !errors.Is(err, sqlitelog.ErrLocked) {
		t.Errorf("a second start: %v", err)
	}
	must(t, a.Stop())

	log, err := sqlitelog.Open(t.Context(), cfg.Data)
	must(t, err)
	defer log.Close()
	head, err := log.Head(t.Context())
	must(t, err)
	store := sqlitestore.NewReader(cfg.Data)
	defer store.Close()
	if at, err := store.Checkpoint(t.Context(), folds.JournalName); err != nil || at.Position != head.Position {
		t.Errorf("the journal is at %d of %d: %v", at.Position, head.Position, err)
	}
}

func TestAFailedStartReleasesTheDirectory(t *testing.T) {
	cfg := &config.Config{Data: t.TempDir()}
	nameless := func() feature.Feature { return feature.Feature{} }
	if _, err := Start(t.Context(), cfg, Options{Features: []func() feature.Feature{nameless}}); err == nil {
		t.Fatal("a feature without a name was accepted")
	}
	a, err := Start(t.Context(), cfg, Options{})
	must(t, err)
	must(t, a.Stop())
}
