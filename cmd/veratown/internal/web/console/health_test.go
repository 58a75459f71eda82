package console_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestHealthAndTheCommandBar(t *testing.T) {
	shareBrowser(t)
	tn := startTown(t)
	b := openConsole(t, tn.proxy.URL, tn.admin)

	b.step("completes", completeCommands)
	b.step("keeps no secret", keepNoSecret)
	b.step("shows problems until they are mended", tn.showProblems)
	b.step("offers a read-only token what it may give", tn.commandReadOnly)
}

func (b tab) lineIs(want string) {
	b.Helper()
	b.until(`document.getElementById("bar-line").value === %q`, want)
}

// typeLine replaces what is in the command bar.
func (b tab) typeLine(line string) {
	b.Helper()
	eval[bool](b, `{
		const field = document.getElementById("bar-line");
		field.focus(); field.value = %q; field.dispatchEvent(new Event("input")) }`, line)
}

func (b tab) giveLine(line, status, answer string) {
	b.Helper()
	before := eval[int](b, `document.getElementById("bar-results").children.length`)
	b.typeLine(line)
	b.press(kb.Enter)
	entry := fmt.Sprintf("#bar-results > :nth-child(%d)", before+1)
	b.sees(entry+" .badge", status)
	b.sees(entry, answer)
}

func completeCommands(b tab) {
	b.press("/")
	b.until(`document.activeElement.id === "bar-line"`)
	b.typeLine("tele")
	b.sees("#bar-options", "map teleport")
	b.press(kb.Tab)
	b.lineIs("map teleport ")
	b.sees("#bar-usage", "@<member> to")
	b.sees("#bar-options", "Visitor")
	b.press("vis", kb.Tab, kb.Tab)
	b.lineIs("map teleport @Visitor to ")
	b.press("key:h")
	b.sees("#bar-options", "key:hall")
	b.press(kb.ArrowDown, kb.Tab)
	b.lineIs("map teleport @Visitor to key:hall ")

	for line, want := range map[string]string{
		"!door edit s": "store", "door edit store time:5s k": "keypad:", "map step @4 n": "north", "var define x per:r": "per:room",
		"rule add x cooldown:1s at:b": "at:baths", "feature enable cas": "casino", "map gather all to ba": "key:baths",
		"door code store main 1 o": "once", "location show h": "hall", "history loc": "location", "room set b": "background",
	} {
		b.typeLine(line)
		b.until(`[...document.querySelectorAll("#bar-options code")].some(e => e.textContent === %q)`, want)
	}

	const walk = "map walk @Visitor to xy:11,8"
	b.giveLine(walk, "done", "11,8")
	b.giveLine("location add odd xy:2,2 name:\""+markup+"\"", "done", markup)
	b.expectRefusals()
	b.giveLine("location show nowhere", "refused", "nowhere")
	b.typeLine("door ")
	b.photograph("bar")
	b.press(kb.ArrowUp, kb.ArrowUp, kb.ArrowUp)
	b.lineIs(walk)
	b.press(kb.ArrowDown, kb.ArrowDown, kb.ArrowDown)
	b.lineIs("door ")
	b.press(kb.Escape)
	b.seesNo("#bar-panel")

	// A command that outlasts the first answer is followed to its end, also behind a closed panel.
	eval[bool](b, `{
		const real = fetch;
		window.fetch = (url, init) => {
			if (init.method !== "POST") return real(url, init);
			window.fetch = real;
			return real(url, { ...init, body: JSON.stringify({ ...JSON.parse(init.body), wait_seconds: 0 }) });
		}; true }`)
	b.typeLine("map walk @Visitor to xy:13,8")
	b.press(kb.Enter, kb.Escape)
	b.sees("#bar-results > .good:last-child .said", "13,8")
}

func keepNoSecret(b tab) {
	const code = "quince47"
	b.expectRefusals()
	b.giveLine("!Door  CODE store main "+code, "done", "door code")
	b.press(kb.ArrowUp)
	b.lineIs("door code ")
	for _, line := range []string{"door cdoe store main ", "dor code store main ", "code ", "door open store ", "alias add x door code store main "} {
		b.giveLine(line+code, "refused", "")
	}
	b.giveLine("status", "done", "Problems: none.")
	for range 12 {
		b.press(kb.ArrowUp)
		kept := eval[string](b, `document.getElementById("bar-line").value + document.body.textContent + location + JSON.stringify([sessionStorage, localStorage])`)
		if strings.Contains(kept, code) {
			b.Fatalf("the page still has the code: %s", kept)
		}
	}
	b.typeLine("")
	b.press(kb.Escape)
}

func (tn *town) showProblems(b tab) {
	b.click("#to-health")
	b.sees("#verdict", "All is well")
	b.giveLine("var define total per:room", "done", "")
	b.giveLine(`rule add loop on:"var total" again:queue do:"var add total 1"`, "done", "")
	b.giveLine("var set total 1", "done", "")
	b.press(kb.Escape)
	must(b.TB, tn.players["Mayor"].Demote(1).Wait(b.Context()))
	b.sees("#verdict h2", "2 problems")
	b.sees("#verdict", "/promote 1")
	b.sees(`#verdict a[href="#build/square/rules/loop"]`, "Rule loop")
	b.photograph("health")

	b.click("#to-journal")
	b.sees("#problems", "Room square: The bot is not a room admin")
	b.sees("#to-health .badge", "2")
	b.do(chromedp.EmulateViewport(390, 800))
	b.prefer("dark")
	b.typeLine("map teleport ")
	b.photograph("bar-phone")
	b.until("document.documentElement.scrollWidth <= 390")

	must(b.TB, tn.players["Mayor"].Promote(1).Wait(b.Context()))
	b.giveLine("rule remove loop", "done", "")
	b.seesNo("#problems")
	b.seesNo("#to-health .badge")
}

func (tn *town) commandReadOnly(b tab) {
	eval[string](b, "location.hash = %q", "#token="+tn.auditor)
	b.sees("#who", "read-only")
	b.typeLine("location ")
	b.sees("#bar-options", "location list")
	b.seesNo("#bar-results > *")
	if offered := eval[string](b, `document.getElementById("bar-options").textContent`); strings.Contains(offered, "location remove") {
		b.Errorf("it is offered %q", offered)
	}
	b.giveLine("location list", "done", "hall")
	b.expectRefusals()
	b.giveLine("location remove hall", "refused", "read-only")
}
