package demo

import (
	"context"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// patrolToGarden joins the square to the garden, and sends the guard over.
func patrolToGarden(ctx context.Context, s *stage) error {
	const (
		gate  = "24,7"
		pond  = "6,2"
		round = guardKey + " dwell:0 " + gate + " " + gardenKey + "/" + pond + " one-way pace:500ms"
	)
	if err := poll(ctx, func() (bool, error) {
		_, inSquare := s.town.Room(roomKey).Tile(s.guard)
		garden := s.town.Room(gardenKey)
		return garden != nil && (inSquare || garden.Member(s.guard) != nil), s.town.Err()
	}); err != nil {
		return fmt.Errorf("waiting for the garden and the guard: %w", err)
	}
	if err := s.dropPatrols(ctx); err != nil {
		return err
	}
	if err := s.renew(ctx, "exit", "gate", gate+" to "+gardenKey+" 7,1"); err != nil {
		return err
	}
	if err := s.expect(ctx, "!patrol add rounds "+round, "Added"); err != nil {
		return err
	}
	// An earlier run leaves the guard in the garden, so it has to come back first.
	crossings := s.ledger.crossed() + 1
	if s.town.Room(roomKey).Member(s.guard) == nil {
		crossings++
	}
	if err := s.expect(ctx, "!patrol start rounds", "Started"); err != nil {
		return err
	}
	if err := s.awaitLog(ctx, func() bool { return s.ledger.crossed() >= crossings }); err != nil {
		return fmt.Errorf("waiting for the guard to change room: %w", err)
	}
	s.inGarden.Store(true)
	defer s.inGarden.Store(false)
	s.show.say(entry{note, "", fmt.Sprintf("The Guard has taken the exit into %q, and plans anew there.", gardenName)})
	arrived := func() bool {
		walk := s.ledger.routeOf(gardenKey, s.guard)
		return walk.end != nil && walk.end.At.String() == pond
	}
	if err := s.awaitLog(ctx, arrived); err != nil {
		return fmt.Errorf("waiting for the guard to reach the pond: %w", err)
	}
	if err := s.ledger.routeOf(gardenKey, s.guard).confirmed(); err != nil {
		return err
	}
	s.show.still(s.picture())
	s.show.say(entry{note, "", "The Guard is at the pond. The garden's own bot has confirmed each step."})
	s.pause(ctx)
	s.pause(ctx)
	return nil
}

// dropPatrols removes those of an earlier run, which would compete for the guard.
func (s *stage) dropPatrols(ctx context.Context) error {
	for p := range s.town.Definitions(roomKey).List("patrol") {
		if err := s.expect(ctx, "!patrol remove "+feature.Save(p).Key, "Removed"); err != nil {
			return err
		}
	}
	return nil
}

// renew adds a definition, in place of any that an earlier run left, and so of its cooldowns too.
func (s *stage) renew(ctx context.Context, kind, key, details string) error {
	add := "!" + kind + " add " + key + " " + details
	reply, err := s.command(ctx, add)
	if err != nil || strings.Contains(reply, "Added") {
		return err
	} else if !strings.Contains(reply, "exists already") {
		return fmt.Errorf("%s was answered with %q", add, reply)
	}
	if err := s.expect(ctx, "!"+kind+" remove "+key, "Removed"); err != nil {
		return err
	}
	return s.expect(ctx, add, "Added")
}

func (s *stage) awaitLog(ctx context.Context, cond func() bool) error {
	return poll(ctx, func() (bool, error) {
		err := s.ledger.catchUp(ctx)
		return cond(), err
	})
}
