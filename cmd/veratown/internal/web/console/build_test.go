package console_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// A tour is a kind that the console has never heard of.
type tour struct {
	Key      string           `json:"key"`
	Location string           `json:"location" form:"key:location"`
	Greeting string           `json:"greeting" help:"What the guide says."`
	Guide    bc.MemberNumber  `json:"guide,omitempty"`
	Stops    []grid.Point     `json:"stops,omitempty"`
	Every    feature.Duration `json:"every,omitempty"`
	Seats    int              `json:"seats,omitempty"`
	Disabled bool             `json:"disabled,omitempty"`
}

func (tour) Kind() string     { return "x-tour" }
func (t tour) String() string { return t.Key + ": " + t.Greeting }

func (t tour) References() []feature.Reference {
	return []feature.Reference{{Kind: "location", Key: t.Location}}
}

// A plot is a bot with two empty rooms: the square, and an attic that has no map.
type plot struct{ *bot }

func startPlot(t *testing.T) plot {
	p := plot{startBot(t, config.Config{Rooms: []config.Room{
		{Key: "square", Name: "Veratown Square", Account: "Veratown", Settings: config.Settings{Map: squareMap(t)}},
		{Key: "attic", Name: "The Attic", Account: "Porter"},
	}}, feature.Kind{Of: tour{}, Section: "x-tours", Noun: "tour", Limit: 9})}
	p.admit(t, "Mayor", 15, 6)
	return p
}

// buildAt goes to an address of the Build page.
func (b tab) buildAt(path string) {
	b.Helper()
	eval[string](b, `location.hash = "#build/%s"`, path)
}

// replyToQuestions makes the page's questions get that answer, and keeps the last in the variable question.
func (b tab) replyToQuestions(yes bool) {
	b.Helper()
	eval[bool](b, "window.question = '', window.confirm = (q) => (question = q, %t), true", yes)
}

// editorRow is the selector of a field's row in the editor.
func editorRow(name string) string { return `#editor .form-row[data-name="` + name + `"]` }

func (b tab) saveAs(notice string) {
	b.Helper()
	b.click("#build-save")
	b.sees("#build-notice", notice)
}

func TestAnOwnerBuildsARoom(t *testing.T) {
	shareBrowser(t)
	p := startPlot(t)
	b := openConsole(t, p.URL(), p.admin)

	b.step("marks a first place", p.markPlace)
	b.step("is refused a key that exists", p.reuseKey)
	b.step("switches a door off, and goes back in its history", p.reviseDoor)
	b.step("edits a kind of another feature", p.editTour)
	b.step("shares a definition with another admin", func(b tab) { p.editTogether(b, openConsole(b.TB, p.URL(), p.admin)) })
	b.step("saves what was removed meanwhile", p.editRemoved)
	b.step("removes a place, and undoes that", p.removePlace)
	b.step("changes a setting", p.changeSetting)
	b.step("uploads a world file", p.uploadWorld)
	b.step("opens every kind's form", p.openForms)
	b.step("edits an item set", p.editItems)
	b.step("turns a room's map on", p.turnMapOn)
	b.step("searches 500 places", p.searchMany)
	b.step("may only read", func(b tab) { p.onlyRead(openConsole(b.TB, p.URL(), p.auditor)) })
}

func (p plot) markPlace(b tab) {
	b.click("#start-building a")
	b.sees(".first-steps", "Mark a place")
	b.photograph("build-empty")
	b.click(`.first-steps [data-key="locations"] a`)
	b.click("#build-save")
	b.sees(editorRow("region")+" .error", "This is needed.")
	b.fill(editorRow("key")+" input", "Dock")
	b.click(editorRow("region") + " .pick")
	b.sees("#pick", "")
	b.dragTiles(1, 1, 5, 4)
	b.sees("#pick-count", "20 tiles")
	b.saveAs("Saved location") // which takes the tiles that are being picked
	b.sees("#build-history", "added")
	p.shows(b, "location show Dock", "rect:1,1,5,4")
}

