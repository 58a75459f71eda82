package demo

import (
	"context"
	"fmt"
)

// travelToHall has the mayor buy a ride. The scene before leaves them in the baths.
func travelToHall(ctx context.Context, s *stage) error {
	if err := s.define(ctx, "travel", "hall", "key:hall fare:5 cast:500ms cooldown:0 if:none"); err != nil {
		return err
	}
	if err := s.expect(ctx, fmt.Sprintf("!credits grant @%d 5", s.number(mayor)), "5 credits"); err != nil {
		return err
	}
	if err := s.expect(ctx, "!travel hall", "Travelling"); err != nil {
		return err
	}
	if _, err := s.players[mayor].Await(ctx, "You have arrived at hall"); err != nil {
		return fmt.Errorf("waiting for the teleport: %w", err)
	}
	s.pause(ctx)
	return nil
}
