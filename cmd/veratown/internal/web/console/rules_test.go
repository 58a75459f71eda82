package console_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc/grid"
)

// A workshop is a town in which rules are built.
type workshop struct{ *town }

func TestAnOwnerBuildsRules(t *testing.T) {
	browser := findBrowser(t)
	w := workshop{startTown(t)}
	b := openTab(t, browser, w.proxy.URL)
	b.do(chromedp.EmulateViewport(1280, 800), chromedp.Navigate(w.proxy.URL+"/#token="+w.admin))
	b.prefer("light")
	b.sees("#link", "Live")

	b.step("builds the trap", w.buildTrap)
	b.step("builds the shop", w.buildShop)
	b.step("spares those who have the key, and sees why", w.spareKeyHolders)
	b.step("keeps a rule from a file as it is", w.keepRule)
	b.step("reorders by keyboard, mouse and finger", w.reorder)
	b.step("is told what is wrong, and where", w.makeMistakes)
	b.step("may only read", w.onlyRead)
}

// order gives a command over HTTP, and returns its outcome.
func (w workshop) order(b tab, command string, args map[string]any) gjson.Result {
	b.Helper()
	body, err := json.Marshal(map[string]any{"command": command, "args": args})
	must(b.T, err)
	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, w.proxy.URL+"/api/v1/rooms/square/do", bytes.NewReader(body))
	must(b.T, err)
	request.Header = http.Header{"Authorization": {"Bearer " + w.admin}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	must(b.T, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if must(b.T, err); response.StatusCode != http.StatusOK {
		b.Fatalf("%s: %s", command, body)
	}
	return gjson.ParseBytes(body)
}

func (w workshop) stored(b tab, key string) gjson.Result {
	b.Helper()
	return w.order(b, "rule show", map[string]any{"key": key}).Get("result.definition")
}

// holds checks a part of a stored rule, whose lines are joined by " | ".
func (w workshop) holds(b tab, key, part, want string) {
	b.Helper()
	var lines []string
	for _, line := range w.stored(b, key).Get(part).Array() {
		lines = append(lines, line.String())
	}
	if got := strings.Join(lines, " | "); got != want {
		b.Errorf("%s of rule %s is\n%s, want\n%s", part, key, got, want)
	}
}

func (w workshop) hears(b tab, player, text string) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	_, err := w.players[player].Await(ctx, text)
	must(b.T, err)
}

func (w workshop) reaches(b tab, player string, x, y int) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	p := w.players[player]
	must(b.T, p.Until(ctx, func() bool { at, _ := p.Position(); return at == grid.Point{X: x, Y: y} }))
}

// beginNew opens the form of a new definition, and gives it its key.
func (b tab) beginNew(section, key string) {
	b.Helper()
	b.click("#to-build")
	b.click(`a.kind[data-key="` + section + `"]`)
	b.click("#build-new")
	b.fill(editorRow("key")+" input", key)
}

func (b tab) markLocation(key string, x1, y1, x2, y2 int) {
	b.Helper()
	b.beginNew("locations", key)
	b.click(editorRow("region") + " .pick")
	b.dragTiles(x1, y1, x2, y2)
	b.saveAs("Saved location " + key)
}

func rulePart(name string) string { return `.rule-part[data-name="` + name + `"]` }

// addClause chooses a form in a part of the rule, and returns a function that gives the selectors of its fields.
func (b tab) addClause(part, form string) (field func(name string) string) {
	b.Helper()
	list := rulePart(part) + " > .stack"
	b.click(list + " > .palette > .add")
	b.click(list + ` > .palette [value="` + form + `"]`)
	if part != "on" {
		list += " > ol > li:last-child"
	}
	return func(name string) string { return list + ` .clause [data-name="` + name + `"]` }
}

// chooseOption types the start of an option's text, since a select's list is outside the page.
func (b tab) chooseOption(selector, text string) {
	b.Helper()
	b.sees(selector, text)
	b.focus(selector)
	b.press(text)
}

func (b tab) insertMember(field string) {
	b.Helper()
	b.click(field + " .insert")
	b.click(field + ` [value="{member}"]`)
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

	must(b.T, w.players["Visitor"].Walk(grid.Point{X: 11, Y: 8}).Wait(b.Context()))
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

	must(b.T, w.players["Mallory"].Type("!buy").Wait(b.Context()))
	must(b.T, w.players["Baker"].Type("!buy").Wait(b.Context()))
	w.hears(b, "Mallory", "The gold key costs 5 credits, in the shop.")
	w.hears(b, "Mallory", "Baker buys the gold key.")
	if keys := w.players["Baker"].Keys(); keys != grid.Gold {
		b.Errorf("the baker has the keys %v", keys)
	}
	b.photograph("rule-shop")
}

func (w workshop) spareKeyHolders(b tab) {
	b.buildAt("square/rules/trap")
	b.sees("#editor h2", "trap")
	b.chooseOption(b.addClause("if", "key")("name")+" select", "gold")
	b.click(rulePart("if") + ` [name="not"]`)
	b.saveAs("Saved rule trap")
	w.holds(b, "trap", "if", "not key:gold")
	b.sees(".rule-reading", "if they lack the gold key")

	w.order(b, "map teleport @"+baker+" to xy:10,8", nil)
	b.sees(".misses", "The condition not key:gold does not hold")
	b.chooseOption(".rule-runs select", "Mayor")
	b.click(".rule-runs button")
	b.sees(".trial", "The floor gives way under Mayor!")
	b.photograph("rule-runs")
}