func (p plot) reuseKey(b tab) {
	b.expectRefusals()
	b.buildAt("square/locations")
	b.click("#build-new")
	b.fill(editorRow("key")+" input", "Dock")
	b.fill(editorRow("region")+" input", "7, 7")
	b.click("#build-save")
	b.sees(editorRow("key")+" .error", "Another location has this key")
	p.shows(b, "location show Dock", "rect:1,1,5,4")

	b.replyToQuestions(false)
	for _, address := range []string{"attic/locations?new=1", "square/locations/Dock"} {
		b.buildAt(address)
		b.until(`question.includes("unsaved") && location.hash === "#build/square/locations?new=1" && !(question = "")`)
	}
	b.fill(editorRow("key")+" input", "well")
	b.saveAs("Saved location well")
	p.shows(b, "location show well", "xy:7,7")
}

func (p plot) reviseDoor(b tab) {
	p.give(b, "door add store xy:23,9 time:20s", nil)
	p.give(b, "door code store guest 4821", nil)
	b.buildAt("square/doors/store")
	b.sees("#door-codes li", "guest")
	b.fill(editorRow("time")+" input", "30s")
	b.click("#editor .toggle")
	b.sees("#build-notice", "Disabled door store")
	p.shows(b, "door show store", "disabled", "20s")
	b.saveAs("Saved door store")
	p.shows(b, "door show store", "disabled", "30s")
	b.sees("#build-history li:first-child", "30s")
	// The reading that follows the undo is held up until after the next save.
	eval[bool](b, `{
		const real = fetch, { promise, resolve } = Promise.withResolvers();
		let undone = false;
		window.fetch = async (url, init) => {
			const held = undone && url.endsWith("/definitions");
			if (held) [window.fetch, window.readHeld] = [real, true];
			const response = await real(url, init);
			undone ||= url.endsWith("/undo");
			if (!held) return response;
			const body = await response.json();
			await promise;
			setTimeout(() => (window.readLate = true));
			return { ok: true, json: async () => body };
		};
		window.letReadingThrough = () => (resolve(), true);
		true
	}`)
	b.click("#build-history .undo")
	b.until("window.readHeld")
	b.until(`document.querySelector('%s input').value === "20s"`, editorRow("time"))

	b.sees("#build-history li:first-child", "in an undo")
	b.click("#build-history li:nth-child(2) .restore")
	b.until(`document.querySelector('%s input').value === "30s"`, editorRow("time"))
	p.shows(b, "door show store", "20s")
	b.saveAs("Saved door store")
	p.shows(b, "door show store", "30s", "Codes: guest")
	eval[bool](b, "letReadingThrough()")
	b.until("window.readLate")
	b.sees("#build-notice", "Saved door store")
}

func (p plot) editTour(b tab) {
	b.expectRefusals()
	b.click("#to-build")
	b.click(`.kind[data-key="x-tours"]`)
	b.click("#build-new")
	b.sees(editorRow("greeting"), "What the guide says.")
	for name, text := range map[string]string{"key": "round", "location": "moon", "greeting": markup, "guide": "mayor", "every": "5m", "seats": "4"} {
		b.fill(editorRow(name)+" input", text)
	}
	b.click(editorRow("stops") + " .pick")
	b.sees("#pick", "")
	b.clickTile(13, 8)
	b.clickTile(19, 8)
	b.click("#pick-done")
	b.click(editorRow("stops") + ` [aria-label="Move down"]`)
	b.click("#build-save")
	b.sees(editorRow("location")+" .error", "moon")
	b.click(editorRow("location") + " .pick")
	b.sees("#pick", "")
	b.clickTile(2, 2)
	b.saveAs("Saved tour round")
	b.sees("#editor .reading", markup)
	b.photograph("build-tour")

	got, _ := p.Town().Definitions("square").Find("x-tour", "round")
	want := tour{"round", "Dock", markup, 3, []grid.Point{{X: 19, Y: 8}, {X: 13, Y: 8}}, feature.Duration(5 * time.Minute), 4, false}
	if !reflect.DeepEqual(got, want) {
		b.Errorf("the tour is %#v, want %#v", got, want)
	}
}

