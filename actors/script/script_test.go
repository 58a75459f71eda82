package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// testPrelude calls a game, which is a function here.
const testPrelude = `(game, input, ask) => game(input, ask)`

// program has game.js, and further files as names and sources in turn.
func program(main string, more ...string) *Program {
	p := &Program{Prelude: testPrelude, Files: map[string]string{Main: main}}
	for i := 0; i < len(more); i += 2 {
		p.Files[more[i]] = more[i+1]
	}
	return p
}

// handler is a program that runs body on its second line.
func handler(body string) *Program {
	return program("export default (input, ask) => {\n" + body + "\n}")
}

// A caller answers each question with itself, unless it has onAsk.
type caller struct {
	input  string
	onAsk  func(question string) string
	begins int
}

func (c *caller) Begin() string {
	c.begins++
	return c.input
}

func (c *caller) Ask(question string) string {
	if c.onAsk == nil {
		return question
	}
	return c.onAsk(question)
}

func newChild(t testing.TB) *Child {
	c := NewChild(nil)
	t.Cleanup(c.Close)
	return c
}

func forEachEngine(t *testing.T, test func(*testing.T, Engine)) {
	t.Run("InProcess", func(t *testing.T) { test(t, InProcess{}) })
	t.Run("Child", func(t *testing.T) { test(t, newChild(t)) })
}

// outcome returns a call's output, or its fault's reason and text.
func outcome(ctx context.Context, e Engine, p *Program, c *caller) string {
	output, err := e.Call(ctx, p, cmp.Or(c, &caller{}))
	if fault, ok := errors.AsType[*Error](err); ok {
		return fmt.Sprintf("%s %v", fault.Reason, fault)
	} else if err != nil {
		return err.Error()
	}
	return output
}

func TestOutputsAndFaults(t *testing.T) {
	const (
		fine     = "export default () => 'fine'"
		onlyOwn  = `a game can import only its own files, by paths such as "./cards.js"`
		notError = `which is not an Error: write throw new Error(…)`
		dynamic  = `import() is not available, so use an import statement`
	)
	tests := []struct {
		p    *Program
		want string
	}{
		{program(`import { x } from "./lib/a.js"; export default () => x`, "lib/a.js", `export { x } from "../b.js"`, "b.js", `export const x = "b"`), "b"},
		{program("\uFEFFconst x = await 1;\r\n" + fine), "fine"},
		{handler(`globalThis.n = (globalThis.n ?? 0) + 1; return String(n)`), "1"},
		{program(`const seen = [typeof ask, typeof std, typeof os, typeof print, typeof require]; export default () => [...new Set(seen)].join()`), "undefined"},
		{handler(`const f = (n) => n && 1 + f(n - 1); return String(f(1600))`), "1600"},

		{handler(`null.x`), "threw game.js:2: TypeError: cannot read property 'x' of null"},
		{handler(`JSON.parse("{")`), "threw game.js:2: SyntaxError: expecting property name"},
		{&Program{"(game) => game(() => {\n\n\nthrow new RangeError('no') })", handler(`input()`).Files}, "threw game.js:2: RangeError: no"},
		{program(`import { f } from "./我的 (new) cards.js"; export default f`, "我的 (new) cards.js", "\n\nexport function f() { throw new Error('坏') }"), "threw 我的 (new) cards.js:3: Error: 坏"},
		{handler(`let let`), "threw game.js:2: SyntaxError: variable name expected"},
		{program(`import "./a b.js"`, "a b.js", "\n\n}"), "threw a b.js:3: SyntaxError: unexpected token in expression: '}'"},
		{program("\nnothing()\n" + fine), "threw game.js:2: ReferenceError: 'nothing' is not defined"},
		{program("await 1\nthrow new Error('late')"), "threw game.js:2: Error: late"},
		{program("// await\nawait new Promise(() => {})\n" + fine), "threw game.js:2: it awaits something that never comes: set a timer, or use on.done"},
		{handler(`Promise.resolve().then(() => ask("lost")); return ""`), "threw game.js:2: a handler can't leave work to a promise: set a timer, or use on.done"},
		{program(`export const game = {}`), "threw game.js:1: it has no default export: write export default { … }"},
		{program("import { x } from './a.js'\nimport {\n  y,\n} from './a.js'", "a.js", "export const x = 1"), "threw game.js:3: SyntaxError: Could not find export 'y' in module 'a.js'"},
		{&Program{Prelude: testPrelude}, "threw the game has no game.js"},
		{handler("if (input) throw 'first'\nthrow 'second'"), `threw game.js:3: it threw "second", ` + notError},
		{handler("ask('Now throw the dice.')\nthrow { message: 'no' + 'pe' }"), `threw game.js:3: it threw "nope", ` + notError},
		{handler(`throw null`), `threw game.js:2: it threw "null", ` + notError},
		{handler(`throw new Error("x".repeat(1e6))`), "threw game.js:2: Error: " + strings.Repeat("x", 993)},

		{program("\nimport * as os from 'os'"), `threw game.js:2: it can't import "os": ` + onlyOwn},
		{program(`import "/etc/passwd"`), `threw game.js:1: it can't import "/etc/passwd": ` + onlyOwn},
		{program(`import "./lib/a.js"`, "lib/a.js", "\nimport 'http://example.invalid/x.js'"), `threw lib/a.js:2: it can't import "http://example.invalid/x.js": ` + onlyOwn},
		{program(`import "./lib/../../x.js"`, "x.js", ""), `threw game.js:1: it can't import "./lib/../../x.js": that is outside the game`},
		{program(`import "./cards"`, "cards.js", ""), `threw game.js:1: it can't import "./cards": the game has no such file`},
		{program("\nawait import('./a.js').catch(() => {})\n"+fine, "a.js", ""), `threw game.js:2: it can't import "./a.js": ` + dynamic},
		{handler(`import("std"); return ""`), `threw game.js:2: it can't import "std": ` + dynamic},

		{handler(`const f = () => f() + 1; f()`), "threw game.js:2: InternalError: stack overflow"},
		{handler(`for (let s = "x"; ; ) s += s`), "out_of_memory game.js:2: it needed over 64 MiB"},
		{handler(`for (const all = []; ; ) all.push(new Uint8Array(8 << 20))`), "out_of_memory game.js:2: it needed over 64 MiB"},
		{handler(`try { ask("x".repeat(5 << 20)) } catch {} return ""`), "out_of_memory game.js:2: something that it has passed to the bot takes over 4 MiB"},
		{handler(`return "x".repeat(5 << 20)`), "out_of_memory its state takes over 4 MiB"},
	}
	forEachEngine(t, func(t *testing.T, e Engine) {
		for _, tt := range tests {
			for range 2 { // the second may find a machine prepared
				if got := outcome(t.Context(), e, tt.p, nil); got != tt.want {
					t.Errorf("%s\n got %s\nwant %s", tt.p.Files[Main], got, tt.want)
					break
				}
			}
		}
	})
}