// intricate has every shape of step, and lines that the bot would write otherwise.
const intricate = `{"key":"dig","on":"EMOTE  dig cn:挖","if":["gems<3"],"cooldown":"5s","again":"queue","do":[
	"!var add gems {member} 1",
	{"one_of":["say en:\"A gem!\" cn:\"宝石！\"",["credits grant {member} {gems}","wait 2 seconds"],[]]},
	{"each":"hall","do":["tell {member} <img src=x onerror=alert(1)>"]},
	"map teleport {member} to name:\"Town Hall\" noreplan"],"finally":["map route {member} 1,1 1,2"]}`

func (w workshop) keepRule(b tab) {
	w.order(b, "var define gems", nil)
	w.order(b, `rule add hello at:hall whisper:"Welcome!" grant:silver unless:admin`, nil)
	w.order(b, `rule add glow while:occupied:hall do:"say On." finally:"say Off."`, nil)
	w.order(b, "world save", map[string]any{"kind": "rules", "definition": json.RawMessage(intricate)})
	for _, key := range []string{"hello", "glow", "dig"} {
		before := w.stored(b, key).Raw
		b.buildAt("square/rules/" + key)
		b.sees("#editor h2", key)
		b.sees(".clause summary", " ")
		eval[bool](b, `document.querySelectorAll("#editor .clause > details").forEach(d => d.open = true), true`)
		b.until(`[...document.querySelectorAll(".clause > details > .stack")].every(e => e.firstChild)`)
		b.saveAs("Saved rule " + key)
		if after := w.stored(b, key).Raw; after != before {
			b.Errorf("got %s\nwant %s", after, before)
		}
	}
	b.sees(".each summary", markup)
	b.photograph("rule-intricate")

	b.sees(".rule-reading", "along 1,1 1,2")
	b.click(".one-of li li:nth-child(2) summary")
	b.fill(`.one-of [data-name="time"] input`, "3s")
	b.sees(".saving", "Not saved yet")
	b.saveAs("Saved rule dig")
	w.holds(b, "dig", "do.1.one_of.1", "credits grant {member} {gems} | wait 3s")
	w.holds(b, "dig", "do.0", "!var add gems {member} 1")
}

func (w workshop) reorder(b tab) {
	w.order(b, `rule add count on:"every 1h" do:"say 1" do:"say 2" do:"say 3"`, nil)
	b.buildAt("square/rules/count")
	b.sees(rulePart("do"), "say “3”")
	handle := func(n int) string { return fmt.Sprintf("%s li:nth-child(%d) > .handle", rulePart("do"), n) }
	at := func(n int) [2]float64 {
		return eval[[2]float64](b, `{ const r = document.querySelector(%q).getBoundingClientRect(); [r.x + r.width/2, r.y + r.height/2] }`, handle(n))
	}
	inOrder := func(want string) {
		b.Helper()
		b.until(`document.querySelector(%q).textContent.replace(/\D/g, "") == %q`, rulePart("do")+" ol", want)
	}
	b.focus(handle(1))
	b.press(kb.ArrowDown, kb.ArrowDown)
	inOrder("231")
	b.do(chromedp.DragAndDropXY(at(1)[0], at(1)[1], at(2)[0], at(2)[1]+8, 2))
	inOrder("321")

	b.do(chromedp.EmulateViewport(390, 800, chromedp.EmulateTouch))
	b.prefer("dark")
	eval[bool](b, `document.querySelector(%q).scrollIntoView({block: "center"}), true`, handle(2))
	touch := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
		must(b.T, err)
	}
	from, to := at(3), at(1)
	touch("touchStart", &input.TouchPoint{X: from[0], Y: from[1]})
	touch("touchMove", &input.TouchPoint{X: to[0], Y: to[1] - 8})
	touch("touchEnd")
	inOrder("132")
	b.saveAs("Saved rule count")
	w.holds(b, "count", "do", "say 1 | say 3 | say 2")
	b.click(rulePart("do") + " li summary")
	b.sees(rulePart("do")+" .insert", "Insert")
	b.click(rulePart("do") + " .palette > .add")
	b.sees(".offers", "Wait")
	b.until("document.documentElement.scrollWidth <= 390")
	b.photograph("rule-phone")
	b.press(kb.Escape)
	b.do(chromedp.EmulateViewport(1280, 800))
	b.prefer("light")
}

func (w workshop) makeMistakes(b tab) {
	b.expectRefusals()
	b.beginNew("rules", "oops")
	b.click("#build-save")
	b.sees(rulePart("on")+" > .error", "Choose what sets the rule off.")
	b.fill(b.addClause("on", "every")("time")+" input", "soon")
	b.sees(".problem", "no length of time")
	b.fill(rulePart("on")+` [data-name="time"] input`, "1h")
	b.seesNo(".problem")

	text := b.addClause("do", "say")("text")
	b.click("#build-save")
	b.sees(text+" > .error", "This is needed.")
	b.click(text + " .insert")
	b.sees(text+" .placeholders", "Add a variable") // this trigger has neither a member nor a text
	b.fill(text+" input", "Hello, {member}.")
	b.click("#build-save")
	b.sees(rulePart("do")+" .clause > .error", "needs a member")
	b.photograph("rule-mistake")
	b.replyToQuestions(true)
	b.buildAt("square/rules")
	b.sees(".rule-reading", "While someone is in hall then say “On.” finally say “Off.”")
	b.photograph("rule-list")
}

func (w workshop) onlyRead(b tab) {
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(w.proxy.URL+"/#token="+w.auditor))
	b.sees("#link", "Live")
	b.buildAt("square/rules/trap")
	b.sees(rulePart("do"), "teleport the member to cellar")
	b.sees(".rule-runs", "need a full token")
	b.seesNo(".rule-form button")
}
