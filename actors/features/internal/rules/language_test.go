package rules_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/testkit/chinese"
)

func TestARuleHasAWordAHelpAndATextForEachLanguage(t *testing.T) {
	s := newStage(t, `{"key":"ring","on":"command ring cn:摇铃","help":"en:\"Ring the bell.\" cn:\"摇一摇铃。\"",
		"do":["var add total 1","tell {member} en:\"Ring {total}: {text}\" cn:\"第 {total} 声：{text}\""]}`)
	s.Expect(3, "language cn", "中文")
	s.Expect(2, "ring loud", "Ring 1: loud")
	s.Expect(3, "ring", "第 2 声")
	s.Expect(3, "摇铃3", "第 3 声：3")
	s.Expect(2, `摇铃 en:"a" cn:"b"`, `Ring 4: en:"a" cn:"b"`)
	for n, want := range map[bc.MemberNumber]string{2: "!ring — Ring the bell.", 3: "!摇铃 — 摇一摇铃。"} {
		if got := s.Expect(n, "help", want); strings.Contains(got, "!ring") == strings.Contains(got, "!摇铃") {
			t.Errorf("%s should see only their own word: %q", n, got)
		}
	}
}

func TestTheShortFormWhispersInTheMembersLanguage(t *testing.T) {
	s := newStage(t, ``)
	s.Expect(1, `rule add hello at:a whisper:"Welcome." whispers:cn:"欢迎。"`, "Added")
	s.Expect(3, "language cn", "中文")
	s.Position(2, 5, 5)
	s.Position(3, 6, 5)
	s.Wait(time.Second)
	s.Hears(2, "Welcome.")
	s.Hears(3, "欢迎。")

	s.Expect(1, "language cn", "中文")
	for _, line := range []string{"rule list", "rule why hello", "rule try hello @2"} {
		chinese.Only(t, s.Expect(1, line))
	}
}

func TestSpeechNeedsTheWordsOfOneLanguage(t *testing.T) {
	s := newStage(t, `{"key":"bin","on":"emote search bin cn:\"翻 垃圾桶\"","do":["note bin"]},
		{"key":"hi","on":"chat en:hello cn:你好","do":["note hi"]}`)
	s.Say(2, bc.Emote, "searches the bin")
	s.Say(3, bc.Emote, "在垃圾桶里翻了翻")
	s.after(time.Second, "bin", "bin")
	s.Say(2, bc.Emote, "searches the 垃圾桶")
	s.Say(3, bc.Chat, "Good night.")
	s.after(time.Second)
	s.Say(3, bc.Chat, "你好呀")
	s.after(time.Second, "hi")
}

func TestARuleWithMuddledLanguagesIsRefused(t *testing.T) {
	s := newStage(t, ``)
	for rules, want := range map[string]string{
		`{"key":"r","on":"arrive","do":["say cn:\"一\" cn:\"二\""]}`:         "two texts for cn",
		`{"key":"r","on":"arrive","do":["say en:\"Hi\" cn:\"{membre}\""]}`: "Did you mean {member}",
		`{"key":"r","on":"chat hello cn:\"\"","do":["say Hi"]}`:            "is empty",
		`{"key":"r","on":"command ring cn:停止","do":["say Hi"]}`:            "Choose another word",
	} {
		if got := s.apply(rules); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", rules, got, want)
		}
	}
}
