package features_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

// A playroom is a Chinese room with the admin 1 and the guests 2 to 5, who are far from the bot.
type playroom struct {
	*actortest.Town
	t *testing.T
}

func newPlayroom(t *testing.T, setUp ...string) playroom {
	r := playroom{actortest.New(t, actortest.Options{}), t}
	r.Set("Language", "CN")
	for n := range 5 {
		r.Join(bc.MemberNumber(n+1), 30+n, 30)
	}
	for _, line := range setUp {
		r.Command(1, line)
	}
	r.Wait(3 * time.Second)
	for n := range bc.MemberNumber(5) {
		r.Replies(n + 1)
	}
	return r
}

// inChinese fails if text has two English words in a row, other than those of an admin's command.
func (r playroom) inChinese(text string, want ...string) {
	r.t.Helper()
	chinese.Only(r.t, regexp.MustCompile(`![a-z]+( [a-z]+)*`).ReplaceAllString(text, ""))
	for _, part := range want {
		if !strings.Contains(text, part) {
			r.t.Errorf("got %q, want %q in it", text, part)
		}
	}
}

func (r playroom) types(n bc.MemberNumber, line string, want ...string) {
	r.t.Helper()
	r.Command(n, line)
	r.Wait(time.Second)
	r.inChinese(r.Hears(n), want...)
}

func TestADoorIsOpenedFromItsChinesePrompt(t *testing.T) {
	r := newPlayroom(t, "door add vault xy:10,10", "door code vault guest 4821 expires:1h")
	r.Position(2, 10, 11)
	r.Wait(5 * time.Second)
	r.inChinese(r.Hears(2), "悄悄话", "!密码")
	r.types(2, "密码 1", "注意：/bot", "密码错误。")
	r.Say(2, bc.Whisper, "密码 4821")
	r.Wait(time.Second)
	r.inChinese(r.Hears(2), "门 vault 已打开")
	r.types(2, "关门", "门 vault 已上锁。")
	r.types(1, "door show vault", "密码：guest，还剩", "状态：已上锁")
}

func TestHelpListsOnlyTheDoorCommandsThatCanWork(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 5, 5)
	for _, step := range []struct {
		change     string
		open, code bool
	}{
		{"door list", false, false},
		{"door add vault xy:10,10", true, true},
		{"door access vault whitelist", true, false},
		{"door disable vault", false, false},
	} {
		tn.Command(1, step.change)
		help := tn.Expect(2, "help")
		if strings.Contains(help, "!door") != step.open || strings.Contains(help, "!code") != step.code {
			t.Errorf("after %q, help is %q", step.change, help)
		}
	}
}

func TestTheMapIsManagedInChinese(t *testing.T) {
	r := newPlayroom(t)
	r.types(1, "location add dock xy:3,3", "dock")
	r.types(1, "location show dock", "里面有：无人")
	r.types(1, "door group staff add @2", "分组 staff：")
	r.types(1, "map save first", "已将地图保存为 first。")
	r.types(1, "tile set dock object:2040", "已更改 1 个格子")
	r.types(1, "map restore first", "之前的地图已保存为")
	r.types(1, "room set music nothing", "以 .mp3 或 .mp4 结尾")
	r.types(1, "room kick @1000", "我不会踢出自己")
	r.types(1, "room unban @9", "本来就不在封禁名单上")
}

func TestTheCasinoIsPlayedInChinese(t *testing.T) {
	r := newPlayroom(t, "feature enable casino")
	r.types(2, "押红 5", "积分不足")
	r.types(2, "签到", "你领取了 20")
	r.types(2, "赌场", "!押红 1", "!二十一点 1", "!帮助 赌场")
	r.types(2, "帮助 赌场", "轮盘")
	r.types(2, "押红 2", "「红」上押了 2", "!开转")
	r.types(2, "轮盘 黑 2", "「黑」上押了 2")
	r.types(2, "开转", "小球停在")
	r.types(2, "二十一点 2", "!发牌")
	r.types(2, "分牌", "后发牌")
	r.Command(2, "发牌")
	r.types(2, "停牌", "庄家的牌是")
	r.types(2, "账单", "轮盘第 1 局", "二十一点第 2 局")
	r.types(2, "转账 @3 1", "你给了")
	r.inChinese(r.Hears(3), "给了你 1")
	r.inChinese(r.Said(), "轮盘接受下注")
}

func TestTheHotSeatIsPlayedInChinese(t *testing.T) {
	r := newPlayroom(t, "feature enable hotseat")
	r.types(2, "加入热座", "你已加入")
	r.types(3, "加入热座", "你已加入")
	seat, other := bc.MemberNumber(2), bc.MemberNumber(3)
	if strings.Contains(r.Said(), "#3") {
		seat, other = other, seat
	}
	r.types(other, "提问 你喜欢什么茶？", "我已把你的问题交给")
	r.inChinese(r.Hears(seat), "/bot 回答", "你喜欢什么茶")
	r.types(seat, "回答 绿茶", "你赚到了 5")
	r.inChinese(r.Said(), "/bot 提问", `答："绿茶"`)
}

func TestTheWhispererIsPlayedInChinese(t *testing.T) {
	r := newPlayroom(t, "feature enable whisperer", "credits grant @3 10")
	for n := range bc.MemberNumber(4) {
		r.types(n+2, "加入留言", "请站到我身边", "!留言")
	}
	r.types(2, "留言 你好", "我没有发布", "请站到我身边")
	r.Position(actortest.Bot, 31, 31)
	r.types(2, "加入留言", "。请对我发悄悄话")
	r.Say(2, bc.Whisper, "!留言 今天天气不错")
	r.Wait(31 * time.Second)
	r.types(3, "猜作者 @2", "本轮结束时揭晓")
	r.Wait(2 * time.Minute)
	r.inChinese(r.Said(), "!猜作者", "今天天气不错", "作者是 Member #2")
}
