package feature_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// An audience is a room with the bot 100, its helper 101, and members who are numbered from 1.
type audience struct {
	feature.Context
	room *bc.Room
	// languages has the room's first, and then each member's.
	languages []string
	queued    int64
	sent      []string
	ends      []func(feature.Outcome)
}

func newAudience(languages string, queued int64) *audience {
	a := &audience{room: &bc.Room{Self: 100}, languages: strings.Fields(languages), queued: queued}
	for n := range len(a.languages) - 1 {
		a.room.Members = append(a.room.Members, &bc.Member{Number: bc.MemberNumber(n + 1)})
	}
	a.room.Members = append(a.room.Members, &bc.Member{Number: 100}, &bc.Member{Number: 101})
	return a
}

func (a *audience) Room() *bc.Room                    { return a.room }
func (a *audience) Ours(n bc.MemberNumber) bool       { return n >= 100 }
func (a *audience) Cause() feature.Cause              { return feature.Cause{} }
func (a *audience) Status() feature.Status            { return feature.Status{Queued: a.queued} }
func (a *audience) Language(n bc.MemberNumber) string { return a.languages[n] }

func (a *audience) RenderFor(n bc.MemberNumber, text feature.Text) string {
	return text.For(feature.Reader{Language: a.languages[n], RoomLanguage: a.languages[0]})
}

// Do notes the target, which for the room is 0, and the start of the text.
func (a *audience) Do(action feature.Action, then func(feature.Outcome)) func() {
	request, _ := action.Prepare(cmp.Or(a.room, &bc.Room{}))
	chat := request.(bc.ChatRoomChat)
	a.sent, a.ends = append(a.sent, fmt.Sprintf("%d:%.2s", chat.Target, strings.TrimPrefix(chat.Content, "("))), append(a.ends, then)
	return func() {}
}

func (a *audience) say(to bc.MemberNumber, texts feature.Variants, then func(feature.Outcome)) error {
	return feature.Say(a, feature.Message{Type: bc.Chat, To: to, Words: feature.Textf("%s", texts)}, then)
}

var hello = feature.Variants{"en": "Hi", "cn": "你好"}

func TestAMessageReachesEachInTheirLanguageAsFarAsTheQueueHasRoom(t *testing.T) {
	long := feature.Variants{"en": "Hi", "cn": strings.Repeat("你好", 1200)}
	for _, c := range []struct {
		name, languages string
		queued          int64
		texts           feature.Variants
		want            string
	}{
		{"nobody is here", "cn", 0, hello, "0:你好"},
		{"all read the room's", "en en en", 0, hello, "0:Hi"},
		{"all read another", "en cn cn", 99, hello, "0:你好"},
		{"a language has no text", "cn cn de", 0, hello, "0:你好"},
		{"a copy for each", "en en cn en", 11, hello, "1:Hi 2:你好 3:Hi"},
		{"copies only for the others", "en en cn en", 12, hello, "0:Hi 2:你好"},
		{"no room for a copy", "en en cn en", 13, hello, "0:Hi"},
		{"a long copy counts by its packets", "en en cn", 12, long, "0:Hi"},
	} {
		a := newAudience(c.languages, c.queued)
		if err := a.say(feature.Everyone, c.texts, nil); err != nil || strings.Join(a.sent, " ") != c.want {
			t.Errorf("%s: sent %q, want %s: %v", c.name, a.sent, c.want, err)
		}
	}
}

func TestAMessageForOneIsInTheirLanguageHoweverLongTheQueue(t *testing.T) {
	a := newAudience("en en cn", 99)
	if err := a.say(2, hello, nil); err != nil || !slices.Equal(a.sent, []string{"2:你好"}) {
		t.Errorf("sent %q: %v", a.sent, err)
	}
}

func TestCopiesHaveOneOutcomeWhichIgnoresAReaderWhoHasLeft(t *testing.T) {
	for _, c := range []struct {
		reasons []string
		want    string
	}{
		{[]string{"", ""}, ""},
		{[]string{feature.TargetLeft, ""}, ""},
		{[]string{"", feature.TargetLeft}, ""},
		{[]string{feature.TargetLeft, feature.TargetLeft}, ""},
		{[]string{feature.Expired, ""}, feature.Expired},
		{[]string{feature.TargetLeft, feature.QueueFull}, feature.QueueFull},
	} {
		a := newAudience("en en cn", 0)
		var got []string
		if err := a.say(feature.Everyone, hello, func(o feature.Outcome) { got = append(got, o.Reason) }); err != nil {
			t.Fatal(err)
		}
		for i, reason := range c.reasons {
			if got != nil {
				t.Errorf("%q: the message ended before its last copy", c.reasons)
			}
			a.ends[i](feature.Outcome{Reason: reason})
		}
		if !slices.Equal(got, []string{c.want}) {
			t.Errorf("%q: the outcomes are %q, want %q", c.reasons, got, c.want)
		}
	}
}

func TestAMessageIsRefusedOnlyIfNoReaderHasAText(t *testing.T) {
	a := newAudience("en en cn", 0)
	if err := a.say(feature.Everyone, feature.Variants{"en": " ", "cn": "  "}, nil); err == nil || a.sent != nil {
		t.Errorf("blank texts: sent %q: %v", a.sent, err)
	}
	if err := a.say(feature.Everyone, feature.Variants{"en": " ", "cn": "你好"}, nil); err != nil || !slices.Equal(a.sent, []string{"2:你好"}) {
		t.Errorf("one blank text: sent %q: %v", a.sent, err)
	}
}
