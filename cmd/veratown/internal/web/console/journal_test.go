package console_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/veratown-bot/veratown/bc/grid"
)

// A chronicle is a town whose history is read.
type chronicle struct{ *town }

func TestAnOwnerReadsWhatHappened(t *testing.T) {
	shareBrowser(t)
	c := chronicle{startTown(t)}
	b := openTab(t, c.proxy.URL)
	b.step("opens the journal", c.open)
	b.step("watches a walk, folded", c.watchWalk)
	b.step("finds what happened in the game", c.findByWords)
	b.step("keeps the filters in the address", c.keepFilters)
	b.step("shows older rows", c.showOlder)
	b.step("exports rows", c.export)
	b.step("reads a paid trip in the balances", c.readBalances)
	b.step("finds a member who has left", c.findMember)
	b.step("uses a phone, and may only read", c.readOnPhone)
}

// give gives commands as the admin's token, and waits for the end of each.
func (c chronicle) give(b tab, lines ...string) {
	b.Helper()
	for _, line := range lines {
		r, err := http.NewRequestWithContext(b.Context(), http.MethodPost, c.proxy.URL+"/api/v1/rooms/square/do", strings.NewReader(fmt.Sprintf(`{"command":%q}`, line)))
		must(b.TB, err)
		r.Header.Set("Authorization", "Bearer "+c.admin)
		r.Header.Set("Content-Type", "application/json")
		answer, err := http.DefaultClient.Do(r)
		must(b.TB, err)
		body, err := io.ReadAll(answer.Body)
		must(b.TB, answer.Body.Close())
		if err != nil || answer.StatusCode != http.StatusOK {
			b.Fatalf("%s: %v %s", line, err, body)
		}
	}
}

func (c chronicle) types(b tab, player, line string) {
	b.Helper()
	must(b.TB, c.players[player].Type("/bot "+line).Wait(b.Context()))
}

func (chronicle) search(b tab, words string) {
	b.Helper()
	b.fill(`#page-journal [name="search"]`, words)
	b.press(kb.Enter)
}

// seesRows waits until the journal's rows have just these titles.
func (chronicle) seesRows(b tab, titles ...string) {
	b.Helper()
	b.until(`[...document.querySelectorAll("#journal strong")].map(e => e.textContent.replace(/[\u2068\u2069]/g, "")).join("|") == %q`, strings.Join(titles, "|"))
}

func (c chronicle) open(b tab) {
	b.prefer("light")
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(c.proxy.URL+"/#token="+c.admin))
	b.sees("#link", "Live")
	b.click("#to-journal")
	b.sees("#journal li", "was granted 50 credits")
}

func (c chronicle) watchWalk(b tab) {
	// To follow is a walk that lasts until it is cancelled.
	c.types(b, "Mayor", "map follow @"+visitor+" @"+baker)
	c.search(b, "follow")
	c.seesRows(b, "!map follow")
	b.click("#journal [aria-haspopup]")
	b.sees("#explain-results", "is being walked")
	b.seesNo("#tree li")
	b.click("#explain-steps summary")
	b.sees("#tree", "asked for !map follow")
	b.sees("#tree", "step \u2068Visitor")
	c.give(b, "map cancel @"+visitor)
	b.sees("#explain-results .badge", "stopped")
	b.until(`document.getElementById("explain-results").getBoundingClientRect().top > 0`)
	b.photograph("explain")
	b.press(kb.Escape)

	b.sees("#journal .badge", "stopped")
	b.seesNo("#journal .actions")
	b.click("#journal .fold")
	b.sees("#journal .actions li", "step \u2068Visitor")
}

