package console_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// BenchmarkBusyRoom opens each page in a room with 500 locations, 500 rules and 19 members who walk.
// It reports the time from a fresh load until the page's content is drawn, as the median of three,
// and then the page's longest task in three seconds. A browser reports no task under 50 ms.
func BenchmarkBusyRoom(b *testing.B) {
	findBrowser(b)
	room := startBot(b, config.Config{Rooms: []config.Room{
		{Key: "square", Name: "Square", Account: "Veratown", Settings: config.Settings{Limit: new(20), Map: squareMap(b)}},
	}})
	room.addPlots(b, 500)
	for i := range 19 {
		walker := room.admit(b, fmt.Sprint("Walker", i), i+3, 8)
		room.give(b, fmt.Sprintf("credits grant @%d 10", walker.Number()), nil)
		walker.Behave(bcsim.Behaviour{Wander: 500 * time.Millisecond})
	}
	page := openConsole(b, room.URL(), room.admin)

	for _, view := range []struct{ name, address, content string }{
		{"map", "map/square", "#members li:nth-child(20)"},
		{"build", "build/square", ".kind"},
		{"locations", "build/square/locations", ".definitions li"},
		{"rules", "build/square/rules", ".definitions .rule-reading"},
		{"rule", "build/square/rules/plot210", "#editor .rule-reading b"},
		{"games", "games/square", "#games-shipped button"},
		{"member", "members/square/5", "#member-moves li"},
		{"journal", "journal/square", "#journal li"},
		{"balances", "balances/square", "#balances tr"},
		{"health", "health/square", "#verdict"},
	} {
		b.Run(view.name, func(b *testing.B) {
			page := tab{b, page.ctx, page.faults}
			var ready []float64
			for range 3 * b.N {
				page.do(chromedp.Navigate("about:blank"), chromedp.Navigate(room.URL()+"/#"+view.address))
				page.until(`document.querySelector(%q) && (!document.getElementById("stage").checkVisibility() || document.querySelector("#zones .zone"))`, view.content)
				eval[bool](page, `requestAnimationFrame(() => setTimeout(() => window.drawn = performance.now())), true`)
				ready = append(ready, await[float64](page, "window.drawn"))
			}
			eval[bool](page, `{
				const tasks = [0];
				new PerformanceObserver((list) => tasks.push(...list.getEntries().map((e) => e.duration))).observe({type: "longtask"});
				setTimeout(() => window.tasks = tasks, 3000); true }`)
			slices.Sort(ready)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ready[len(ready)/2], "ms-to-ready")
			b.ReportMetric(slices.Max(await[[]float64](page, "window.tasks")), "ms-longest-task")
		})
	}
}
