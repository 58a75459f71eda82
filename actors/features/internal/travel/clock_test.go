package travel_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestMembersTravelAgainAfterAWrongClock(t *testing.T) {
	const year = 365 * 24 * time.Hour
	s := newScene(t, actortest.Options{})
	s.Obey(100 * time.Millisecond)
	s.JumpClock(year)
	s.Expect(2, "travel dock", "Travelling")
	s.Wait(time.Minute)
	s.Position(2, 2, 2)
	s.Expect(2, "travel dock", "again in")
	s.JumpClock(-year)
	s.Wait(time.Hour)
	s.Expect(2, "travel dock", "Travelling")
}
