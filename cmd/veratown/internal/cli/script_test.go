package cli

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var updateScripts = flag.Bool("update", false, "rewrite the files that scripts compare with cmp")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"veratown": func() { os.Exit(scriptMain(os.Args[1:])) },
		"exits":    func() { os.Exit(scriptExits(os.Args[1:])) },
	})
}

// TestScripts runs testdata/script/*.txtar. Besides testscript's own commands,
// a script has "veratown ARGS", and "exits N veratown ARGS", which succeeds
// only if the exit status is N.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *updateScripts,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each success takes a second
			return nil
		},
	})
}

func scriptMain(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return Main(ctx, args, os.Stdin, os.Stdout, os.Stderr)
}

func scriptExits(args []string) int {
	if len(args) < 2 || args[1] != "veratown" {
		fmt.Fprintln(os.Stderr, "usage: exits N veratown ARGS")
		return 1
	}
	if got := strconv.Itoa(scriptMain(args[2:])); got != args[0] {
		fmt.Fprintf(os.Stderr, "exit status %s, want %s\n", got, args[0])
		return 1
	}
	return 0
}