func TestTextsPassIntact(t *testing.T) {
	const text = "a\x00b😀中\xed\xa0\xbd" // which ends in half a surrogate pair
	p := handler(`return ask(input) + (input === "a\0b😀中\ud83d")`)
	forEachEngine(t, func(t *testing.T, e Engine) {
		if got := outcome(t.Context(), e, p, &caller{input: text}); got != text+"true" {
			t.Errorf("got %q", got)
		}
	})
}

func TestACancelledCallAsksNoMore(t *testing.T) {
	forEachEngine(t, func(t *testing.T, e Engine) {
		ctx, cancel := context.WithCancel(t.Context())
		asked := 0
		c := &caller{onAsk: func(string) string { asked++; cancel(); return "" }}
		if _, err := e.Call(ctx, handler(`for (;;) try { ask("") } catch {}`), c); !errors.Is(err, context.Canceled) || asked != 1 {
			t.Errorf("got %v after %d questions", err, asked)
		}
	})
}

func TestInProcessStopsAnEndlessLoop(t *testing.T) {
	t.Parallel()
	if got := outcome(t.Context(), InProcess{}, program("let n = Math.abs(1);\n\nwhile (true) n++;"), nil); got != "out_of_time game.js:3: it took over 1 s" {
		t.Error(got)
	}
}

// usualGame is about as long as a game's script.
func usualGame(body string) *Program {
	var helpers strings.Builder
	for i := range 60 {
		fmt.Fprintf(&helpers, "export function f%d(g, { member }) { if (g.state.players.includes(member.number)) g.say(`${member.name} is in.`); }\n", i)
	}
	p := handler(body)
	p.Files[Main] += "\n" + helpers.String()
	p.Prelude = strings.ReplaceAll(helpers.String(), "export ", "") + testPrelude
	return p
}

// BenchmarkCall makes one call after another, so it includes loading. Ready has each wait for its machine first.
func BenchmarkCall(b *testing.B) {
	p := usualGame(`return ask(input)`)
	for name, e := range map[string]Engine{"InProcess": InProcess{}, "Child": newChild(b)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := outcome(b.Context(), e, p, &caller{input: "x"}); got != "x" {
					b.Fatal(got)
				}
			}
		})
	}
}

func BenchmarkAsk(b *testing.B) {
	const asks = 1000
	p, e := handler(fmt.Sprintf(`for (let i = 0; i < %d; i++) ask("x"); return "x"`, asks)), newChild(b)
	for b.Loop() {
		if got := outcome(b.Context(), e, p, nil); got != "x" {
			b.Fatal(got)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*asks), "ns/ask")
}

// BenchmarkLargestState reads and writes 1 MiB of JSON: of a usual kind, and of the kinds that take most memory.
func BenchmarkLargestState(b *testing.B) {
	p := handler(`return JSON.stringify(JSON.parse(input))`)
	for name, item := range map[string]string{"Records": `{"name":"Alice","wins":12}`, "Objects": `{}`, "Arrays": `[0]`} {
		state := "[" + strings.Repeat(item+",", 1<<20/(len(item)+1)-1) + item + "]"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := outcome(b.Context(), InProcess{}, p, &caller{input: state}); got != state {
					b.Fatalf("%.100s", got)
				}
			}
		})
	}
}
