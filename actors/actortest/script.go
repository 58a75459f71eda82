package actortest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// RunScripts runs each file that pattern matches as a subtest, on a town of its own.
//
// A script is a series of blocks: some lines of input, "----", and the trace
// that they should give (see [Town.Trace]), up to a blank line. With rewrite, the
// traces in the files are replaced by those that the town gives.
//
//	room admins=(bot,1)
//	join 1 at=0,0
//	join 2 at=3,5
//	command from=1 "map teleport @2 to xy:5,5"
//	----
//	→ 1: Teleporting #2 to 5,5.
//	→ 2: #1 is moving you. Type /bot stop to stay.
//	→ 2: teleport 5,5
//
// The inputs are:
//
//	room [admins=(bot,1)] [mode=Hybrid] [unqualified]   must come first
//	map [mode=Hybrid]              an admin replaces the map
//	| ..#..                        after room or map: a row for [grid.ParseSketch]
//	join N [at=X,Y]                leave N
//	position N at=X,Y              admins (bot,1)
//	command from=N "line"          as /bot
//	say from=N as=Chat "content"   any message
//	sync EVENT JSON                any server event
//	obey 500ms                     members report each teleport so much later
//	wait 5s                        drop
//	crash | stop | start           log down | log up
//	panic member/plaza/2           show action route.started
//	# a comment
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
			s := &script{t: t, path: path, opts: opts}
			text := s.run(strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace(string(data)), rewrite)
			if rewrite && !t.Failed() {
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

type script struct {
	t    *testing.T
	path string
	opts Options
	tn   *Town
	line int
}

// run plays text, and returns it with the traces that the town gave.
func (s *script) run(text string, rewrite bool) string {
	var out []string
	lines, unchecked := strings.Split(strings.TrimRight(text, "\n"), "\n"), false
	// block returns the lines after the current one that keep accepts.
	block := func(keep func(string) bool) (taken []string) {
		for ; s.line < len(lines) && keep(lines[s.line]); s.line++ {
			taken = append(taken, strings.TrimRight(lines[s.line], " \t"))
		}
		return taken
	}
	for s.line < len(lines) {
		out = append(out, lines[s.line])
		line := strings.TrimSpace(lines[s.line])
		s.line++
		switch {
		case line == "" || line[0] == '#':
		case line == "----":
			at, got := s.line, s.town().Trace()
			want := block(func(l string) bool { return strings.TrimSpace(l) != "" })
			if g, w := strings.Join(got, "\n"), strings.Join(want, "\n"); g != w && !rewrite {
				s.t.Fatalf("%s:%d: the trace is\n%s\n\nbut the script expects\n%s", s.path, at, g, w)
			}
			out, unchecked = append(out, got...), false
		default:
			sketch := block(func(l string) bool { return strings.HasPrefix(strings.TrimSpace(l), "|") })
			out, unchecked = append(out, sketch...), true
			s.do(line, strings.ReplaceAll(strings.Join(sketch, "\n"), "|", ""))
		}
	}
	if unchecked {
		s.fail("the last input has no ---- after it")
	}
	return strings.Join(out, "\n") + "\n"
}

func (s *script) town() *Town {
	if s.tn == nil {
		s.fail("a script begins with room")
	}
	return s.tn
}

func (s *script) fail(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("%s:%d: "+format, append([]any{s.path, s.line}, args...)...)
}
