package demo

import (
	"context"
	"fmt"

	"github.com/veratown-bot/veratown/bc/grid"
)

// makeWish has the mayor write a rule, set it off in the wrong place and in the right one, and ask why.
func makeWish(ctx context.Context, s *stage) error {
	if err := s.define(ctx, "location", "fountain", "rect:11,5,15,5"); err != nil {
		return err
	}
	// An earlier run may have left the variable, with its counts.
	if _, err := s.command(ctx, "!var define wishes"); err != nil {
		return err
	}
	if err := s.renew(ctx, "rule", "wish", `on:"command wish" if:in:fountain help:"Throw a coin into the fountain."`+
		` do:"credits charge {member} 1" do:"var add wishes {member} 1" do:"say {member} throws in a coin, for wish number {wishes}."`); err != nil {
		return err
	}
	for _, step := range [][2]string{
		{fmt.Sprintf("!credits grant @%d 3", s.number(mayor)), "Granted"},
		{"!wish", "Nothing happens"},
		{"!rule why wish", "in:fountain does not hold"},
	} {
		if err := s.expect(ctx, step[0], step[1]); err != nil {
			return err
		}
	}
	p, rim := s.players[mayor], grid.Point{X: 11, Y: 5}
	if err := p.Walk(rim).Wait(ctx); err != nil {
		return err
	}
	if err := s.awaitTile(ctx, mayor, rim); err != nil {
		return err
	}
	if err := p.Type("!wish").Wait(ctx); err != nil {
		return err
	}
	if _, err := p.Await(ctx, "throws in a coin"); err != nil {
		return fmt.Errorf("waiting for the rule: %w", err)
	}
	s.pause(ctx)
	return s.expect(ctx, "!var top wishes", string(mayor))
}
