package console_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/veratown-bot/veratown/bc/grid"
)

// The owner begins with an empty room and gives no command to build it. Players use each thing as it is built.
func TestARoomIsBuiltByClicksAlone(t *testing.T) {
	shareBrowser(t)
	w := workshop{startEmptyTown(t)}
	b := openConsole(t, w.proxy.URL, w.admin)

	b.step("builds a door with a code", w.buildDoor)
	b.step("builds the trap", w.buildTrap)
	b.step("builds the shop", w.buildShop)
	b.step("installs the race", w.installRace)
	b.step("finds it all after a restart", func(b tab) {
		b.expectRefusals()
		must(b.TB, w.Stop())
		b.sees("#link", "Disconnected")
		w.start(t) // which outlives this step
		w.aimProxy(b)
		w.findEverything(b)
	})

	// The tests of rules and of games go on with what was built.
	b.step("spares those who have the key, and sees why", w.spareKeyHolders)
	b.step("keeps a rule from a file as it is", w.keepRule)
	b.step("reorders by keyboard, mouse and finger", w.reorder)
	b.step("is told what is wrong, and where", w.makeMistakes)
	b.step("changes the race beside another admin", w.setUpRace)
	b.step("switches it, removes it and brings it back", w.removeRace)
	b.step("refuses a bad zip", w.refuseZips)
	b.step("installs a zip and upgrades it", w.upgradeZip)
	b.step("reads its errors, source and state", w.inspectGame)
	b.step("may only read games", w.readGames)
	b.step("may only read rules", w.onlyRead)
}

func (w workshop) buildDoor(b tab) {
	b.expectRefusals()
	b.sees("#start-building", "")
	b.beginNew("doors", "store")
	b.click(editorRow("tile") + " .pick")
	b.sees("#pick", "")
	b.clickTile(23, 9)
	b.seesNo("#pick")
	b.sees("#spotlight .zone.draft", "")
	b.click(editorRow("access") + ` [value="whitelist"]`)
	b.fill(editorRow("time")+" input", "a while")
	b.click("#build-save")
	b.sees(editorRow("time")+".faulty", "")
	b.photograph("build-door-error")
	b.fill(editorRow("time")+" input", "20s")
	b.saveAs("Saved door store")

	b.fill(editorRow("name")+" input", "guest")
	b.fill(editorRow("code")+" input", "4821")
	b.click(`#door-codes [type="submit"]`)
	b.sees("#door-codes li", "guest")
	b.photograph("build-door")
	w.shows(b, "door show store", "23,9", "20s", "admin, whitelist, code", "Codes: guest")

	b.click("#to-map")
	b.sees("#doors .badge", "locked")
	mallory := w.players["Mallory"]
	must(b.TB, mallory.Place(grid.Point{X: 23, Y: 8}).Wait(b.Context()))
	w.hears(b, "Mallory", "!code") // once the bot has come within a whisper's reach
	must(b.TB, mallory.Whisper(1, "!code 4821").Wait(b.Context()))
	b.sees("#doors .badge", "open")
	w.hears(b, "Mallory", "open")
	must(b.TB, mallory.Walk(grid.Point{X: 23, Y: 10}).Wait(b.Context()))
	w.reaches(b, "Mallory", 23, 10)
}

