package actors_test

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"testing"
)

var sample = flag.String("sample", "", "write the log of the simulation's -seed to this new .jsonl.gz `file`")

// TestWriteSample makes the fixtures that hold every feature's events.
func TestWriteSample(t *testing.T) {
	if *sample == "" {
		t.Skip("it runs only with -sample")
	}
	f, err := os.OpenFile(*sample, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		t.Fatal(err)
	}
	packed := gzip.NewWriter(f)
	lines := json.NewEncoder(packed)
	lines.SetEscapeHTML(false) // the hash covers the data as it is stored
	for _, e := range simulate(t, *firstSeed).Events() {
		err = errors.Join(err, lines.Encode(e))
	}
	if err := errors.Join(err, packed.Close(), f.Close()); err != nil {
		t.Fatal(err)
	}
}
