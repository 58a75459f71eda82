package actors_test

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/internal/person"
)

// denyInOutage has a member deny outfit changes while the log is down, and then
// ends the process. If they were told that it holds, the next start must log it.
func (s *simulation) denyInOutage() {
	p := s.players["P"]
	s.play("P", "outfit allow")
	s.Wait(time.Second)
	s.setLogDown(true)
	s.Replies(p.Number())
	s.play("P", "outfit deny")
	s.Wait(1500 * time.Millisecond)
	promised := slices.ContainsFunc(s.Replies(p.Number()), func(text string) bool { return strings.Contains(text, "holds even if I restart") })
	if s.oneIn(2) {
		s.Stop()
	} else {
		s.Crash()
	}
	s.restart()
	s.Wait(2 * time.Second)

	// Only a change of consent is logged, so the two kinds of event take turns.
	allowed := countOf(actortest.Recorded[person.Allowed](s.Town.Town), person.Allowed{Member: p.Number()})
	denied := countOf(actortest.Recorded[person.Denied](s.Town.Town), person.Denied{Member: p.Number()})
	if promised && s.Running() && allowed > denied {
		s.judge.broken(6, "%s was told that their deny holds, and the start has not logged it", p.Number())
	}
}

func countOf[T comparable](list []T, want T) (n int) {
	for _, v := range list {
		if v == want {
			n++
		}
	}
	return n
}
