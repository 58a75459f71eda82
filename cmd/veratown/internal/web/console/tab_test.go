package console_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is for a busy machine; a passing test never uses it up.
const patience = 30 * time.Second

func findBrowser(t testing.TB) string {
	for _, name := range []string{os.Getenv("VERATOWN_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const why = "no browser: install Chromium, or name one in VERATOWN_TEST_BROWSER"
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
	return ""
}

// shareBrowser lets a test run beside the others, or skips it if there is no browser.
func shareBrowser(t *testing.T) {
	findBrowser(t)
	t.Parallel()
}

// A tab is a browser's page, driven with real mouse and key events.
type tab struct {
	testing.TB
	ctx    context.Context
	faults *faults
}

// faults are the page's errors, and its requests to other origins.
type faults struct {
	sync.Mutex
	list []string
	// refusalsDue excuses failed requests, while a test provokes them.
	refusalsDue bool
	// excused has the requests that were made meanwhile, whose answers may come in the next step.
	excused map[network.RequestID]bool
}

// chromium is the one browser that all the tests share. The first to need it starts it.
var chromium struct {
	sync.Once
	ctx  context.Context
	stop context.CancelFunc
	err  error
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

// openTab opens a page in a window of its own. Each town has its own origin, and so its own storage.
func openTab(t testing.TB, origin string) tab {
	browser := findBrowser(t)
	chromium.Do(func() {
		chromium.ctx, chromium.stop = chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(browser), chromedp.DisableGPU,
			chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		)...)
		chromium.ctx, _ = chromedp.NewContext(chromium.ctx) // it ends with the allocator
		chromium.err = chromedp.Do(chromium.ctx)
	})
	must(t, chromium.err)
	ctx, cancel := chromedp.NewContext(chromium.ctx)
	t.Cleanup(cancel)
	f := &faults{excused: map[network.RequestID]bool{}}
	must(t, chromedp.Listen(ctx, func(event any) {
		f.Lock()
		defer f.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			f.list = append(f.list, fmt.Sprintf("exception: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			excused := e.Entry.Source == "network" && (f.refusalsDue || f.excused[e.Entry.NetworkRequestID])
			if e.Entry.Level == "error" && !excused {
				f.list = append(f.list, e.Entry.Text+" "+e.Entry.URL)
			}
		case *network.EventRequestWillBeSent:
			f.excused[e.RequestID] = f.refusalsDue
			// The browser draws its own date picker from a data URL.
			if url := e.Request.URL; !strings.HasPrefix(url, origin+"/") && !strings.HasPrefix(url, "data:") {
				f.list = append(f.list, "a request for "+url)
			}
		}
	}))
	_, err := chromedp.Call(ctx, network.Enable, network.EnableParams{})
	must(t, err)
	// Only one window has the focus, and each page must act as if it did.
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(t, err)
	return tab{t, ctx, f}
}

// openConsole opens a tab that is signed in, on a desk by day.
func openConsole(t testing.TB, origin, secret string) tab {
	b := openTab(t, origin)
	b.onDesk()
	b.do(chromedp.Navigate(origin + "/#token=" + secret))
	b.sees("#link", "Live")
	return b
}

func (b tab) onDesk() {
	b.do(chromedp.EmulateViewport(1280, 800))
	b.prefer("light")
}

func (b tab) onPhone() {
	b.do(chromedp.EmulateViewport(390, 800))
	b.prefer("dark")
}

// step runs a subtest, which also fails on any fault. Each builds on the last, so a failure ends them.
func (b tab) step(name string, test func(tab)) {
	if !b.TB.(*testing.T).Run(name, func(t *testing.T) {
		defer func() {
			b.faults.Lock()
			defer b.faults.Unlock()
			for _, fault := range b.faults.list {
				t.Error(fault)
			}
			b.faults.refusalsDue = false
		}()
		test(tab{t, b.ctx, b.faults})
	}) {
		b.FailNow()
	}
}

func (b tab) expectRefusals() {
	b.faults.Lock()
	defer b.faults.Unlock()
	b.faults.refusalsDue = true
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.TB, chromedp.Do(ctx, steps...))
}

func eval[T any](b tab, format string, args ...any) T {
	b.Helper()
	v, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf(format, args...)))
	must(b.TB, err)
	return v
}

