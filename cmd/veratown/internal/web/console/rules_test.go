package console_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc/grid"
)

// A workshop is a town in which rules are built.
type workshop struct{ *town }

// order gives a command over HTTP, and returns its outcome.
func (w workshop) order(b tab, command string, args map[string]any) gjson.Result {
	b.Helper()
	body, err := json.Marshal(map[string]any{"command": command, "args": args})
	must(b.TB, err)
	request, err := http.NewRequestWithContext(b.Context(), http.MethodPost, w.proxy.URL+"/api/v1/rooms/square/do", bytes.NewReader(body))
	must(b.TB, err)
	request.Header = http.Header{"Authorization": {"Bearer " + w.admin}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	must(b.TB, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if must(b.TB, err); response.StatusCode != http.StatusOK {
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

func (w workshop) reaches(b tab, player string, x, y int) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	p := w.players[player]
	must(b.TB, p.Until(ctx, func() bool { at, _ := p.Position(); return at == grid.Point{X: x, Y: y} }))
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
	w.order(b, `location add hall rect:1,1,5,5 name:"Town Hall"`, nil)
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
		must(b.TB, err)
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
	b.onDesk()
	b.buildAt("square/rules/trap")
	b.sees(rulePart("do"), "teleport the member to cellar")
	b.sees(".rule-runs", "need a full token")
	b.seesNo(".rule-form button")
}