func (w workshop) buildTrap(b tab) {
	b.markLocation("pit", 10, 8, 11, 8)
	b.markLocation("cellar", 21, 10, 22, 11)
	b.beginNew("rules", "trap")
	b.photograph("rule-new")
	b.click(b.addClause("on", "enter")("key") + " .pick")
	b.clickTile(10, 8)
	b.sees(rulePart("on")+" summary", "a member enters pit")

	text := b.addClause("do", "say")("text")
	b.fill(text+" input", "The floor gives way under ")
	b.insertMember(text)
	b.press("!")
	b.fill(b.addClause("do", "map teleport")("to")+" input", "cellar")
	b.fill(b.addClause("do", "wait")("time")+" input", "1s")
	b.click(b.addClause("do", "map teleport")("to") + " .pick")
	b.dragTiles(17, 8, 17, 8)
	b.photograph("rule-trap-open")
	b.saveAs("Saved rule trap") // with the tile still being picked
	w.holds(b, "trap", "on", "enter pit")
	w.holds(b, "trap", "do", "say The floor gives way under {member}! | map teleport {member} to key:cellar | wait 1s | map teleport {member} to xy:17,8")
	b.sees(".rule-reading", "When a member enters pit then say “The floor gives way under {member}!”, teleport the member to cellar, wait 1s")

	must(b.TB, w.players["Visitor"].Walk(grid.Point{X: 11, Y: 8}).Wait(b.Context()))
	w.hears(b, "Baker", "The floor gives way under Visitor!")
	w.reaches(b, "Visitor", 17, 8)
	b.sees(".runs .badge", "done")
	b.sees(".runs", "Visitor")
}

func (w workshop) buildShop(b tab) {
	b.markLocation("shop", 19, 7, 20, 8)
	b.beginNew("rules", "shop")
	b.fill(b.addClause("on", "command")("word")+" input", "buy")
	b.fill(b.addClause("if", "in")("name")+" input", "shop")
	b.fill(b.addClause("do", "credits charge")("amount")+" input", "5")
	b.chooseOption(b.addClause("do", "key give")("key")+" select", "gold")
	text := b.addClause("do", "say")("text")
	b.insertMember(text)
	b.press(" buys the gold key.")
	b.fill(b.addClause("else", "tell")("text")+" input", "The gold key costs 5 credits, in the shop.")
	b.click(".rule-more > summary")
	b.fill(editorRow("help")+" input", "Buy the gold key.")
	b.saveAs("Saved rule shop")
	w.holds(b, "shop", "do", "credits charge {member} 5 | key give {member} gold | say {member} buys the gold key.")
	w.holds(b, "shop", "help", "Buy the gold key.")

	w.give(b, "credits grant @"+baker+" 50", nil)
	must(b.TB, w.players["Mallory"].Type("!buy").Wait(b.Context()))
	w.hears(b, "Mallory", "The gold key costs 5 credits, in the shop.")
	must(b.TB, w.players["Baker"].Type("!buy").Wait(b.Context()))
	w.hears(b, "Mallory", "Baker buys the gold key.")
	w.hears(b, "Baker", "Baker buys the gold key.") // which reaches their client after the key
	if keys := w.players["Baker"].Keys(); keys != grid.Gold {
		b.Errorf("the baker has the keys %v", keys)
	}
	b.photograph("rule-shop")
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
		must(b.TB, tn.players[name].Place(grid.Point{X: 18 + i, Y: 34}).Wait(b.Context()))
	}
	tn.hears(b, "Baker", "On your marks")
	b.until(`["%s", "%s"].every(n => document.querySelector('.pawn[data-key="' + n + '"]').getAttribute("transform").endsWith(" %d)"))`, visitor, baker, 31*32)
	b.photograph("games-race")
}

func (w workshop) findEverything(b tab) {
	b.do(chromedp.Reload())
	b.sees("#link", "Live")
	b.sees("#game", "from 2,20 to 22,35")
	b.sees(`#game [role="switch"]`, "On")
	b.click("#to-build")
	b.click(`.kind[data-key="doors"]`)
	b.click(`.definitions [data-key="doors/store"] a`)
	b.sees("#door-codes li", "guest")
	b.click("#to-build")
	b.click(`.kind[data-key="rules"]`)
	b.sees(".rule-reading", "When a member enters pit then say")
	b.sees(".rule-reading", "buys the gold key.")

	w.give(b, "map teleport @"+baker+" to xy:19,8", nil)
	w.shows(b, "credits @"+baker, "45")
	must(b.TB, w.players["Mayor"].Place(grid.Point{X: 10, Y: 8}).Wait(b.Context()))
	w.hears(b, "Baker", "The floor gives way under Mayor!")
	w.reaches(b, "Mayor", 17, 8)
}
