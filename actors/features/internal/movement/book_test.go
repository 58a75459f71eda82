package movement

import (
	"strconv"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/errand"
)

func TestFullBookForgetsTheOldestThatIsOver(t *testing.T) {
	var b book
	b.Evolve(Submitted{Command: "open"})
	for i := range errand.MaxCommands + 1 {
		b.Evolve(Submitted{Command: strconv.Itoa(i)})
		b.Evolve(Progressed{Command: strconv.Itoa(i), State: errand.Finished})
	}
	if len(b.Commands) != errand.MaxCommands+1 || b.byID("open") == nil || b.byID("0") != nil || b.byID("1") == nil {
		t.Errorf("it holds %d, beginning with %s and %s", len(b.Commands), b.Commands[0].Command, b.Commands[1].Command)
	}
}

func TestFullBookRefusesANewKeyAndForgetsNone(t *testing.T) {
	var b book
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range errand.MaxKeys {
		id := strconv.Itoa(i)
		b.Evolve(Submitted{Command: id, Key: id, At: now})
		b.Evolve(Progressed{Command: id, State: errand.Finished})
	}
	last := now.Add(errand.KeyLifetime - time.Second)
	if first, err := b.byKey("0", last); first == nil || err != nil {
		t.Errorf("the oldest key gives %v and %v", first, err)
	}
	if _, err := b.byKey("new", last); err == nil || command.Rejection(err).Reason != errand.TooManyKeys {
		t.Errorf("a new key gives %v", err)
	}
	if _, err := b.byKey("new", now.Add(errand.KeyLifetime)); err != nil {
		t.Errorf("once the others have expired, a new key gives %v", err)
	}
}

func TestKeysFollowAClockThatIsSetBack(t *testing.T) {
	var b book
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	b.Evolve(Submitted{Command: "early", Key: "k", At: now.AddDate(1, 0, 0)})
	b.Evolve(Progressed{Command: "early", State: errand.Finished})
	b.Evolve(Submitted{Command: "next", At: now})
	if first, _ := b.byKey("k", now.Add(time.Hour)); first == nil {
		t.Error("the key is forgotten")
	}
	if b.Evolve(Submitted{Command: "last", At: now.Add(errand.KeyLifetime)}); b.byID("early") != nil {
		t.Error("the key is kept for a year")
	}
}