func (p plot) editTogether(b, other tab) {
	other.buildAt("square/x-tours/round")
	for i, admin := range []tab{b, other} {
		admin.fill(editorRow("greeting")+" input", []string{"Hello", "Welcome"}[i])
		admin.fill(editorRow([]string{"seats", "every"}[i])+" input", []string{"6", "1h"}[i])
		admin.click(editorRow("stops") + " .add")
		admin.fill(editorRow("stops")+" li:last-child input", []string{"2,2", "3,3"}[i])
	}
	other.saveAs("Saved tour round")
	b.sees("#editor .callout", "Someone else changed this")
	b.click("#build-save")
	b.sees(`.conflicts [data-name="greeting"]`, "Welcome")
	b.photograph("build-conflict")
	b.click("#editor .keep")
	b.sees("#editor .callout .error", "choose what to keep")
	b.click(`.conflicts [data-name="stops"] [value="Both"]`)
	b.click(`.conflicts [data-name="greeting"] [value="Mine"]`)
	b.click("#editor .keep")
	other.until(`document.querySelector('%s input').value === "Hello"`, editorRow("greeting"))
	other.sees("#build-history", "Welcome")

	got, _ := p.Town().Definitions("square").Find("x-tour", "round")
	want := tour{"round", "Dock", "Hello", 3, []grid.Point{{X: 19, Y: 8}, {X: 13, Y: 8}, {X: 3, Y: 3}, {X: 2, Y: 2}}, feature.Duration(time.Hour), 6, false}
	if !reflect.DeepEqual(got, want) {
		b.Errorf("the tour is %#v, want %#v", got, want)
	}
}

func (p plot) editRemoved(b tab) {
	b.sees("#build-notice", "Saved tour round")
	b.buildAt("square/locations/well")
	b.fill(editorRow("name")+" input", "Old Well")
	p.give(b, "location remove well", nil)
	b.sees("#editor .callout", "Someone else removed this")
	b.click("#editor .keep")
	b.sees("#build-notice", "Saved location well")
	p.shows(b, "location show well", "Old Well", "xy:7,7")
}

func (p plot) removePlace(b tab) {
	b.buildAt("square/locations/Dock")
	b.sees("#editor .links", "Tour round")
	b.click("#editor .remove")
	b.sees("#removal a", "Tour round")
	b.photograph("build-removal")
	b.click("#removal .danger")
	b.sees("#build-new", "")
	b.seesNo(`.definitions [data-key="locations/Dock"]`)
	b.click("#build-notice .undo")
	b.sees(`.definitions [data-key="locations/Dock"]`, "")
}

func (p plot) changeSetting(b tab) {
	b.click("#to-build")
	b.click(`.kind[data-key="motd"]`)
	b.fill(editorRow("value")+" :is(input, textarea)", "Mind the gap.")
	b.saveAs("Saved")
	p.shows(b, "motd show", "Mind the gap.")
	p.give(b, "motd set Mind the step.", nil)
	b.until(`document.querySelector('%s :is(input, textarea)').value === "Mind the step."`, editorRow("value"))

	b.buildAt("square/features")
	b.click(`#features [data-key="doors"] button`)
	b.sees(`#features [data-key="doors"]`, "Turn on")
	b.photograph("build-features")
	b.buildAt("square/doors")
	b.click("#page-build .callout.warn button")
	b.seesNo("#page-build .callout.warn")
	p.shows(b, "feature list", "doors: on")
}

