package actortest

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// Expect has a member give a command, waits a second, and is then like [Town.Hears].
// What they were told before the command does not count.
func (tn *Town) Expect(from bc.MemberNumber, line string, want ...string) string {
	tn.t.Helper()
	tn.Replies(from)
	tn.Command(from, line)
	tn.Wait(time.Second)
	return tn.hears(from, line+": ", want)
}

// Hears returns a member's new [Town.Replies] as lines, and fails the test unless they contain each of want.
func (tn *Town) Hears(n bc.MemberNumber, want ...string) string {
	tn.t.Helper()
	return tn.hears(n, "", want)
}

func (tn *Town) hears(n bc.MemberNumber, after string, want []string) string {
	tn.t.Helper()
	got := strings.Join(tn.Replies(n), "\n")
	for _, text := range want {
		if !strings.Contains(got, text) {
			tn.t.Errorf("%s%s heard %q, want %q", after, n, got, text)
		}
	}
	return got
}
