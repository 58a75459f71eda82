package actors_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
)

// The first gift is taken before the bot knows of the outage, and the second after.
func TestWhatTheBotSaysInAnOutageIsWhatHappens(t *testing.T) {
	for _, giver := range []bc.MemberNumber{1, 2} {
		for name, outage := range map[string]func(*actortest.Town){
			"short":      func(tn *actortest.Town) { tn.Wait(time.Second) },
			"long":       func(tn *actortest.Town) { tn.Wait(5 * time.Minute) },
			"and a drop": func(tn *actortest.Town) { tn.Drop(); tn.Wait(time.Minute) },
		} {
			t.Run(fmt.Sprint(name, " ", giver), func(t *testing.T) {
				tn := actortest.New(t, actortest.Options{})
				for n := range bc.MemberNumber(3) {
					tn.Enter(n + 1)
				}
				tn.Command(giver, "credits daily")
				tn.Replies(giver)
				hears := func(n bc.MemberNumber, want string) {
					t.Helper()
					if got := tn.Replies(n); len(got) != 1 || !strings.Contains(got[0], want) {
						t.Errorf("%s heard %q, want %q", n, got, want)
					}
				}
				tn.LogDown(true)
				tn.Command(giver, "credits give @3 5")
				hears(giver, "don't repeat it")
				tn.Command(giver, "credits give @3 7")
				hears(giver, "not carried out")
				outage(tn)
				tn.Replies(3)
				tn.LogDown(false)
				tn.Wait(time.Minute)
				hears(giver, "You gave 5 credits to Member #3")
				hears(3, "gave you 5 credits")
				if got := ledgerOf(t, tn).Members[3].Available; got != 5 {
					t.Errorf("%d credits were given", got)
				}
			})
		}
	}
}
