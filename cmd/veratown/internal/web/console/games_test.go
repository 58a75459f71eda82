package console_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/veratown-bot/veratown/bc/grid"
)

func TestAnOwnerRunsGames(t *testing.T) {
	browser := findBrowser(t)
	tn := startTown(t)
	b := openTab(t, browser, tn.proxy.URL)
	b.do(chromedp.EmulateViewport(1280, 800))
	b.prefer("light")
	b.do(chromedp.Navigate(tn.proxy.URL + "/#token=" + tn.admin))
	b.sees("#link", "Live")
	eval[bool](b, "window.confirm = () => true, true")

	b.step("installs the race, which players then use", tn.installRace)
	b.step("changes it beside another admin", tn.setUpRace)
	b.step("switches it, removes it and brings it back", tn.removeRace)
	b.step("refuses a bad zip", tn.refuseZips)
	b.step("installs a zip and upgrades it", tn.upgradeZip)
	b.step("reads its errors, source and state", tn.inspectGame)
	b.step("may only read", tn.readGames)
}

func (tn *town) playerHears(b tab, player, text string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	if _, err := tn.players[player].Await(ctx, text); err != nil {
		b.Fatalf("%s has not heard %q: %v", player, text, err)
	}
}

func (b tab) openGameTab(name string) {
	b.Helper()
	b.click(`.game-tabs a[href$="tab=` + name + `"]`)
}

func (tn *town) installRace(b tab) {
	b.click("#to-games")
	b.sees(`#games-installed[data-empty^="None"]`, "")
	b.sees("#games-shipped", "The lever room")
	b.photograph("games-empty")
	b.click(`#games-shipped [data-key="race"] button`)
	b.sees(".game-rights", "move members")
	b.sees("#game-where", "21 by 16 tiles, from 1,1 to 21,16")

	place := func(x, y int) {
		b.click("#game-place")
		b.sees("#pick", "top left corner")
		b.clickTile(x, y)
		b.sees("#game-where", fmt.Sprintf("from %d,%d to", x, y))
	}
	place(10, 5)
	b.sees("#game-misplaced", "would cover door store")
	b.photograph("games-misplaced")
	b.click("#game-misplaced button")
	b.seesNo("#game-misplaced .error")
	place(2, 20)
	b.sees("#spotlight .ghost", "")
	b.fill(`[data-name="runners"] input`, "2")
	b.fill(`[data-name="time"] input`, "soon")
	b.click("#game-agree")
	b.sees(`[data-name="time"] .error`, "a length of time")
	b.fill(`[data-name="time"] input`, "90s")
	b.photograph("games-offer")
	b.click("#game-agree")
	b.sees("#game-notice", "The race 1.0.0 is installed")
	b.sees("#game", "from 2,20 to 22,35")

	for i, name := range []string{"Visitor", "Baker"} {
		must(b.T, tn.players[name].Place(grid.Point{X: 18 + i, Y: 34}).Wait(b.Context()))
	}
	tn.playerHears(b, "Baker", "On your marks")
	b.until(`["%s", "%s"].every(n => document.querySelector('.pawn[data-key="' + n + '"]').getAttribute("transform").endsWith(" %d)"))`, visitor, baker, 31*32)
	b.photograph("games-race")
}

func (tn *town) setUpRace(b tab) {
	b.openGameTab("settings")
	b.fill(`[data-name="wins"] input`, "7")
	must(b.T, tn.players["Mayor"].Type("/bot game set race runners 4").Wait(b.Context()))
	tn.playerHears(b, "Mayor", "is now")
	b.click("#game-agree")
	b.sees("#game-trouble", "was changed while you had it open")
	b.sees("#game-trouble", `wins "3" → "7"`)
	b.photograph("games-conflict")
	b.click("#game-agree")
	b.sees("#game-notice", "Saved")
	b.sees("#game .game-values", "runners4time1m30swins7")
}

func (tn *town) removeRace(b tab) {
	b.click(`#game [role="switch"][aria-checked="true"]`)
	b.click(`#game [role="switch"][aria-checked="false"]`)
	b.sees("#game-notice", "is now enabled")
	b.sees(`#game [role="switch"]`, "On")
	b.expectRefusals() // the page may be reading the game as it goes
	b.click("#game-remove")
	b.sees(`#games-installed:empty[data-empty^="None"]`, "")
	b.click("#game-notice button")
	b.sees("#games-installed", "The race")
	b.sees(`#games-installed [role="switch"]`, "On")
	b.sees(`#games-shipped [data-key="race"]`, "Installed")
	b.until(`document.querySelectorAll("#terrain .crown").length > 50`) // its hedge
}

