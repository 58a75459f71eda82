package rules

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

func TestCooldownsStayBounded(t *testing.T) {
	const most = 5000
	s, now := &state{}, time.Unix(1e9, 0)
	s.Evolve(feature.Saved{Definition: rule{Key: "hourly", Cooldown: feature.Duration(time.Hour)}})
	s.Evolve(feature.Saved{Definition: rule{Key: "daily", Cooldown: feature.Duration(24 * time.Hour)}})
	s.Evolve(Fired{Rule: "hourly", Member: 1, At: now})
	running := s.Cooldowns["hourly"].Began
	for n := range bc.MemberNumber(most) {
		running[n+1] = now
	}
	s.Evolve(Fired{Rule: "daily", Member: 1, At: now})
	if len(running) != most-1 || s.Cooldowns.Left("hourly", 1, now) > 0 || s.Cooldowns.Left("hourly", 2, now) != time.Hour {
		t.Errorf("%d cooldowns run; want all but the oldest", len(running))
	}
	s.Evolve(Fired{Rule: "daily", Member: 2, At: now.Add(time.Hour)})
	if len(running) != 0 {
		t.Errorf("%d cooldowns are kept after their end", len(running))
	}
}
