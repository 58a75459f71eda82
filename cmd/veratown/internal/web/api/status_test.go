package api

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
)

type unreadableLog struct {
	events.Reader
	down *bool
}

func (l unreadableLog) Head(ctx context.Context) (events.Head, error) {
	if *l.down {
		return events.Head{}, errors.New("no database")
	}
	return l.Reader.Head(ctx)
}

func TestStatusNamesALogThatIsGone(t *testing.T) {
	log, down := memlog.New(), false
	tn := actortest.New(t, actortest.Options{Log: log})
	tn.Join(1, 0, 0)
	c := newClient(t, Config{Town: tn.Actors(), Log: unreadableLog{log, &down}})
	c.get(prefix+"/status").want("problems", "[]")

	down = true
	tn.LogDown(true)
	tn.Command(1, "status")
	tn.Wait(3 * time.Second)
	c.get(prefix+"/status").want("problems.#.subject", `["log"]`, "log.first", "1")

	down = false
	tn.LogDown(false)
	tn.Wait(3 * time.Second)
	c.get(prefix+"/status").want("problems", "[]")
}
