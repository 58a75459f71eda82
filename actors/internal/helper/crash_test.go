package helper_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/testkit/crashtest"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

func TestACrashAtEveryCommit(t *testing.T) {
	for _, kind := range []string{"go", "say", "wear", "room"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			stride := testsize.Pick(7, 1)
			for n, crashed := testsize.Pick(4, 1), true; crashed && !t.Failed(); n += stride {
				for _, lost := range testsize.Pick([]bool{true}, []bool{true, false}) {
					t.Run(fmt.Sprintf("commit %d, lost %t", n, lost), func(t *testing.T) {
						log := memlog.New()
						crashed = crashInTask(newScene(t, "", actortest.Options{Log: log}), kind, n, lost)
						crashtest.Verify(t, log)
					})
				}
			}
		})
	}
}

func crashInTask(s *scene, kind string, n int, lost bool) (crashed bool) {
	at, _ := s.Tile("guard")
	task := map[string]string{"go": fmt.Sprintf("xy:%d,%d", at.X, max(at.Y-1, 1-at.Y)), "say": "only once", "wear": "cap", "room": "garden"}[kind]
	if kind == "wear" {
		s.saveHat()
	}
	if lost {
		s.CrashBefore(n)
	} else {
		s.CrashAfter(n)
	}
	s.Do(s.Admin.Type("!helper task guard " + kind + " " + task))
	s.Until(4*time.Second, func() bool { return !s.Running() })
	s.CrashAfter(0)

	tn := s.Town.Town
	queued, begun, ended := len(actortest.Recorded[helper.TaskQueued](tn)), len(actortest.Recorded[helper.TaskStarted](tn)), len(s.ended())
	if crashed = !s.Running(); crashed {
		s.Start()
		s.Ready()
		s.Wait(4 * time.Second)
	}
	ends, starts, reports := s.ended(), actortest.Recorded[helper.TaskStarted](tn), actortest.Recorded[helper.TaskReported](tn)
	if len(ends) != queued || len(starts) != queued || len(reports) != queued || s.heard("only once") > queued {
		s.T.Fatalf("%d queued, and then %v, %v, %v", queued, starts, ends, reports)
	}
	if queued == 1 && (ends[0].Result == helper.Interrupted) != (begun > ended) {
		s.T.Errorf("with %d begun and %d ended at the crash, it ended %+v", begun, ended, ends[0])
	} else if queued == 1 && begun == ended && !carried(ends[0]) {
		s.T.Errorf("it ended %+v", ends[0])
	}
	if queued == 1 && kind == "room" && carried(ends[0]) && s.Where("guard") != "garden" {
		s.T.Errorf("the helper is back in %s", s.Where("guard"))
	}
	return crashed
}

func carried(e helper.TaskEnded) bool {
	return e.Result == helper.Done || e.Result == helper.Unconfirmed
}
