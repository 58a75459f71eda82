package owed

import (
	"encoding/json"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

func alice(n bc.MemberNumber) string { return "Alice " + n.String() }

func TestOnlyTheMembersOfAMessageGetNames(t *testing.T) {
	text := feature.Textf("%s → %s: %s, number %d. %s", bc.MemberNumber(12), "gate #12 @12 100%s", []bc.MemberNumber{3, 45}, bc.MemberNumber(12), feature.Caller{Member: 6})
	data, err := json.Marshal(Message{Text: text.String(), Words: text})
	if err != nil {
		t.Fatal(err)
	}
	var stored Message
	if err := json.Unmarshal(data, &stored); err != nil {
		t.Fatal(err)
	}
	const want = "Alice #12 → gate #12 @12 100%s: Alice #3, Alice #45, number 12. Alice #6"
	if got := stored.words().For(feature.Reader{Name: alice}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMessageWithoutSoundMentionsIsDeliveredAsItIs(t *testing.T) {
	for _, mentions := range []string{``, `,"mentions":[-1]`, `,"mentions":[1,99]`} {
		var book Book
		if err := json.Unmarshal([]byte(`{"last":1,"messages":[{"number":1,"members":[2],"text":"It was #2."`+mentions+`}]}`), &book); err != nil {
			t.Fatal(err)
		}
		if got := book.Messages[0].words().For(feature.Reader{Name: alice}); got != "It was #2." {
			t.Errorf("with %s: %q", mentions, got)
		}
	}
}

func TestAnOlderMessageGetsNamesAtItsMentions(t *testing.T) {
	old := Message{Text: "#12 said #12.", Mentions: []int{0}}
	if got := old.words().For(feature.Reader{Name: alice}); got != "Alice #12 said #12." {
		t.Errorf("got %q", got)
	}
}
