package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// A fullRoom has the bot, its helper, and guests who stand in a row from 6,8. Their numbers begin at 3.
type fullRoom struct {
	*bot
	guests map[int]*bcsim.Player // by member number
}

func startFullRoom(t *testing.T, names ...string) *fullRoom {
	r := &fullRoom{guests: map[int]*bcsim.Player{}, bot: startBot(t, config.Config{
		Rooms:   []config.Room{{Key: "square", Name: "Veratown Square", Account: "Veratown", Settings: config.Settings{Limit: new(20), Map: squareMap(t)}}},
		Helpers: []config.Helper{{Key: "guard", Account: "Guard", Room: "square"}},
	})}
	for i, name := range names {
		r.guests[i+3] = r.admit(t, name, i+6, 8)
	}
	return r
}

// addPlots adds n overlapping locations, each with a rule.
func (b *bot) addPlots(t testing.TB, n int) {
	var locations, rules []map[string]string
	for i := range n {
		key := fmt.Sprint("plot", i)
		locations = append(locations, map[string]string{"key": key, "region": fmt.Sprintf("rect:%d,%d,%d,%d", i%25, i/25, i%25+1, i/25+1)})
		rules = append(rules, map[string]string{"key": key, "location": key, "whisper": "Hello."})
	}
	b.give(t, "world apply", map[string]any{"add": true, "world": map[string]any{"locations": locations, "rules": rules}})
}

func (r *fullRoom) place(b tab, member, x, y int) {
	b.Helper()
	must(b.TB, r.guests[member].Place(grid.Point{X: x, Y: y}).Wait(b.Context()))
	b.seesAt(fmt.Sprint(member), fmt.Sprintf("%d,%d", x, y))
}

func (*fullRoom) pick(b tab, member int) {
	b.Helper()
	b.click(fmt.Sprintf(`#members [data-key="%d"] button`, member))
	b.sees("#order-title", fmt.Sprint("#", member))
}

func (*fullRoom) choose(b tab, selector, value string) {
	b.Helper()
	b.until(`document.querySelector('%s option[value=%q]')`, selector, value)
	eval[bool](b, `{ const s = document.querySelector(%q); s.value = %q; s.dispatchEvent(new Event("change")) }`, selector, value)
}

// inView waits until all of an element is in the window.
func (*fullRoom) inView(b tab, selector string) {
	b.Helper()
	b.until(`(r => r.height > 0 && r.top > -1 && r.bottom < innerHeight + 1)(document.querySelector(%q).getBoundingClientRect())`, selector)
}

func TestAFullRoomIsRunFromTheMap(t *testing.T) {
	shareBrowser(t)
	var names []string
	for n := 3; n <= 17; n++ {
		names = append(names, fmt.Sprint("Guest", n))
	}
	r := startFullRoom(t, names...)
	b := openTab(t, r.URL())
	b.do(chromedp.EmulateViewport(1280, 800))
	b.prefer("light")

	b.step("shows what is built, and opens it", r.showLayers)
	b.step("picks tiles", r.pickTiles)
	b.step("previews follow the room", r.followTheRoom)
	b.step("the address holds the view", r.keepTheView)
	b.step("N passes two on one tile", r.shareATile)
	b.step("gives orders", r.giveOrders)
	b.step("gathers, and stops", r.gather)
	b.step("fits a phone", r.fitAPhone)
	b.step("stays readable with 500 locations", r.crowdTheMap)
}

