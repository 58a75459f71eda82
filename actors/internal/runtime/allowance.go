package runtime

import (
	"maps"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A guest's commands may add AllowanceBurst bytes to the log, and earn AllowancePerDay
// back. The two leave room under 50 MB a day for the commands that are under way when
// the allowance runs out.
const (
	AllowanceBurst  = 24_000_000
	AllowancePerDay = 18_000_000

	byteTime  = 24 * time.Hour / AllowancePerDay
	burstTime = AllowanceBurst * byteTime
	// rowBytes is what SQLite takes for an event besides its texts: numbers, the hash, and
	// the unused end of a page.
	rowBytes = 80
	// maxPayers is how many commands are remembered at least, counting from their last event.
	maxPayers = 10_000
)

// Allowances counts what each guest's commands add to the log, in all of a town's rooms.
// A command is followed by its correlation, so that whatever it sets off counts too, in
// any actor and however late. The zero value is ready, and safe for concurrent use.
type Allowances struct {
	mu       sync.Mutex
	spenders map[bc.MemberNumber]spender
	// payers has the guest for each correlation. When it is full, it becomes older.
	payers, older map[string]bc.MemberNumber
}

type spender struct {
	rested  time.Time // when the whole burst is theirs again
	charged time.Time // of their latest event
	told    bool
}

// Bill has guest n pay for the events that f records, and for all that they lead to.
func (s *Scope) Bill(n bc.MemberNumber, f func()) {
	before := len(s.run.out.Events)
	f()
	a := &s.Env.Allowances
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range s.run.out.Events[min(before, len(s.run.out.Events)):] {
		if e.Correlation == e.ID {
			a.remember(e.ID, n)
		}
	}
}

func (a *Allowances) remember(correlation string, n bc.MemberNumber) {
	if a.payers == nil || len(a.payers) >= maxPayers {
		a.payers, a.older = map[string]bc.MemberNumber{}, a.payers
	}
	a.payers[correlation] = n
}

// Charge counts events on their way to the log.
func (a *Allowances) Charge(all []events.Event) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range all {
		n, billed := a.payers[e.Correlation]
		if !billed {
			if n, billed = a.older[e.Correlation]; !billed {
				continue
			}
			a.remember(e.Correlation, n)
		}
		s, known := a.spenders[n]
		if !known {
			maps.DeleteFunc(a.spenders, func(_ bc.MemberNumber, s spender) bool { return s.rested.Before(e.Time) })
		}
		if s.rested.Before(e.Time) {
			s.rested = e.Time
		}
		if s.charged.Before(e.Time) {
			s.charged = e.Time
		}
		s.rested = s.rested.Add(time.Duration(storedBytes(e)) * byteTime)
		if a.spenders == nil {
			a.spenders = map[bc.MemberNumber]spender{}
		}
		a.spenders[n] = s
	}
}

// storedBytes is at least what e takes in SQLite, where a large row can leave half a page empty.
func storedBytes(e events.Event) int {
	texts := len(e.Stream) + len(e.Type) + len(e.ID) + len(e.Correlation) + len(e.Causation) + len(e.By)
	return rowBytes + texts + len(e.Data) + min(len(e.Data)/2, 2048)
}

// Spent reports whether guest n has used up their allowance. It reports news only once,
// until they have earned half of it back.
func (a *Allowances) Spent(n bc.MemberNumber, now time.Time) (spent, news bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s, known := a.spenders[n]
	if !known {
		return false, false
	}
	if back := s.charged.Sub(now); back > time.Minute { // a clock that is set back costs them nothing
		s.rested, s.charged = s.rested.Add(-back), now
	}
	used := s.rested.Sub(now)
	spent = used >= burstTime
	news = spent && !s.told
	s.told = spent || s.told && used > burstTime/2
	a.spenders[n] = s
	return spent, news
}
