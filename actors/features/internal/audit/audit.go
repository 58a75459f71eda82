// Package audit lets admins see in chat who has moved a member.
package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/member"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

const listLength = 8

// New returns the feature.
func New(s *host.Services) feature.Feature {
	return feature.Feature{
		Name:    "audit",
		Summary: "Who moved whom.",
		Commands: []feature.Command{{
			Name: "audit", Usage: "@<member>", Summary: "Show a member's last moves, and who ordered them.", Admin: true,
			Run: func(ctx feature.Context, call feature.Call) error {
				n, err := command.OnlyTarget(call.Args)
				if err != nil {
					return err
				}
				history, room := s.History, s.Key
				host.LookBack(ctx, call, func(ctx context.Context) ([]events.Event, error) {
					return history.Routes(ctx, room, n, listLength)
				}, func(found []events.Event) {
					if lines := describe(found, ctx.Now()); len(lines) > 0 {
						call.Reply("The last moves of " + n.String() + ", newest first:\n" + strings.Join(lines, "\n"))
					} else {
						call.Reply("The log holds no order to move " + n.String() + " in this room.")
					}
				})
				return nil
			},
		}},
	}
}

// describe returns a line for each route, the newest first.
func describe(found []events.Event, now time.Time) []string {
	var lines []string
	ending := "still under way"
	for _, e := range slices.Backward(found) {
		var started events.RouteStarted
		var stopped events.RouteStopped
		switch {
		case e.Type == stopped.EventType() && json.Unmarshal(e.Data, &stopped) == nil:
			ending = fmt.Sprintf("%s at %s after %s", stopped.Reason, stopped.At, member.Steps(stopped.Steps))
		case e.Type == started.EventType() && json.Unmarshal(e.Data, &started) == nil:
			lines = append(lines, fmt.Sprintf("%s: %s ordered a %s from %s to %s: %s. ID %s",
				host.When(e.Time, now), who(e.By), started.Mode, started.From, started.Goal, ending, e.ID))
			ending = "still under way"
		}
	}
	return lines
}

func who(by string) string {
	if n, ok := strings.CutPrefix(by, "member:"); ok {
		return "#" + n
	}
	return by
}