func (b tab) chooseZip(data []byte) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "toy.zip")
	must(b.T, os.WriteFile(path, data, 0o600))
	b.sees("#page-games button", "from a zip")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#game-zip"), []string{path}))
}

// toyZip returns a game whose every text is markup. Its padding makes it larger than other requests may be.
func toyZip(b tab, version, rights string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range map[string]string{
		"game.yaml": fmt.Sprintf("key: toy\nname: %[1]q\nhelp: %[1]q\nversion: %s\nmay: [%s]\ninputs: [{key: word, type: text, help: %[1]q}]", markup, version, rights),
		"game.js": fmt.Sprintf(`export default { commands: {
			keep: { run(g, { member }) { g.state.kept = g.inputs.word + "wolf"; g.tell(member, "Kept") } },
			trip: { run(g) { throw new Error(g.state.kept + %q) } },
		} }`, markup),
		"padding.bin": string(make([]byte, 300<<10)),
	} {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		must(b.T, err)
		_, err = w.Write([]byte(text))
		must(b.T, err)
	}
	must(b.T, archive.Close())
	return packed.Bytes()
}

func (tn *town) refuseZips(b tab) {
	b.chooseZip(make([]byte, 4<<20+1))
	b.sees("#game-notice", "toy.zip is over 4 MiB")
	b.expectRefusals()
	b.chooseZip([]byte("no zip"))
	b.sees("#game-offer", "nor a whole zip")
	b.click(".game-back")
}

func (tn *town) upgradeZip(b tab) {
	b.chooseZip(toyZip(b, "1.0.0", "map teleport"))
	b.sees("#game-offer h2", markup)
	b.sees(`[data-name="word"]`, "has no value")
	b.fill(`[data-name="word"] input`, "were")
	b.click("#game-agree")
	b.sees("#game-notice", markup+" 1.0.0 is installed")
	must(b.T, tn.players["Mallory"].Type("/bot keep").Wait(b.Context()))
	tn.playerHears(b, "Mallory", "Kept")

	b.chooseZip(toyZip(b, "2.0.0", "map teleport, room kick"))
	b.sees("#game-offer", "asks for more")
	b.until(`[...document.querySelectorAll(".game-rights .new")].map(e => e.textContent).join() == "New put members out of the room"`)
	b.photograph("games-upgrade")
	b.click("#game-agree")
	b.sees("#game", "Version 2.0.0")
}

func (tn *town) inspectGame(b tab) {
	b.openGameTab("errors")
	b.sees(`#game-errors[data-empty="No errors."]`, "")
	must(b.T, tn.players["Mallory"].Type("/bot trip").Wait(b.Context()))
	b.sees("#game-errors", "werewolf"+markup)
	b.sees(".game-tabs", "Errors (1)")
	b.photograph("games-errors")
	b.click("#game-errors a")
	b.sees(".game-code [aria-current]", "throw new Error")
	b.photograph("games-source")
	b.openGameTab("state")
	b.sees("#game-state", "werewolf")
	b.photograph("games-state")
	b.seesNo("#page-games img")

	b.do(chromedp.EmulateViewport(390, 800))
	b.prefer("dark")
	b.click(".game-back")
	b.sees("#games-shipped", "Installed")
	b.photograph("games-phone")
	b.click(`#games-shipped [data-key="levers"] button`)
	b.sees(".game-rights", "make new credits")
	b.until("document.documentElement.scrollWidth <= innerWidth")
	b.photograph("games-phone-offer")
}

func (tn *town) readGames(b tab) {
	eval[string](b, `location.hash = "#token=%s"`, tn.auditor)
	b.sees("#who", "auditor")
	b.click("#to-games")
	b.sees("#games-installed", markup)
	b.sees("#games-shipped", "The lever room")
	b.seesNo("#page-games button")
	eval[string](b, `location.hash = "#games/square/toy?tab=state"`)
	b.sees("#game .game-rights", "put members out")
	b.until(`document.querySelector(".game-tabs").textContent == "AboutSourceErrors (1)"`)
	b.seesNo("#page-games button")
	b.openGameTab("errors")
	b.sees("#game-errors", "game.js, line 3")
	b.seesNo("#page-games button")
	b.until(`!document.body.textContent.includes("werewolf")`)
	b.photograph("games-read-only")
}
