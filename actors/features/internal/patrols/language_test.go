package patrols_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

func TestPatrolsInChinese(t *testing.T) {
	s := newScene(t, 0)
	s.Do(s.Admin.Update(map[string]any{"Language": "CN"}))
	s.Say("!location add well xy:5,3")
	s.Say("!patrol add rounds well 3,2", "2 个途经点，按顺序，循环")
	s.Say("!patrol start", "已开始巡逻 rounds。助手 guard")
	s.Do(s.Admin.Type("!location disable well"))
	s.Wait(2 * time.Second)
	s.Has(s.heard(), "巡逻 rounds 走不通。途经点 1，well：地点 well 已停用。")
	chinese.Only(t, s.Command(s.Admin, "!patrol show"))
}
