package friends

import (
	"errors"
	"testing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

func TestListIsBounded(t *testing.T) {
	room := &bc.Room{}
	for n := range bc.MemberNumber(maxFriends) {
		q, err := add(n + 1).Prepare(room)
		if err != nil {
			t.Fatalf("friend %d: %v", n+1, err)
		}
		room = room.Wrote(q)
	}
	if _, err := add(1).Prepare(room); !errors.Is(err, feature.ErrAlreadySatisfied) {
		t.Errorf("a listed friend: %v", err)
	}
	_, err := add(maxFriends + 1).Prepare(room)
	if refusal, ok := errors.AsType[*feature.Refusal](err); !ok || refusal.Reason != listFull {
		t.Errorf("one too many: %v", err)
	}
}
