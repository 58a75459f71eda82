package demo

import (
	"context"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// useKeypad has the baker let themselves into the store.
func useKeypad(ctx context.Context, s *stage) error {
	if err := s.define(ctx, "door", "store", "xy:23,9 time:5s access:admin,code"); err != nil {
		return err
	}
	if err := s.expect(ctx, "/bot door code store staff 4821", "Careful"); err != nil {
		return err
	}
	if _, err := s.players[mayor].Await(ctx, "code named staff"); err != nil {
		return fmt.Errorf("waiting for the code to be set: %w", err)
	}
	p := s.players[baker]
	if err := p.Walk(grid.Point{X: 23, Y: 8}).Wait(ctx); err != nil {
		return err
	}
	if err := s.awaitTile(ctx, baker, grid.Point{X: 23, Y: 8}); err != nil {
		return err
	}
	if _, err := p.Await(ctx, "beside you"); err != nil {
		return fmt.Errorf("waiting for the bot at the keypad: %w", err)
	}
	s.show.say(entry{note, "", "The bot steps up to the keypad, and the Baker whispers !code 4821 to it."})
	if err := p.Whisper(s.bot, "!code 4821").Wait(ctx); err != nil {
		return err
	}
	if _, err := p.Await(ctx, "is open"); err != nil {
		return fmt.Errorf("waiting for the door: %w", err)
	}
	if err := p.Walk(grid.Point{X: 23, Y: 11}).Wait(ctx); err != nil {
		return err
	}
	s.show.say(entry{note, "", "The door has opened, and the Baker is in. It will lock itself."})
	return nil
}

// takeShower has the mayor walk into the baths, since only their chat is shown.
func takeShower(ctx context.Context, s *stage) error {
	if err := s.renew(ctx, "rule", "baths", `whisper:"`+greeting+`" cooldown:1m`); err != nil {
		return err
	}
	if err := s.define(ctx, "location", "shower", "rect:1,10,2,11"); err != nil {
		return err
	}
	for _, step := range [][2]string{{"!shower add shower", "a shower"}, {"!shower set time 2s", "Set"}, {"!outfit allow", ""}} {
		if err := s.expect(ctx, step[0], step[1]); err != nil {
			return err
		}
	}
	p, hat := s.players[mayor], bc.Item{Group: "Hat", Name: "Beret1"}
	p.Wear(hat)
	if err := p.Walk(grid.Point{X: 2, Y: 11}).Wait(ctx); err != nil {
		return err
	}
	if _, err := p.Await(ctx, greeting); err != nil {
		return fmt.Errorf("waiting for the greeting: %w", err)
	}
	if err := p.Until(ctx, func() bool { _, on := p.Wearing(hat.Group); return !on }); err != nil {
		return fmt.Errorf("waiting for the shower: %w", err)
	}
	s.show.say(entry{note, "", "The Mayor's beret is off, and sealed in the log until it is back on."})
	if _, err := p.Await(ctx, "your clothes back"); err != nil {
		return fmt.Errorf("waiting for the beret: %w", err)
	}
	if worn, _ := p.Wearing(hat.Group); worn.Name != hat.Name {
		return errors.New("the beret did not come back")
	}
	s.pause(ctx)
	return nil
}

const greeting = "Welcome to the Bath House."
