package console_test

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

var pages = []string{"map", "build", "games", "members", "journal", "balances", "health"}

// A lively room has something on every page. The pictures in the docs are of it.
type lively struct{ *fullRoom }

func TestATourOfALivelyRoom(t *testing.T) {
	shareBrowser(t)
	r := lively{startFullRoom(t, "Alice", "Bruno", "Chen", "Dara", "Emil", "Farah")}
	b := openConsole(t, r.URL(), r.admin)

	b.step("furnishes it", r.furnish)
	b.step("saves a patrol", r.savePatrol)
	b.step("reads how a rule's steps have changed", r.changeSteps)
	b.step("reloads without asking twice", r.reload)
	b.step("duplicates a rule on a phone", r.duplicateOnPhone)
	b.step("finds a member who has left", r.findTheAbsent)
	b.step("goes through the pages by keyboard", r.tourByKeyboard)
	b.step("poses for pictures", r.pose)
	b.step("changes nothing with a read-only token", r.tourReadOnly)
}

func (r lively) furnish(b tab) {
	for _, line := range []string{
		`location add hall rect:1,1,5,5 name:"Town Hall"`, `location add library rect:21,1,25,5 name:Library`,
		`location add baths rect:1,10,5,11 name:"Bath House"`, `location add store rect:21,10,25,11 name:Store`,
		`location add market rect:15,6,19,7 name:Market`, "door add storeroom xy:23,9", "door code storeroom staff 4821", "travel add spa key:baths",
		`rule add welcome on:"enter library" do:"tell {member} Welcome to the library, {member}." do:"credits grant {member} 2"`,
		`rule add key-shop on:"command buy" if:in:market do:"credits charge {member} 5" do:"key give {member} gold" do:"say {member} buys the gold key." else:"tell {member} Keys cost 5 credits, at the market."`,
		"credits grant @3 120", "credits grant @4 45", "credits grant @5 80",
		"map teleport @4 to xy:3,3", "map teleport @5 to xy:18,7", "map teleport @6 to xy:22,4", "map teleport @7 to xy:16,10",
	} {
		r.give(b, line, nil)
	}
	for member, answer := range map[int]string{5: "buys the gold key", 4: "Keys cost"} {
		must(b.TB, r.guests[member].Type("!buy").Wait(b.Context()))
		hear(b, r.guests[member], answer)
	}
}

func (r lively) savePatrol(b tab) {
	b.beginNew("patrols", "rounds")
	b.photograph("patrol-new")
	b.fill(editorRow("helper")+" input", "guard")
	b.click(editorRow("waypoints") + " .pick")
	b.sees("#pick", "")
	for _, tile := range [][2]int{{9, 2}, {17, 2}, {17, 5}, {9, 5}} {
		b.clickTile(tile[0], tile[1])
	}
	b.click("#pick-done")
	b.saveAs("Saved patrol rounds")
	r.shows(b, "patrol show rounds", "guard", "9,2", "17,2", "17,5", "9,5")
	b.sees("#legend", "Patrols1")
	const corners = `document.querySelector(".round.layer-patrols polyline").points.length === %d`
	b.until(corners, 5) // the loop is closed
	b.chooseOption(editorRow("repeat")+" select", "one")

	// While the history is on its way, its old entry offers no undo.
	b.sees("#build-history .undo", "")
	eval[bool](b, `{
		const real = fetch, { promise, resolve } = Promise.withResolvers();
		window.fetch = (url, init) => (/\/history/.test(url) ? promise.then(() => real(url, init)) : real(url, init));
		window.letHistoryThrough = () => (window.fetch = real, resolve(), true);
		true
	}`)
	b.saveAs("Saved patrol rounds")
	b.until(corners, 4)
	b.seesNo("#build-history .undo")
	eval[bool](b, "letHistoryThrough()")
	b.click("#build-history .undo")
	b.until(corners, 5)
}

func (r lively) changeSteps(b tab) {
	save := func(steps ...string) {
		r.give(b, "world save", map[string]any{"kind": "rules", "definition": map[string]any{"key": "chime", "on": "every 1h", "do": steps}})
	}
	save("say a -> b", "say two", "say three")
	save("say three", "say a -> b", "say four")
	b.buildAt("square/rules/chime")
	for _, words := range []string{"removed “say two”", "added “say four”", "the order is now “say three”, “say a -> b”, “say four”"} {
		b.sees("#build-history li:first-child", words)
	}
	b.sees("#beside", "Last misses")
	b.until(`document.querySelector("#beside button").getBoundingClientRect().bottom < innerHeight`)
	b.onPhone()
	b.sees("#editor .rule-runs", "Last misses")
	b.onDesk()
	b.expectRefusals() // the page may be reading the rule's runs as it goes
	r.give(b, "rule remove chime", nil)
	b.seesNo("#beside")
}

