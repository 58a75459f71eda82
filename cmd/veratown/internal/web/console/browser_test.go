package console_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/veratown-bot/veratown/bc/grid"
)

func TestAnOperatorUsesTheConsole(t *testing.T) {
	shareBrowser(t)
	tn := startTown(t)
	b := openTab(t, tn.proxy.URL)
	b.do(chromedp.EmulateViewport(1360, 860))
	b.prefer("light")

	b.step("signs in", tn.signIn)
	b.step("walks a member by mouse", tn.walkByMouse)
	b.step("walks, cancels and teleports by keyboard", tn.moveByKeyboard)
	b.step("looks at the past", tn.replay)
	b.step("reads health", tn.audit)
	b.step("switches rooms", tn.switchRooms)
	b.step("is cut off", tn.disconnect)
	b.step("uses a phone in the dark", tn.usePhone)
	b.step("may only read", tn.readOnly)
	b.step("names a member who has left", tn.nameTheAbsent)
}

func (tn *town) signIn(b tab) {
	b.expectRefusals()
	b.do(chromedp.Navigate(tn.proxy.URL))
	b.fill("#token", "wrong")
	b.press(kb.Enter)
	b.sees("#token-error", "does not accept")
	b.photograph("sign-in")
	b.fill("#token", " “"+tn.proxy.URL+"/#token="+tn.admin+"” ")
	b.press(kb.Enter)
	b.sees("#link", "Live")
	b.seesAt(mallory, "22,3")
	b.sees("#zones", "Bath House")
	b.sees("#doors", "locked")
}

func (tn *town) walkByMouse(b tab) {
	b.clickTile(13, 8)
	b.sees("#plan", "is at 13,8")
	// The map may be drawn again between a click's press and its release.
	eval[bool](b, `addEventListener("pointerdown", () => {
		for (const shape of document.querySelectorAll("#terrain > *, #zones > *")) shape.replaceWith(shape.cloneNode(true));
	}, { once: true }), true`)
	b.clickTile(3, 4)
	b.sees("#plan", "to 3,4: 16 steps, about")
	b.sees(".way.preview", "")
	b.photograph("light")

	b.clickTile(11, 8)
	b.sees("#plan", "to 11,8: 2 steps")
	b.click("#walk")
	b.sees("#outcome", "Arrived at 11,8 after 2 steps")
	tn.firstWalk = await[string](b, `[...document.querySelectorAll("#events li")].find(e => e.textContent.includes("route.started"))?.dataset.key`)
	b.until(`document.querySelector('.pawn[data-key="%s"]').getAttribute("transform") == "translate(352 256)"`, visitor)
	if at, _ := tn.players["Visitor"].Position(); at != (grid.Point{X: 11, Y: 8}) {
		b.Errorf("the visitor's own client is at %v", at)
	}
}

func (tn *town) moveByKeyboard(b tab) {
	dawdle(tn.players["Baker"])
	b.focus("#zoom-in")
	b.press(kb.Tab, "n")
	b.sees("#tile", "19,8: \u2068Baker")
	b.press(kb.Enter, strings.Repeat(kb.ArrowLeft, 16))
	b.sees("#tile", "3,8: pavement")
	b.press(kb.Enter)
	b.sees("#plan", "to 3,8: ")
	b.press("w")
	b.sees(".way.route", "")
	b.sees("#cancel:enabled", "")
	b.press("c")
	b.sees("#outcome", "cancelled")
	b.seesNo(".way.route")

	b.press(kb.ArrowDown, kb.ArrowDown, kb.Enter)
	b.sees("#tile", "in Bath House")
	b.sees("#plan", "to 3,10: ")
	b.press("t")
	b.seesAt(baker, "3,10")

	b.expectRefusals()
	b.press(kb.ArrowUp, kb.ArrowLeft, kb.Enter)
	b.sees("#tile", "2,9: wall")
	b.sees("#plan", "No walk to 2,9")
	b.sees("#walk:disabled", "")
	b.press(kb.Escape, kb.Escape)
	b.sees("#plan", "Pick a member")
}

