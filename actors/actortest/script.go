package actortest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/veratown-bot/veratown/actors/script"
)

// RunScripts runs each file that pattern matches as a subtest, on a town of its own.
//
// A script is a series of blocks: some lines of input, "----", and the trace
// that they should give (see [Town.Trace]), up to a blank line. With rewrite, the
// traces in the files are replaced by those that the town gives.
//
//	# A comment.
//	room admins=(bot,1)
//	join 1 at=0,0
//	join 2 at=3,5
//	command from=1 "map teleport @2 to xy:5,5"
//	----
//	→ 1: Teleporting #2 to 5,5.
//	→ 2: #1 is moving you. Type /bot stop to stay.
//	→ 2: teleport 5,5
//
// [Inputs] lists the inputs. The first must be "room".
func RunScripts(t *testing.T, pattern string, opts Options, rewrite bool) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("actortest: no script matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &scenario{t: t, path: path, opts: opts, rewrite: rewrite}
			if text := s.run(string(data)); text != string(data) && !t.Failed() {
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// A scenario is a script that is being played.
type scenario struct {
	t       tester
	path    string
	opts    Options
	rewrite bool
	// game is nil unless it is a game's test.
	game *game

	tn *Town
	// line counts the lines that have been read.
	lines []string
	line  int
}

// run plays text. If it rewrites and a trace differs, it returns a new text, and otherwise the same.
func (s *scenario) run(text string) string {
	s.lines = strings.Split(strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace(text), "\n"), "\n")
	if !slices.ContainsFunc(s.lines, isRule) {
		s.t.Fatalf("%s has no line ----, so it checks nothing", s.path)
	}
	var out []string
	unchecked, differs := false, false
	for s.line < len(s.lines) {
		out = append(out, s.lines[s.line])
		line := strings.TrimSpace(s.lines[s.line])
		s.line++
		switch {
		case !hasContent(line):
		case isRule(line):
			got, same := s.check()
			out, unchecked, differs = append(out, got...), false, differs || !same
		default:
			sketch := s.take(func(l string) bool { return strings.HasPrefix(strings.TrimSpace(l), "|") })
			out, unchecked = append(out, sketch...), true
			s.do(line, strings.ReplaceAll(strings.Join(sketch, "\n"), "|", ""))
		}
	}
	if unchecked {
		s.fail("the last input has no ---- after it")
	}
	if !differs {
		return text
	}
	return strings.Join(out, "\n") + "\n"
}

// hasContent reports whether a line is neither blank nor a comment.
func hasContent(line string) bool { return strings.TrimSpace(line) != "" && line[0] != '#' }

// isRule reports whether a line is the one between inputs and their trace.
func isRule(line string) bool {
	return strings.HasPrefix(line, "---") && strings.Trim(line, "- \t") == ""
}

// take reads lines for as long as keep accepts them.
func (s *scenario) take(keep func(string) bool) (taken []string) {
	for ; s.line < len(s.lines) && keep(s.lines[s.line]); s.line++ {
		taken = append(taken, strings.TrimRightFunc(s.lines[s.line], unicode.IsSpace))
	}
	return taken
}

// check reads an expected trace, and compares the town's with it.
func (s *scenario) check() (got []string, same bool) {
	got, rule := printable(s.town().Trace()), s.line
	want := s.take(hasContent)
	if i := slices.IndexFunc(want, isRule); i >= 0 {
		s.failAt(rule+1+i, "a trace ends at a blank line, so put one before the inputs above this line")
	}
	if len(errorsIn(got)) > len(errorsIn(want)) {
		s.failAt(rule, "the game has failed:\n%s\nIf it is meant to, write the word error below ----, on a line for each failure, and rewrite the test.", withCauses(got))
	}
	if same = slices.Equal(got, want); !same && !s.rewrite {
		first := 0
		for first < min(len(got), len(want)) && got[first] == want[first] {
			first++
		}
		s.failAt(rule+1+first, "the trace differs (- expected, + played):\n%s\nIf the played one is right, rewrite the test.", difference(want, got))
	}
	return got, same
}

// printable returns a trace as a script holds it: with no blank line, and nothing that steers a terminal.
func printable(trace []string) (lines []string) {
	for _, entry := range trace {
		for i, line := range strings.Split(entry, "\n") {
			line = strings.Map(func(r rune) rune {
				if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
					return ' '
				}
				return r
			}, line)
			if i > 0 && !strings.HasPrefix(line, indent) {
				line = indent + line
			}
			if line = strings.TrimRightFunc(line, unicode.IsSpace); line != "" {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// errorsIn returns the lines of a trace that are about a game's failed call.
func errorsIn(trace []string) []string {
	return slices.DeleteFunc(slices.Clone(trace), func(line string) bool { return !strings.HasPrefix(line+" ", script.CallFailed+" ") })
}

// withCauses returns a trace's errors, each after the few lines that have led up to it.
func withCauses(trace []string) string {
	const before = 5
	var lines []string
	for i, line := range trace {
		ahead := trace[i:min(i+before+1, len(trace))]
		if len(errorsIn(ahead)) > 0 {
			lines = append(lines, line)
		} else if len(lines) == 0 || lines[len(lines)-1] != "…" {
			lines = append(lines, "…")
		}
	}
	return strings.Join(lines, "\n")
}

// difference returns the lines that differ, with a few around them.
func difference(want, got []string) string {
	const most, headings = 40, 4
	text := func(lines []string) []byte { return []byte(strings.Join(append(slices.Clone(lines), ""), "\n")) }
	lines := strings.Split(strings.TrimSuffix(string(diff.Diff("", text(printable(want)), "", text(got))), "\n"), "\n")
	lines = lines[min(headings, len(lines)):]
	for i, line := range lines {
		if lines[i] = line[:1] + " " + line[1:]; line[0] == '@' {
			lines[i] = "  …"
		}
	}
	if len(lines) > most {
		lines = append(lines[:most], "  …")
	}
	return strings.Join(lines, "\n")
}

// town returns the town. A game's test may leave out its first line.
func (s *scenario) town() *Town {
	if s.tn == nil && s.game == nil {
		s.fail("a script begins with room")
	} else if s.tn == nil {
		s.do("room", "")
	}
	return s.tn
}

func (s *scenario) fail(format string, args ...any) {
	s.t.Helper()
	s.failAt(s.line, format, args...)
}

func (s *scenario) failAt(line int, format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("%s:%d: %w", s.path, line, fmt.Errorf(format, args...))
}