func (c chronicle) findByWords(b tab) {
	c.give(b, "map teleport @"+mallory+" to xy:12,6", "var define finds", "var define motto type:text",
		"var set finds @"+mallory+" 3", "var set motto @"+mallory+" "+markup)
	c.types(b, "Baker", "map teleport @"+mayor+" to xy:2,2")
	must(b.TB, c.players["Mallory"].Place(grid.Point{X: 12, Y: 7}).Wait(b.Context()))
	c.search(b, "mallory")
	b.sees("#journal li", "went to 12,7")
	must(b.TB, c.players["Mayor"].Kick(c.players["Mallory"].Number()).Wait(b.Context()))
	b.sees("#journal li", "was kicked by \u2068Mayor")
	b.click("#journal-chosen a")
	b.sees("#journal .badge", "refused")
	b.click(`#journal [data-about="command"] .fold:not([hidden])`)
	b.photograph("journal")

	c.search(b, "teleport Mallory")
	c.seesRows(b, "!map teleport")
	b.click("#journal > li > time")
	b.until(`/^#map\/square\?at=\d+$/.test(location.hash)`)
	b.seesAt(mallory, "12,6")
}

func (c chronicle) keepFilters(b tab) {
	eval[bool](b, "history.back(), true")
	c.seesRows(b, "!map teleport")
	c.search(b, "teleport")
	b.focus(`#page-journal [name="outcome"]`)
	b.press("ref")
	b.until(`location.hash == "#journal/square?search=teleport&outcome=refused"`)
	b.do(chromedp.Reload())
	c.seesRows(b, "!map teleport")
	b.sees("#journal li", "unauthorized")
	b.until(`[...document.querySelectorAll("#page-journal [name]")].map(e => e.value).join() == "teleport,,refused,,,"`)

	eval[string](b, `location.hash = "journal/square?until=2001-01-01T00:00:00Z"`)
	b.sees("#journal-note", "Nothing matches")
	b.click("#journal-chosen a")
}

func (c chronicle) showOlder(b tab) {
	c.give(b, slices.Repeat([]string{"credits grant @" + visitor + " 1"}, 55)...)
	b.until(`[...document.querySelectorAll("#journal > li")].filter(e => e.textContent.includes("granted 1 credit")).length == 50`)
	b.click("#journal-more")
	b.sees("#journal li", "was granted 50 credits")
	b.sees("#journal-pace", "Paused")
	c.give(b, "credits grant @"+visitor+" 45")
	b.click("#journal-pause")
	b.sees("#journal li", "was granted 45 credits")
	b.sees("#journal-pace", "Newest first")

	// The older rows of the first filter are answered only after the second has been.
	eval[bool](b, `{
		const fetch = window.fetch, later = new Promise(resolve => window.release = resolve);
		window.fetch = async (url, init) => {
			if (!url.includes("cursor")) return fetch(url, init);
			window.fetch = fetch;
			const page = await (await fetch(url, { headers: init.headers })).json();
			await later;
			setTimeout(() => window.released = true);
			return { ok: true, json: () => page };
		};
		true }`)
	b.sees("#journal-more:not([aria-disabled=true])", "Show older")
	b.click("#journal-more")
	c.search(b, "Baker grant")
	c.seesRows(b, "!credits grant")
	eval[bool](b, "release(), true")
	b.until("window.released")
	c.give(b, "credits grant @"+baker+" 2")
	c.seesRows(b, "!credits grant", "!credits grant")
}

func (c chronicle) export(b tab) {
	c.give(b, `location add sums xy:14,6 name:"a;=1+1"`)
	c.search(b, "square")
	eval[bool](b, `HTMLAnchorElement.prototype.click = () => {}, URL.createObjectURL = (blob) => (blob.text().then(t => window.file = t), ""), true`)
	b.click("#journal-export")
	b.until("window.file")
	file := eval[string](b, "file")
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	must(b.TB, err)
	b.sees("#journal-saved", "Saved "+strconv.Itoa(len(rows)-1)+" rows.")
	if len(rows) < 60 || rows[0][0] != "Time" || !strings.Contains(file, `"Mallory #6 was kicked by Mayor #3."`) || !strings.Contains(rows[1][5], "a;'=1+1") {
		b.Errorf("the file has %d rows:\n%s", len(rows), file)
	}

	eval[bool](b, `import(new URL("pages/export.js", document.scripts[0].src)).then(m => window.cells = ["=1+1", "\u2068-Bob\u2069 #4", " @x", "+1\n=2", 'a,"b"'].map(m.cell).join()), true`)
	b.until("window.cells")
	if got, want := eval[string](b, "cells"), `"'=1+1","'-Bob #4","' @x","'+1`+"\n"+`'=2","a,""b"""`; got != want {
		b.Errorf("the cells are %s, want %s", got, want)
	}
}

