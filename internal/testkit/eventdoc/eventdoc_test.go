package eventdoc_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/eventdoc"
)

var rewrite = flag.Bool("rewrite", false, "write docs/developers/events.md afresh")

func TestReferenceIsCurrent(t *testing.T) {
	const name = "../../../docs/developers/events.md"
	catalog, err := events.NewCatalog(actors.EventTypes()...)
	if err != nil {
		t.Fatal(err)
	}
	want, err := eventdoc.Reference(catalog, "../../..")
	if err == nil && *rewrite {
		err = os.WriteFile(name, want, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
		t.Errorf("docs/developers/events.md is out of date: run go test ./internal/testkit/eventdoc -rewrite (read error: %v)", err)
	}
}