func (lively) reload(b tab) {
	b.do(chromedp.Reload())
	b.sees("#link", "Live")
	b.sees("#legend", "Patrols1")
	const asked = `performance.getEntriesByType("resource").filter(e => e.transferSize > 0 && %s.test(e.name)).length`
	if files, lists := eval[int](b, asked, `/\.(js|css)$/`), eval[int](b, asked, `/definitions$/`); files != 0 || lists != 1 {
		b.Errorf("a reload asked for %d files, and %d times for the definitions", files, lists)
	}
}

func (r lively) duplicateOnPhone(b tab) {
	b.onPhone()
	b.buildAt("square/rules/welcome")
	b.click(`#editor a[href*="copy="]`)
	b.sees("#editor h2", "New rule")
	b.fill(editorRow("key")+" input", "hall-welcome")
	b.click(rulePart("on") + " summary")
	b.click(rulePart("on") + " .pick")
	b.sees("#pick", "")
	r.inView(b, "#viewport")
	b.photograph("phone-picking")
	b.clickTile(2, 2)
	b.sees(rulePart("on")+" summary", "enters hall")
	r.inView(b, rulePart("on")+" .pick")
	b.saveAs("Saved rule hall-welcome")
	r.shows(b, "rule show hall-welcome", "enter hall", "credits grant {member} 2")
	r.shows(b, "rule show welcome", "enter library")
	b.expectRefusals() // the page may be reading the rule's runs as it goes
	b.click("#editor .remove")
	b.click("#removal .danger")
	b.sees("#build-notice", "Removed rule hall-welcome")
	b.onDesk()
}

func (r lively) findTheAbsent(b tab) {
	must(b.TB, r.guests[8].Leave().Wait(b.Context()))
	b.click("#to-map")
	b.seesNo(`#members [data-key="8"]`)
	b.do(chromedp.Reload()) // so that the page has never seen her
	b.beginNew("groups", "staff")
	b.click(editorRow("members") + " .add")
	b.fill(editorRow("members")+" input", "farah")
	b.until(`document.querySelector('%s option[value*="#8"]')`, editorRow("members"))
	b.saveAs("Saved group staff")
	r.shows(b, "group show staff", "8")
}

func (lively) tourByKeyboard(b tab) {
	b.focus("#room")
	for _, page := range pages {
		b.press(kb.Tab)
		b.until(`document.activeElement.id === "to-%s"`, page)
		b.press(kb.Enter)
		b.sees("#page-"+page, "")
	}
	b.do(chromedp.KeyEvent("k", chromedp.KeyModifiers(kb.ModifierCtrl)))
	b.until(`document.activeElement.id === "bar-line" && document.activeElement.value === ""`)
	b.press(kb.Escape)
}

// views are the addresses of the room's views, each with a text that it shows once it is ready.
var views = [][2]string{
	{"map/square", "Members ("}, {"build/square", "Patrols"}, {"build/square/rules", "buys the gold key"},
	{"build/square/rules/key-shop", "History"}, {"build/square/doors/storeroom", "staff"}, {"build/square/patrols/rounds", "History"},
	{"games/square", "The race"}, {"members/square/5", "80"}, {"journal/square", "rounds"}, {"balances/square", "120"}, {"health/square", "All is well"},
}

// visit goes through the views.
func (lively) visit(b tab, look func(name string)) {
	for _, view := range views {
		eval[string](b, "location.hash = %q", view[0])
		page, _, _ := strings.Cut(view[0], "/")
		b.sees("#page-"+page, view[1])
		look(strings.ReplaceAll(strings.Replace(view[0], "/square", "", 1), "/", "-"))
	}
}

func (r lively) pose(b tab) {
	if os.Getenv("VERATOWN_TEST_SCREENSHOTS") == "" {
		b.Skip("no pictures are asked for")
	}
	b.click("header h1") // which takes the pointer and the focus off the controls
	r.visit(b, func(name string) {
		if name == "build-rules-key-shop" {
			b.sees(".misses", "does not hold")
		}
		b.photograph("tour-" + name)
	})
	b.click("#to-map")
	r.pick(b, 3)
	b.clickTile(22, 8)
	b.sees(".way.preview", "")
	b.photograph("console")
	b.onPhone()
	r.visit(b, func(name string) { b.photograph("tour-phone-" + name) })
}

func (r lively) tourReadOnly(b tab) {
	b.onPhone()
	eval[string](b, `location.hash = "#token=%s"`, r.auditor)
	b.sees("#who", "read-only")
	r.visit(b, func(string) {
		b.seesNo("main :is(.writes, .primary, .danger)")
		b.until(`!document.body.textContent.includes("4821") && document.documentElement.scrollWidth <= 390`)
	})
}
