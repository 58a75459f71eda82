package movement_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

func TestMovesInChinese(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Set("Language", "CN")
	c.Obey(500 * time.Millisecond)
	c.Command(1, "map walk @2 to xy:5,5 via xy:4,5")
	c.Wait(20 * time.Second)
	chinese.Only(t, c.Hears(1, "途经 1 个途经点：2 步，以传送模拟。", "到达 5,5"))
	chinese.Only(t, c.Hears(2, "正在移动你。输入 /bot 停止"))

	c.Command(1, "map gather @2,@9 to xy:7,5")
	c.Wait(10 * time.Second)
	chinese.Only(t, c.Hears(1, "2 名成员中有 1 名", "不在房间里"))
	chinese.Only(t, c.Hears(2, "正把你和其他人一起带到"))

	c.Command(1, "map walk @2 to xy:30,5")
	c.Crash()
	c.Start()
	chinese.Only(t, c.Hears(2, "我不得不重启。Member #2 走了 0 步，最后出现在 7,5"))
}

func TestASeriesOfMovesIsOneNotice(t *testing.T) {
	c := newClient(t, actortest.Options{})
	c.Obey(500 * time.Millisecond)
	notices := func(want int, when string) {
		t.Helper()
		if got := c.told(2, "/bot stop"); got != want {
			t.Errorf("%s: got %d notices, want %d", when, got, want)
		}
	}
	c.Command(1, `rule add pull on:"command pull" do:"map teleport @2 to xy:20,20"`)
	for _, line := range []string{"map teleport @2 to xy:9,9", "map step @2 east", "pull", "map gather @2 to xy:21,20", "map back @2"} {
		c.Command(1, line)
		c.Wait(4 * time.Second)
	}
	notices(1, "five moves")

	c.Wait(10 * time.Second)
	for y := range 2 {
		c.Command(1, fmt.Sprintf("map walk @2 to xy:2,%d", 2+y))
		c.Wait(15 * time.Second)
	}
	notices(1, "a long walk after a pause, and one that replaces it")

	c.Command(2, "stop")
	c.Command(1, "map step @2 east")
	c.Wait(2 * time.Second)
	notices(1, "a move after the member has said stop")
}