func (p plot) uploadWorld(b tab) {
	b.expectRefusals()
	b.buildAt("square/world")
	b.sees(".download", "")
	eval[bool](b, `HTMLAnchorElement.prototype.click = () => {}, URL.createObjectURL = (blob) => blob.text().then((text) => window.downloaded = text), true`)
	b.click(".download")
	b.until(`window.downloaded?.includes("Old Well")`)
	upload := func(old, with string) {
		path := filepath.Join(b.TempDir(), "square.yaml")
		must(b.TB, os.WriteFile(path, []byte(strings.Replace(eval[string](b, "downloaded"), old, with, 1)), 0o600))
		b.do(chromedp.SetUploadFiles(chromedp.CSS("#world-upload"), []string{path}))
	}
	upload("xy:7,7", "xy:77,7")
	b.sees("#world-difference .bad", "Line ")
	upload("Old Well", "New Well")
	b.sees("#world-difference", "New Well")
	p.give(b, "location add pond xy:8,8", nil)
	b.sees("#world-difference .changes", "pond")
	b.photograph("build-world")
	p.shows(b, "location show well", "Old Well")
	b.click("#world-difference .apply")
	b.sees("#build-notice", "Applied 2 changes")
	p.shows(b, "location show well", "New Well")
}

func (p plot) openForms(b tab) {
	b.click("#to-build")
	b.sees(".kind", "")
	b.photograph("build")
	for _, section := range eval[[]string](b, `[...document.querySelectorAll('.kind[href^="#build"]:not([data-key="features"])')].map((e) => e.dataset.key)`) {
		eval[bool](b, `document.getElementById("editor")?.remove(), true`)
		b.buildAt("square/" + section + "?new=1")
		b.sees("#editor .form-row", "")
	}
}

// editItems saves a deep definition after one change, and checks that the rest of it is as it was.
func (p plot) editItems(b tab) {
	piece := map[string]any{"group": "Hat", "asset": "Beret1", "colors": []string{"#336699"}, "craft": map[string]any{"Name": "Lucky hat"}}
	p.give(b, "world save", map[string]any{"kind": "itemsets", "definition": map[string]any{"key": "hat", "pieces": []any{piece}}})
	before, _ := p.Town().Definitions("square").Find("itemset", "hat")
	want := slices.Clone(before.(world.ItemSet).Pieces)
	want[0].Colors = []string{"#ff0000"}
	b.buildAt("square/itemsets/hat")
	b.fill(editorRow("colors")+" input", "#ff0000")
	b.photograph("build-items")
	b.saveAs("Saved")
	got, _ := p.Town().Definitions("square").Find("itemset", "hat")
	if pieces := got.(world.ItemSet).Pieces; !reflect.DeepEqual(pieces, want) {
		b.Errorf("the pieces are %+v, want %+v", pieces, want)
	}
}

func (p plot) turnMapOn(b tab) {
	b.expectRefusals()
	b.buildAt("attic")
	b.click(`.first-steps [data-key="map"] button`)
	b.sees("#build-notice", "The room has a map now")
	b.seesNo(`.first-steps [data-key="map"]`)
}

func (p plot) searchMany(b tab) {
	var all []map[string]string
	for i := range 498 {
		all = append(all, map[string]string{"key": fmt.Sprint("plot", i), "region": fmt.Sprintf("xy:%d,%d", i%30, i/30)})
	}
	p.give(b, "world apply", map[string]any{"world": map[string]any{"locations": all}, "add": true})
	b.buildAt("square/locations")
	b.sees("#page-build", "The first 100 of 500.")
	b.fill(`#page-build [type="search"]`, "new WELL")
	b.until(`document.querySelectorAll(".definitions > li").length === 1`)
	b.do(chromedp.Reload())
	b.sees(".definitions", "well")
	b.until(`document.querySelectorAll(".definitions > li").length === 1`)
}

func (p plot) onlyRead(b tab) {
	b.do(chromedp.EmulateViewport(390, 844))
	b.prefer("dark")
	b.buildAt("square/doors/store")
	b.sees("#door-codes li", "guest")
	b.sees("#build-history", "added")
	b.photograph("build-phone")
	b.seesNo("#editor :is(button, input, select, textarea):enabled")
	b.until(`!document.body.innerText.includes("4821") && document.documentElement.scrollWidth <= 390`)
}