func (c chronicle) readBalances(b tab) {
	c.give(b, "travel add hall key:hall fare:10 cast:0")
	b.click("#to-balances")
	b.click(`#balances [data-key="` + visitor + `"] a`)
	b.click("#history-more")
	b.until(`document.querySelectorAll("#history li").length == 56`)

	// This notes every moment at which the table, the total and the newest line disagree.
	eval[bool](b, `window.clashes = [], new MutationObserver(() => {
		const figures = ["#balances [aria-current] td:nth-child(2)", "#history-total strong", "#history .change small"]
			.map(s => parseInt(document.querySelector(s)?.textContent));
		if (new Set(figures).size > 1) clashes.push(figures.join());
	}).observe(document.getElementById("page-balances"), { subtree: true, childList: true, characterData: true }), true`)
	c.types(b, "Visitor", "travel hall")
	b.sees("#history li:first-child", "paid 10")
	b.sees("#history li:first-child", "Travel to hall")
	b.sees("#history li:first-child .change", "-1090 after")
	b.sees("#history li:nth-child(2)", "Granted by token admin")
	b.sees("#history-total", "90 available")
	if clashes := eval[[]string](b, "clashes"); len(clashes) > 0 {
		b.Errorf("one screen showed the balances %v", clashes)
	}
	b.photograph("balances")
	b.do(chromedp.Reload())
	b.sees("#wallet-title", "Visitor")
	b.fill("#balances-search", "bak")
	b.sees("#balances-found", "Baker")
	b.click("#balances-found a")
	b.sees("#history-total", "52 available")
}

func (c chronicle) findMember(b tab) {
	b.click("#to-members")
	b.click(`#members-found [data-key="` + visitor + `"] a`)
	b.sees("#member-where", "(Town Hall)")
	b.sees("#member-moves", "Teleported")
	b.sees("#member-credits", "Travel to hall")
	b.sees("#member-variables", "finds0")
	b.photograph("member")

	b.fill("#members-search", "mall")
	b.until(`document.querySelectorAll("#members-found a").length == 1`)
	b.click("#members-found a")
	b.sees("#member-where", "Not here now")
	b.sees("#member-moves", "went to 12,7")
	b.sees("#member-variables", "finds3motto"+markup)
	b.seesNo("#member img")
	c.give(b, "var add finds @"+mallory+" 1")
	b.sees("#member-variables", "finds4")
}

func (c chronicle) readOnPhone(b tab) {
	b.prefer("dark")
	b.do(chromedp.EmulateViewport(390, 800))
	eval[string](b, "location.hash = %q", "token="+c.auditor)
	b.sees("#who", "read-only")
	for page, selector := range map[string]string{
		"members/square/" + mallory: "#member-moves li", "journal/square?member=" + mallory: "#journal li", "balances/square?member=" + baker: "#history li",
	} {
		eval[string](b, "location.hash = %q", page)
		b.sees(selector, "")
		name, _, _ := strings.Cut(page, "/")
		if name == "members" {
			b.sees("#member-variables-note", "Only a full token")
			b.seesNo("#member-variables dt")
		}
		if width := eval[int](b, "document.documentElement.scrollWidth"); width > 390 {
			b.Errorf("%s is %d pixels wide", page, width)
		}
		b.photograph("phone-" + name)
	}
}
