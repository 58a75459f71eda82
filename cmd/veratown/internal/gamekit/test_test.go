package gamekit

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/world"
)

var rewrite = flag.Bool("rewrite", false, "replace the traces and the generated files")

func TestATraceShowsEachEffect(t *testing.T) {
	if err := Test(t.Context(), "testdata/sampler", TestOptions{Rewrite: *rewrite}); err != nil {
		t.Error(err)
	}
}

// playSampler plays a test of the sampler, and returns what the file holds afterwards.
func playSampler(t *testing.T, test string, rewrite bool) (string, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "tests", "it.txt")
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata/sampler")), os.RemoveAll(filepath.Dir(path)),
		os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(test), 0o600)); err != nil {
		t.Fatal(err)
	}
	failure := Test(t.Context(), dir, TestOptions{Rewrite: rewrite})
	after, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(after), failure
}

func TestAFailureNamesItsLineAndRewritesNothing(t *testing.T) {
	for _, tc := range []struct {
		test, want string
		rewrite    bool
	}{
		{"join 2\ncredits 2 3\n----\ncredits 2: 0\ncredits 3: 1\n", "it.txt:5: the trace differs (- expected, + played):\n  credits 2: 0\n- credits 3: 1\n+ credits 3: 0", false},
		{"join 2\ncommand from=2 \"oops\"\n----\n", "it.txt:3: the game has failed:\nerror commands.oops: game.js:24: TypeError", true},
		{"join 2\n----\nleave 2\n----\n", "it.txt:4: a trace ends at a blank line", true},
		{"comand from=2 \"roll\"\n----\n", `it.txt:1: unknown input "comand". Did you mean command?`, true},
		{"command from=2 \"roll\"\n----\n", "it.txt:1: member 2 is not in the room, so write join 2 first", true},
		{"join 2\ncommand 2 \"roll\"\n----\n", "it.txt:2: the member is missing. Write it like: command from=N", true},
		{"join 2\ncredits 2 3 4 5 6 7 8\ncommand from=2 \"oops\"\n----\n", "failed:\n…\ncredits 4: 0\n", true},
		{"game at=nowhere\n----\n", "can't be installed", true},
		{"wait 8d\n----\n", "168 hours", true},
		{"# To do.\n", "checks nothing", true},
	} {
		if after, err := playSampler(t, tc.test, tc.rewrite); err == nil || !strings.Contains(err.Error(), tc.want) || after != tc.test {
			t.Errorf("%q became %q, with the error %v; want %q", tc.test, after, err, tc.want)
		}
	}
}

func TestAnAbsentMembersNameOutlastsARestart(t *testing.T) {
	after, err := playSampler(t, "join 2 name=Ann\nleave 2\nwait 10s\ncrash\nstart\ndo \"credits @2\"\n----\n", true)
	if err != nil || !strings.Contains(after, "Ann #2 has") {
		t.Errorf("got %s, %v", after, err)
	}
}

func TestAHandlerThatNothingCallsIsFound(t *testing.T) {
	g := world.Game{Key: "toy", Files: map[string]string{"game.js": "export default { on: { join() {}, bell() {}, arrive(g) { g.do`game send toy bell` } } }"}}
	if got := (Town{}).uncalled(t.Context(), g); !slices.Equal(got, []string{"join"}) {
		t.Errorf("got %q", got)
	}
}

func TestDrawsDependOnlyOnTheSeedAndOnEarlierDraws(t *testing.T) {
	rolls := func(first, between string) string {
		const roll = "command from=2 \"roll\"\n"
		after, err := playSampler(t, first+"join 2\n"+roll+between+roll+"state rolls\n----\n", true)
		if err != nil {
			t.Fatal(err)
		}
		return after[strings.LastIndex(after, "["):]
	}
	plain := rolls("", "")
	if busy := rolls("join 3 credits=5\n", "command from=3 \"lines\"\ncommand from=3 \"buy\"\nwait 2m\n"); busy != plain {
		t.Errorf("other calls have changed the draws from %s to %s", plain, busy)
	}
	if rolls("game seed=1\n", "") == plain {
		t.Errorf("another seed also draws %s", plain)
	}
}
