package helpers_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

func TestTasksInChinese(t *testing.T) {
	s := newScene(t)
	s.Do(s.Admin.Update(map[string]any{"Language": "CN"}))
	s.Do(s.Admin.Type("!helper task guard go xy:2,2"))
	s.Wait(30 * time.Second)
	chinese.Only(t, s.Hears(s.Admin.Number(), "收到任务 1：前往 2,2。", "已完成", "游戏显示助手在 2,2。"))
	s.Crash()
	s.Start()
	s.Wait(30 * time.Second)
	s.Say("!helper show guard", "游戏显示助手在 2,2。")
}