func (r *fullRoom) showLayers(b tab) {
	b.do(chromedp.Navigate(r.URL() + "/#token=" + r.admin))
	b.sees("#members-title", "Members (17)")
	for _, line := range []string{
		`location add hall rect:1,1,5,5 name:"Town Hall"`, `location add baths rect:3,10,5,11 name:"<b>Baths</b>"`,
		"door add store xy:23,9", "travel add spa key:baths", `rule add hello at:baths whisper:"Hello."`, "patrol add rounds 9,2 17,2 17,5 9,5",
	} {
		r.give(b, line, nil)
	}
	b.sees("#legend", "Locations2Doors1Travel1Patrols1Rules1")
	b.sees("#zones", "<b>Baths</b>")
	b.until(`document.querySelector("#zones .round polyline").getAttribute("points") == "304,80 560,80 560,176 304,176 304,80"`)
	b.photograph("map-layers")

	b.clickTile(4, 10)
	b.sees("#choices", "spa")
	b.photograph("map-choices")
	b.click(`#choices [data-key="rules/hello"] button`)
	b.until(`location.hash == "#build/square/rules/hello"`)
	b.sees("#spotlight .open", "")
	b.sees("#spotlight", "hello")
	b.clickTile(23, 9)
	b.until(`location.hash == "#build/square/doors/store"`)
	b.sees("#spotlight", "store")

	b.click(`#legend [data-key="rules"]`)
	b.click(`#legend [data-key="destinations"]`)
	b.seesNo("#zones .pin")
	b.clickTile(4, 10)
	b.until(`location.hash == "#build/square/locations/baths"`)
	b.click(`#legend [data-key="rules"]`)
	b.click(`#legend [data-key="destinations"]`)
}

func (*fullRoom) pickTiles(b tab) {
	begin := func(call string) {
		eval[bool](b, `document.activeElement.blur(), window.picked = "", import(new URL("map/pick.js", document.scripts[0].src)).then(async m => { picked = JSON.stringify(await m.%s) }), true`, call)
		b.sees("#pick", "Which?")
	}
	gives := func(want string) { b.until("picked == %q", want) }

	begin(`pickTiles({mode: "area", prompt: "Which?", tiles: [[21, 1]]})`)
	b.dragTiles(22, 1, 23, 2)
	b.sees("#pick-count", "5 tiles")
	b.press(kb.Enter)
	b.sees("#pick-count", "4 tiles")
	b.photograph("map-picking")
	eval[bool](b, `window.confirm = (question) => { window.asked = question; return false }, true`)
	b.click("#to-map")
	b.until(`window.asked?.includes("Drop the tiles") && location.hash.startsWith("#build")`)
	b.click("#pick-done")
	gives("[[21,1],[22,1],[23,1],[22,2]]")

	begin(`pickTiles({mode: "path", prompt: "Which?"})`)
	b.clickTile(9, 7)
	b.clickTile(3, 7)
	b.click("#pick-undo")
	b.clickTile(2, 7)
	b.click("#pick-done")
	gives("[[9,7],[2,7]]")

	begin(`pickTiles({mode: "tile", prompt: "Which?"})`)
	b.press(kb.ArrowDown, kb.Enter)
	gives("[[2,8]]")

	begin(`pickDefinition({section: "locations", prompt: "Which?"})`)
	b.clickTile(4, 10)
	gives(`"baths"`)

	begin(`pickTiles({mode: "tile", prompt: "Which?"})`)
	b.click("#to-map")
	gives("null")
}

func (r *fullRoom) followTheRoom(b tab) {
	b.expectRefusals()
	r.place(b, 4, 3, 9) // in the only door of the baths
	r.pick(b, 3)
	b.clickTile(4, 10)
	b.sees("#plan", "No walk to 4,10")
	r.place(b, 4, 7, 7)
	b.sees("#plan", "to 4,10: 6 steps")
	b.sees("#walk:enabled", "")

	b.clickTile(5, 9)
	b.sees("#warning", "so their client may step aside")
	b.photograph("map-warning")

	b.clickTile(5, 8)
	b.sees("#plan", "to 5,8: 1 step")
	b.sees("#warning:empty", "")
	b.click("#walk")
	b.sees("#outcome", "Arrived at 5,8")
	r.place(b, 3, 6, 8)
	if old := eval[string](b, `document.getElementById("outcome").textContent`); old != "" {
		b.Errorf("the member has moved on, and the page still says %q", old)
	}
}

func (r *fullRoom) keepTheView(b tab) {
	b.until(`location.hash == "#map/square?member=3"`)
	b.click("#back")
	b.until(`location.hash.includes("at=")`)
	moment := eval[string](b, `document.getElementById("moment").textContent`)
	b.do(chromedp.Reload())
	b.sees("#moment", moment)
	b.sees("#order-title", "Guest3")
	eval[bool](b, "history.back(), true")
	b.seesNo("#moment")
	b.sees(`#member-page[href$="#members/square/3"]`, "")

	eval[string](b, `location.hash = "#map/square?at=1"`)
	b.sees(`#members:empty[data-empty^="Unknown"]`, "")
	b.until(`document.getElementById("members-title").textContent == "Members"`)
	b.click("#now")
	b.until(`location.hash == "#map/square"`)
}