func (tn *town) replay(b tab) {
	b.click("#back")
	b.sees("#link", "Viewing the past")
	b.seesNo(".writes")
	b.photograph("past")

	b.focus("#slider")
	b.press(kb.Home)
	b.sees("#no-map", "no map")
	eval[bool](b, `{ const s = document.getElementById("slider"); s.value = %s; s.dispatchEvent(new Event("input")) }`, tn.firstWalk)
	b.sees("#events [aria-current]", "route.started")
	b.seesAt(visitor, "13,8")
	b.seesAt(baker, "19,8")
	b.click("#forward")
	b.sees("#events [aria-current]", "route.changed")
	b.sees(".way.route", "")
	b.click("#play")
	b.seesAt(visitor, "11,8")
	b.sees("#link", "Viewing the past")
	b.click("#jump button")
	b.sees(`#play[aria-pressed="false"]`, "")
	b.seesAt(visitor, "11,8")
	b.sees("#link", "Viewing the past")
	b.click("#now")
	b.seesAt(baker, "3,10")
}

func (tn *town) audit(b tab) {
	b.click("#to-health")
	b.sees("#page-health", "Movementon")
	b.sees("#page-health", "The Yard")
	b.photograph("health")
	b.click("#to-map")
}

func (tn *town) switchRooms(b tab) {
	b.focus("#room")
	b.press(kb.ArrowDown)
	b.sees("#members", "Porter")
	b.sees("#room-name", "The Yard")
	b.photograph("yard")
	tn.rename.Store(true)
	b.press(kb.ArrowUp)
	b.sees("#members", markup)
	b.clickTile(22, 3)
	b.sees("#plan", markup)
	b.sees("#tile", markup)
	b.seesNo("#app main img")

	before := tn.readings.Load()
	must(b.TB, tn.players["Mayor"].Walk(grid.Point{X: 17, Y: 6}).Wait(b.Context()))
	b.seesAt(mayor, "17,6")
	if n := tn.readings.Load() - before; n > 0 {
		b.Errorf("a member's steps made the page read the room %d times", n)
	}
}

func (tn *town) disconnect(b tab) {
	b.expectRefusals()
	cut := func(to grid.Point) {
		tn.down.Store(true)
		tn.proxy.CloseClientConnections()
		b.sees("#link", "Disconnected")
		b.sees("#banner", "how things stood")
		must(b.TB, tn.players["Mayor"].Place(to).Wait(b.Context()))
	}
	cut(grid.Point{X: 16, Y: 6})
	b.photograph("disconnected")
	last := eval[string](b, `document.getElementById("slider").max`)
	tn.down.Store(false)
	b.seesAt(mayor, "16,6")
	if from := *tn.resumed.Load(); from != last {
		b.Errorf("the stream resumed from %s, having stopped at %s", from, last)
	}

	cut(grid.Point{X: 15, Y: 6})
	// The page is stale too briefly to be polled for it.
	eval[bool](b, `{
		const link = document.getElementById("link");
		new MutationObserver(() => { window.wasStale ||= link.textContent == "Stale" }).observe(link, {childList: true});
		true }`)
	tn.misplace.Store(true)
	tn.down.Store(false)
	b.until("window.wasStale")
	b.sees("#link", "Live")
	b.seesAt(mayor, "15,6")
	b.seesNo("#banner")
}

func (tn *town) usePhone(b tab) {
	const background = "getComputedStyle(document.body).backgroundColor"
	light := eval[string](b, background)
	b.prefer("dark")
	b.until("%s != %q", background, light)
	b.clickTile(13, 10)
	b.sees("#plan", "to 13,10: ")
	b.photograph("dark")

	b.do(chromedp.EmulateViewport(375, 740))
	b.click("#zoom-in")
	for _, page := range []string{"journal", "balances", "health", "map"} {
		b.click("#to-" + page)
		b.sees("#page-"+page, "")
		if width := eval[int](b, "document.documentElement.scrollWidth"); width > 375 {
			b.Errorf("the %s is %d pixels wide", page, width)
		}
		b.photograph("phone-" + page)
	}
	b.until(`document.getElementById("jump-time").offsetWidth > 150`)
}

func (tn *town) readOnly(b tab) {
	eval[string](b, "location.hash = %q", "token="+tn.auditor)
	b.sees("#who", "read-only")
	b.until(`!location.href.includes("token")`)
	b.click(`#members [data-key="` + visitor + `"] button`)
	b.focus("#viewport")
	b.press(kb.ArrowRight, kb.Enter)
	b.sees("#plan", "to 12,8: 1 step,")
	b.seesNo("#walk, #teleport, #cancel")
}

func (tn *town) nameTheAbsent(b tab) {
	tn.players["Baker"].Close()
	b.seesNo(`#members [data-key="` + baker + `"]`)
	b.do(chromedp.Reload())
	b.sees("#link", "Live")
	b.click("#to-balances")
	b.sees("#balances", "\u2068Baker\u2069 #"+baker)
}
