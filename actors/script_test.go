package actors_test

import (
	"flag"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
)

var rewrite = flag.Bool("rewrite", false, "replace the traces in the script files")

func TestScripts(t *testing.T) {
	actortest.RunScripts(t, "testdata/*/*.txt", actortest.Options{}, *rewrite)
}
