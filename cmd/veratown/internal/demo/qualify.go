package demo

import (
	"context"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/qualify"
	"github.com/veratown-bot/veratown/events"
)

// qualifyServer turns movement on as an operator would, unless the log holds a pass.
func qualifyServer(ctx context.Context, s *stage) error {
	if s.town.Qualified() {
		s.show.say(entry{note, "", "The log already holds a pass of the movement checks for this address."})
		return nil
	}
	s.show.say(entry{note, "", "Five checks run in a private room, with scripted players."})
	result, err := qualify.Scripted(ctx, &config.Config{Server: s.listener.URL(), Origin: origin}, qualify.Options{
		OnCheck: func(c events.Check) {
			if c.Passed {
				s.show.say(entry{dim, "", "  passed: " + c.Name})
			} else {
				s.show.say(entry{problem, "", fmt.Sprintf("  failed: %s: %s", c.Name, c.Detail)})
			}
		},
	})
	if err == nil {
		err = s.town.Qualify(ctx, events.ByCLI, result)
	}
	if err != nil {
		return fmt.Errorf("qualifying: %w", err)
	} else if !result.Passed {
		return errors.New(result.Describe())
	}
	return nil
}
