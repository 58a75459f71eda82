package rules

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

func TestCooldownsStayBounded(t *testing.T) {
	s, now := &state{}, time.Unix(1e9, 0)
	s.Evolve(rule.Saved{Rule: rule.Rule{Key: "hourly", Cooldown: rule.Cooldown(time.Hour)}})
	s.Evolve(rule.Saved{Rule: rule.Rule{Key: "always"}})
	for n := range bc.MemberNumber(maxCooling) {
		s.Cooling = append(s.Cooling, Fired{"hourly", n + 1, now})
	}
	s.Evolve(Fired{"hourly", maxCooling + 1, now})
	if len(s.Cooling) != maxCooling || s.cooling("hourly", 1, now) > 0 || s.cooling("hourly", 2, now) != time.Hour {
		t.Errorf("%d cooldowns run; want all but the oldest", len(s.Cooling))
	}
	if s.Evolve(Fired{"always", 1, now.Add(time.Hour)}); len(s.Cooling) != 0 {
		t.Errorf("%d cooldowns are kept after their end", len(s.Cooling))
	}
}
