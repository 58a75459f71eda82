package app

import (
	"errors"
	"testing"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

func TestAGuestYieldsToABotThatStartsAfterItsCheck(t *testing.T) {
	log, w := memlog.New(), new(logtest.Writer)
	guest, err := whileIdle(t.Context(), &config.Config{Data: t.TempDir()}, log)
	if err != nil {
		t.Fatal(err)
	}
	w.Append(t, log, logtest.Entry{Data: coreevent.TownClaimed{Owner: "bot"}})
	if err := guest.Append(t.Context(), w.Commit(t, logtest.Entry{Data: coreevent.TownClaimed{Owner: "guest"}})); !errors.Is(err, ErrElsewhere) {
		t.Errorf("the guest's claim: %v", err)
	}
}
