package memlog_test

import (
	"testing"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

var _ events.Snapshots = (*memlog.Log)(nil)
var _ events.Pruner = (*memlog.Log)(nil)

func TestSuite(t *testing.T) {
	logtest.Run(t, func(*testing.T) func() (events.Log, error) {
		log := memlog.New()
		return func() (events.Log, error) { return log, nil }
	})
}