func (r *fullRoom) shareATile(b tab) {
	for _, n := range []int{5, 6} {
		r.guests[n].Behave(bcsim.Behaviour{Immobile: true}) // or one would step aside
	}
	r.place(b, 6, 8, 8)
	b.clickTile(8, 8)
	b.sees("#order-title", "Guest5")
	b.press("n")
	b.sees("#tile", "8,8: \u2068Guest6")
	b.press(kb.Enter)
	b.sees("#order-title", "Guest6")
	b.press("n")
	b.sees("#tile", "10,8: \u2068Guest7")
	r.place(b, 6, 9, 8)
}

func (r *fullRoom) giveOrders(b tab) {
	r.pick(b, 17)
	r.inView(b, "#order")
	r.choose(b, "#send-to", "key:hall")
	b.sees("#plan", "to Town Hall: ")
	b.click("#teleport")
	b.sees("#outcome", "Arrived")
	b.click("#send-back")
	b.sees("#outcome", "Arrived at 20,8")

	b.click("#more summary")
	r.choose(b, "#leader", "16")
	b.click("#follow button")
	b.sees(`#members [data-key="17"]`, "moving")
	b.photograph("map-member")
	b.click("#cancel")
	b.seesNo(`#members [data-key="17"] .badge`)

	const words = `Meet @3 at "noon"`
	b.fill("#tell-text", words)
	b.press(kb.Enter)
	_, err := r.guests[17].Await(b.Context(), words)
	must(b.TB, err)
	eval[bool](b, `window.confirm = () => true, true`)
	b.click("#kick")
	b.sees("#plan", "not here")
	b.click("#unpick")

	b.click("#doors button")
	b.sees("#doors .badge", "open")
	b.click("#patrols button")
	b.sees("#patrols .badge", "running")
}

func (r *fullRoom) gather(b tab) {
	for _, guest := range r.guests {
		dawdle(guest)
	}
	r.choose(b, "#gather-in", "key:hall")
	b.click("#gather-go")
	b.sees(`#members [data-key="16"]`, "waiting")
	b.photograph("map-gather")
	r.pick(b, 16)
	b.sees("#plan", "waiting for their turn")
	b.click("#cancel")
	b.seesNo(`#members [data-key="16"] .badge`)

	b.click("#unpick")
	b.click("#stop-all")
	b.sees("#outcome", "and 1 patrol.")
	b.seesNo("#members .badge, #patrols .busy")
	b.seesAt("16", "19,8")
}

func (r *fullRoom) fitAPhone(b tab) {
	b.prefer("dark")
	b.do(chromedp.EmulateViewport(390, 800))
	r.pick(b, 16)
	r.inView(b, "#viewport")
	r.inView(b, "#order-controls")
	b.until("document.documentElement.scrollWidth <= 390")
	b.photograph("map-phone")
	b.click("#unpick")
	b.prefer("light")
	b.do(chromedp.EmulateViewport(1280, 800))
}

func (r *fullRoom) crowdTheMap(b tab) {
	r.give(b, "door remove store", nil) // it is open, and would redraw the map as it locks
	r.addPlots(b, 498)
	b.sees("#legend", "Locations500")
	b.sees("#legend", "Rules499")
	b.seesNo("#zones .label, #zones .layer-rules .pin")
	b.clickTile(24, 0)
	b.sees("#choices", "plot24")
	b.photograph("map-crowded")

	eval[bool](b, `new MutationObserver(() => { window.redrawn = true }).observe(document.getElementById("zones"), {childList: true}), true`)
	r.give(b, "map teleport @16 to xy:20,7", nil)
	b.seesAt("16", "20,7")
	if eval[bool](b, "!!window.redrawn") {
		b.Error("a member's move redrew the locations")
	}
	if tile := eval[string](b, `document.getElementById("tile").textContent`); !strings.Contains(tile, "in plot24") {
		b.Errorf("the line under the map says %q", tile)
	}
}
