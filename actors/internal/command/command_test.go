package command_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/command"
	"github.com/veratown-bot/veratown/bc"
)

func named(names ...string) feature.Feature {
	f := feature.Feature{Name: "test"}
	for _, name := range names {
		f.Commands = append(f.Commands, feature.Command{Name: name, Run: func(feature.Context, feature.Call) error { return nil }})
	}
	return f
}

func registry(t testing.TB) command.Registry {
	var r command.Registry
	if err := r.Add(named("map walk", "map", "stop")); err != nil {
		t.Fatal(err)
	}
	return r
}

var typed = []struct {
	as      bc.ChatType
	content string
	want    []string // the name, then the arguments
}{
	{bc.Hidden, "ChatRoomBot  map walk @1", []string{"map walk", "@1"}},
	{bc.Hidden, "ChatRoomBot (!map walk @1)", []string{"map walk", "@1"}},
	{bc.Chat, "!MAP  Walk Key:Dock", []string{"map walk", "Key:Dock"}},
	{bc.Chat, "!map walker", []string{"map", "walker"}},
	{bc.Chat, "\ufeff！map\u00a0walk\t@ 1\u200b\r\n", []string{"map walk", "@1"}},
	{bc.Chat, "!map xy: 5 , 5 rows:1:2 ; 3:4", []string{"map", "xy:5,5", "rows:1:2;3:4"}},
	{bc.Chat, "!map name:“Old  Dock” „a b“ «c d»", []string{"map", "name:Old  Dock", "a b", "c d"}},
	{bc.Chat, "!map name:'Ann's Inn' it's", []string{"map", "name:Ann's Inn", "it's"}},
	{bc.Chat, `!map "" name:"left open`, []string{"map", "", "name:left open"}},
	{bc.Chat, `(!map name:"Pier (old)")`, []string{"map", "name:Pier (old)"}},
	{bc.Whisper, `(!map name:"Pier (old)"`, []string{"map", "name:Pier (old)"}},
	{bc.Chat, "(!stop) mmph", []string{"stop"}},
	{bc.Chat, "[ !stop ]", []string{"stop"}},
	{bc.Chat, "!STOP!!", []string{"stop"}},
	{bc.Emote, "*!stop.*", []string{"stop"}},
	{bc.Chat, "!S-Stop", []string{"stop"}},
	{bc.Whisper, "!m-map w-walk @1 5m-m д-дом a-a-all (b-b)", []string{"map walk", "@1", "5m", "дом", "a-all", "(b-b)"}},
	{bc.Chat, "! map w-walk", []string{"map walk"}},
	{bc.Chat, "!map b-block", []string{"map", "b-block"}},
	{bc.Hidden, "ChatRoomBot  map b-block", []string{"map", "b-block"}},
	{bc.Chat, "！ＭＡＰ\u3000ｗａｌｋ ＠ ７ xy ：５、٧ rows:1:2–4；3:4。", []string{"map walk", "@7", "xy:5,7", "rows:1:2-4;3:4"}},
	{bc.Chat, "\u200f!st\u200bo\u00adp\u200e \u2060 ", []string{"stop"}},
	{bc.Chat, "!map \u2066@\u200b7\u2069 \u202a5\u202c.\u200e", []string{"map", "@7", "5"}},
	{bc.Chat, "!map a. ＂５，７。＂ name：港、東。", []string{"map", "a.", "５，７。", "name:港、東。"}},
	{bc.Chat, "!map name:'Old Dock'.", []string{"map", "name:Old Dock"}},
	{bc.Chat, `!map "dock."`, []string{"map", "dock."}},
	{bc.Chat, "!map say 止まれ、誰だ。", []string{"map", "say", "止まれ、誰だ。"}},
	{bc.Chat, "（!stop)", []string{"stop"}},
	{bc.Chat, "（！stop）)", []string{"stop"}},
	{bc.Chat, "／b-bot s-stop", []string{"stop"}},
	{bc.Chat, "/bot stop", nil},
	{bc.Chat, "!stopwatch", nil},
	{bc.Chat, "stop", nil},
	{bc.Chat, "(!)", nil},
	{bc.Chat, "!stop " + strings.Repeat("🙂", 3000), nil},
	{bc.Activity, "!stop", nil},
	{bc.Hidden, "!stop", nil},
}

func TestCommandsAsTyped(t *testing.T) {
	for _, tc := range typed {
		var got []string
		if line, _, ok := command.Extract(bc.ChatRoomMessage{Type: tc.as, Content: tc.content}); ok {
			if m, ok := registry(t).Match(line); ok {
				got = append([]string{m.Name}, m.Args...)
			}
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s %.50q gives %q, want %q", tc.as, tc.content, got, tc.want)
		}
	}
}

func TestRegistryRefusesBadNames(t *testing.T) {
	for _, name := range []string{"", "Map", "map  go", "stop"} {
		if r := registry(t); r.Add(named(name)) == nil {
			t.Errorf("the name %q was taken in", name)
		}
	}
}

func FuzzMatch(f *testing.F) {
	for _, tc := range typed {
		f.Add(string(tc.as), tc.content)
	}
	f.Add("Chat", "(((!map \xff:'\xc3 ;")
	r := registry(f)
	f.Fuzz(func(t *testing.T, as, content string) {
		line, _, _ := command.Extract(bc.ChatRoomMessage{Type: bc.ChatType(as), Content: content})
		r.Closest(line)
		if word, rest := typing.Head(typing.Bare(content)); strings.ContainsAny(word, " \n") || !strings.Contains(content, rest) {
			t.Errorf("%q has the head %q and the rest %q", content, word, rest)
		}
		if m, _ := r.Match(line); !strings.Contains(line, m.Text) || (m.Text == "") != (m.Args == nil) {
			t.Errorf("%q gives the text %q and the arguments %q", content, m.Text, m.Args)
		}
		if quoted := typing.Quote(content); len([]rune(quoted)) > 63 || strings.ContainsAny(quoted, "\n\x1b") {
			t.Errorf("%q is quoted as %q", content, quoted)
		}
	})
}
