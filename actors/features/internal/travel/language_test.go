package travel_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

func TestTravelInChinese(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Set("Language", "CN")
	s.Obey(500 * time.Millisecond)
	chinese.Only(t, s.Expect(2, "出行", "dock", "冷却 1 小时", "!出行 <目的地>"))
	s.Command(2, "出行 dock")
	s.Crash()
	s.Start()
	chinese.Only(t, s.Hears(2, "你前往 dock 的行程已取消。我不得不重启。已退还：10"))
	chinese.Only(t, s.Expect(2, "前往 dock", "传送到 dock。费用：10", "!出发"))
	s.Command(2, "出发")
	s.Wait(5 * time.Second)
	chinese.Only(t, s.Hears(2, "你已到达 dock。"))
}

func TestHelpListsTravelOnlyWithADestination(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.Expect(2, "help", "travel")
	s.Command(1, "travel disable dock")
	if got := s.Expect(2, "help"); strings.Contains(got, "travel") {
		t.Errorf("with nowhere to go, help says:\n%s", got)
	}
}
