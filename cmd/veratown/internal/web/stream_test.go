package web

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/testkit/logtest"
)

func exits(n int, room string) []logtest.Entry {
	return slices.Repeat([]logtest.Entry{{Stream: events.RoomStream(room), Data: coreevent.RoomExited{}}}, n)
}

// takes reads a stream until it has had the events at these positions, and no others.
func (s *site) takes(r reply, positions ...int) {
	s.Helper()
	for id := ""; len(positions) > 0; {
		line, err := r.ReadString('\n')
		s.must(err)
		want := fmt.Sprintln(positions[0])
		if strings.HasPrefix(line, "id: ") {
			id = line
		} else if strings.HasPrefix(line, "data: ") {
			positions = positions[1:]
			if id != "id: "+want || line != "data: "+want {
				s.Fatalf("got %q and %q, want %s", id, line, want)
			}
		}
	}
}

func TestAStreamResumesAndFilters(t *testing.T) {
	onSite(t, func(s *site) {
		s.commit(exits(3, "plaza")...)
		live := s.open("auditor", "GET /api/v1/stream", "")
		resumed := s.open("auditor", "GET /api/v1/stream?after=0", "", "Last-Event-ID: 2")
		mill := s.open("auditor", "GET /api/v1/stream?after=0&room=Mill&type=room.*", "")
		s.commit(slices.Concat(exits(1, "mill"), exits(1, "plaza"), []logtest.Entry{{Stream: "command/mill", Data: coreevent.CommandRefused{}}})...)
		s.takes(live, 4, 5, 6)
		s.takes(resumed, 3, 4, 5, 6)
		s.takes(mill, 4)
		stopped := make(chan struct{})
		time.AfterFunc(11*time.Second, func() { s.stop(); close(stopped) })
		if rest := s.expect(mill, 200, ": heartbeat\nid: 6\n"); strings.Contains(rest, "data:") {
			s.Errorf("the filter let through %q", rest)
		}
		<-stopped
		s.start()
		s.takes(s.open("auditor", "GET /api/v1/stream?after=4", ""), 5, 6)
	})
}

func TestAStalledConsumerHoldsUpNobody(t *testing.T) {
	onSite(t, func(s *site) {
		stalled, brisk := s.open("auditor", "GET /api/v1/stream", ""), s.open("auditor", "GET /api/v1/stream", "")
		for next := 1; next < 4600; {
			var positions []int
			for range s.commit(exits(200, "plaza")...) {
				positions, next = append(positions, next), next+1
			}
			s.takes(brisk, positions...)
		}
		s.expect(stalled, 200, "data: 1\n", "event: stream.resync_required\n", `"reason":"too_slow"`)
		s.expect(s.open("auditor", "GET /api/v1/stream?after=1", ""), 200, `"reason":"too_far_behind"`)
		s.expect(s.open("auditor", "GET /api/v1/stream?after=4601", ""), 200, `"reason":"ahead"`)

		// brisk now stalls too, and can't hold up the stop.
		s.commit(exits(200, "plaza")...)
		began := time.Now()
		s.stop()
		if time.Since(began) > time.Second {
			s.Errorf("the stop took %v", time.Since(began))
		}
	})
}

func TestAStreamCannotResumeInWhatWasPruned(t *testing.T) {
	onSite(t, func(s *site) {
		last := s.commit(exits(2, "plaza")...)[1]
		s.commit(exits(1, "plaza")...)
		s.stop()
		s.must(s.log.Prune(s.Context(), events.Base{Head: events.Head{Position: last.Position, Hash: last.Hash}, Time: last.Time}))
		s.start()
		s.expect(s.open("auditor", "GET /api/v1/stream?after=1", ""), 200, `"reason":"pruned"`, `"oldest":3`)
		s.takes(s.open("auditor", "GET /api/v1/stream?after=2", ""), 3)
	})
}

func TestAStreamOutlivesTheTimeOutsButNotItsToken(t *testing.T) {
	onSite(t, func(s *site) {
		stream := s.open("auditor", "GET /api/v1/stream", "")
		go func() {
			<-time.After(2 * writeTime)
			s.writer.Append(s.T, s.log, exits(1, "plaza")...)
			s.commits <- struct{}{}
		}()
		s.takes(stream, 1)
		s.must(s.tokens.Revoke("Auditor"))
		began := time.Now()
		s.expect(stream, 200)
		if time.Since(began) > recheckTime {
			s.Errorf("the stream went on for %v", time.Since(began))
		}
	})
}
