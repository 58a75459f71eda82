package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
)

const (
	goalFlood = 200 * time.Millisecond
	// rest outlasts the limiter's longest window.
	rest = 2 * time.Second
)

// sayStop has p type a command with a short answer. The result waits for that,
// and returns how long it took to show in p's chat.
func (r *rig) sayStop(p *bcsim.Player) (wait func() time.Duration) {
	typed := time.Now()
	p.Type("/bot stop")
	return func() time.Duration {
		line, err := p.Await(r.ctx, "not being moved")
		r.must(err)
		return line.Time.Sub(typed)
	}
}

// BenchmarkCommandFlood times one member's answers while another sends 14
// commands every 1.2 s.
func BenchmarkCommandFlood(b *testing.B) {
	for _, flood := range []string{"status", "help", "give"} {
		b.Run(flood, func(b *testing.B) {
			r := newRowRig(b, 3)
			flooder, other := r.players[1], r.players[2]
			r.admin().Type(fmt.Sprintf("/bot credits grant @%d 100000", flooder.Number()))
			line := flood
			if flood == "give" {
				line = fmt.Sprintf("credits give @%d 1", other.Number())
			}
			time.Sleep(rest)
			rounds := time.NewTicker(1200 * time.Millisecond)
			defer rounds.Stop()
			var answers []time.Duration
			for round := range 8 * b.N {
				for range 14 {
					flooder.Type("/bot " + line)
				}
				time.Sleep(time.Duration(round%8) * 120 * time.Millisecond)
				answers = append(answers, r.sayStop(other)())
				<-rounds.C
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(millis(slices.Max(answers)), "ms-worst")
			b.ReportMetric(millis(goalFlood), "ms-goal")
			b.ReportMetric(float64(r.disconnects()), "disconnects")
		})
	}
}

// measureOrder times /bot in a full room: with the bot last in the room's order, where an
// admin has put it, and then once it has come back from a drop and moved to the front.
func measureOrder(b *testing.B, t *table) {
	r := newRowRig(b, fullRoom)
	bot, last := r.town.Room(roomKey).Self, r.players[len(r.players)-1]
	timeWith := func(first bc.MemberNumber) float64 {
		r.until("the room's order", func() bool {
			view, _ := r.admin().Room()
			return len(view.Members) == fullRoom+1 && view.Members[0] == first
		})
		var answers []time.Duration
		for range 3 {
			time.Sleep(rest)
			answers = append(answers, r.sayStop(r.admin())())
		}
		return millis(median(answers))
	}
	r.admin().Send("ChatRoomAdmin", object{"MemberNumber": 0, "Action": "Swap", "TargetMemberNumber": bot, "DestinationMemberNumber": last.Number()})
	before := timeWith(last.Number())
	r.server.Cut(bot)
	t.judge("Reply to `/bot`, full room", "%.1f ms", timeWith(bot), before, "when last", atMost(0.1))
}