// until waits for a JavaScript condition.
func (b tab) until(format string, args ...any) {
	b.Helper()
	await[bool](b, "!!("+format+")", args...)
}

// await waits until a JavaScript expression is truthy, and returns its value.
func await[T any](b tab, format string, args ...any) T {
	b.Helper()
	condition := fmt.Sprintf(format, args...)
	v, err := chromedp.Run(b.ctx, chromedp.Poll[T](condition,
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience)))
	if err != nil {
		b.photograph("failure-" + filepath.Base(b.Name()))
		b.Fatalf("waiting for %s: %v\nThe page says:\n%s", condition, err, eval[string](b, "document.body.innerText"))
	}
	return v
}

// sees waits for a visible element that holds text.
func (b tab) sees(selector, text string) {
	b.Helper()
	b.until("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

func (b tab) seesNo(selector string) {
	b.Helper()
	b.until("![...document.querySelectorAll(%q)].some(e => e.checkVisibility())", selector)
}

func (b tab) seesAt(member, tile string) {
	b.Helper()
	b.sees(`#members [data-key="`+member+`"] .mono`, tile)
}

// aim finds an element, brings it into view and returns its middle, if nothing but its row's link covers that.
// The page may move before the mouse gets there. A click that lands elsewhere is swallowed, and leaves missed set.
const aim = `((find) => {
	const e = find();
	if (!e) return;
	let under;
	const middle = () => {
		const r = e.getClientRects()[0], at = [r.x + r.width/2, r.y + r.height/2];
		under = document.elementFromPoint(...at);
		return (e.closest("li") ?? e).contains(under) && at;
	};
	e.scrollIntoView({block: "nearest"});
	const at = middle() || (e.scrollIntoView({block: "center"}), middle());
	if (!at) return;
	window.missed = true;
	window.aiming = new AbortController();
	for (const type of ["pointerdown", "mousedown", "click"]) addEventListener(type, (event) => {
		if (event.target !== under && !find()?.contains(event.target)) event.preventDefault(), event.stopImmediatePropagation();
		else if (type === "click") missed = false, aiming.abort();
	}, {capture: true, signal: aiming.signal});
	return at;
})(() => [...document.querySelectorAll(%q)].find(e => e.checkVisibility() && !e.matches(':disabled, [aria-disabled="true"]')))`

// click clicks an element, and tries again if it has moved away meanwhile, as a person would.
func (b tab) click(selector string) {
	b.Helper()
	for range 10 {
		at := await[[2]float64](b, aim, selector)
		b.do(chromedp.MouseClickXY(at[0], at[1]))
		if !eval[bool](b, "window.aiming?.abort(), !!window.missed") {
			return
		}
	}
	b.Fatalf("%s keeps moving away from the mouse", selector)
}

func (b tab) press(keys ...string) {
	b.Helper()
	b.do(chromedp.KeyEvent(strings.Join(keys, "")))
}

func (b tab) fill(selector, text string) {
	b.Helper()
	b.click(selector)
	eval[bool](b, "document.activeElement.select(), true")
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	must(b.TB, err)
}

func (b tab) focus(selector string) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)))
}

// tile waits for the map, and returns where a tile's middle is in the window.
func (b tab) tile(x, y int) (left, top float64) {
	b.Helper()
	b.sees("#drawing:has(#terrain > *)", "")
	at := eval[[2]float64](b, `{
		const p = new DOMPoint(%d*32+16, %d*32+16).matrixTransform(document.getElementById("drawing").getScreenCTM());
		[p.x, p.y] }`, x, y)
	return at[0], at[1]
}

func (b tab) clickTile(x, y int) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.tile(x, y)))
}

func (b tab) dragTiles(x1, y1, x2, y2 int) {
	b.Helper()
	fromX, fromY := b.tile(x1, y1)
	toX, toY := b.tile(x2, y2)
	b.do(chromedp.DragAndDropXY(fromX, fromY, toX, toY, 2))
}

func (b tab) prefer(scheme string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	must(b.TB, err)
}

// photograph saves the page in the directory VERATOWN_TEST_SCREENSHOTS, if that is set.
func (b tab) photograph(name string) {
	b.Helper()
	if dir := os.Getenv("VERATOWN_TEST_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		must(b.TB, err)
		must(b.TB, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600))
	}
}
