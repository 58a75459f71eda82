package console_test

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"

	"github.com/veratown-bot/veratown/bc/bcsim"
)

func hear(b tab, player *bcsim.Player, text string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	if _, err := player.Await(ctx, text); err != nil {
		b.Fatalf("member %d has not heard %q: %v\nThey saw: %v", player.Number(), text, err, player.Seen())
	}
}

func (tn *town) hears(b tab, player, text string) {
	b.Helper()
	hear(b, tn.players[player], text)
}

func (b tab) openGameTab(name string) {
	b.Helper()
	b.click(`.game-tabs a[href$="tab=` + name + `"]`)
}

func (tn *town) setUpRace(b tab) {
	b.replyToQuestions(true)
	b.click("#to-games")
	b.click(`#games-installed a`)
	b.openGameTab("settings")
	b.fill(`[data-name="wins"] input`, "7")
	must(b.TB, tn.players["Mayor"].Type("/bot game set race runners 4").Wait(b.Context()))
	tn.hears(b, "Mayor", "is now")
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
	b.sees("#game-notice", "is now disabled")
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
	must(b.TB, os.WriteFile(path, data, 0o600))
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
		must(b.TB, err)
		_, err = w.Write([]byte(text))
		must(b.TB, err)
	}
	must(b.TB, archive.Close())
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
	must(b.TB, tn.players["Mallory"].Type("/bot keep").Wait(b.Context()))
	tn.hears(b, "Mallory", "Kept")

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
	must(b.TB, tn.players["Mallory"].Type("/bot trip").Wait(b.Context()))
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
