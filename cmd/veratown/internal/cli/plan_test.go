package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc/grid"
)

// The expected routes come from a search that asked BC's R131 client about
// every step.
func TestPlanAgreesWithTheGame(t *testing.T) {
	data, err := os.ReadFile("testdata/routes.json")
	if err != nil {
		t.Fatal(err)
	}
	var routes struct {
		Maps  map[string]json.RawMessage
		Cases []struct {
			Name, Map      string
			From           grid.Point
			Goal, Occupied []grid.Point
			Admin          bool
			Keys           []string
			Steps          *int
			End            grid.Point
		}
	}
	if err := json.Unmarshal(data, &routes); err != nil || len(routes.Cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range routes.Cases {
		t.Run(c.Name, func(t *testing.T) {
			args := []string{"plan", "--json", "--map", "-", "--max-steps", "1600", "--from", c.From.String()}
			for _, p := range c.Goal {
				args = append(args, "--to", p.String())
			}
			for _, p := range c.Occupied {
				args = append(args, "--occupied", p.String())
			}
			for _, key := range c.Keys {
				args = append(args, "--key", key)
			}
			if c.Admin {
				args = append(args, "--admin")
			}
			var out strings.Builder
			status := Main(t.Context(), args, bytes.NewReader(routes.Maps[c.Map]), &out, &out)

			if c.Steps == nil {
				if status != exitFailure || out.String() != `{"error":"no_route"}`+"\n" {
					t.Fatalf("exit %d, %s; want no route", status, &out)
				}
				return
			}
			var got struct {
				Steps int
				Tiles []grid.Point
			}
			if err := json.Unmarshal([]byte(out.String()), &got); err != nil || status != exitOK ||
				got.Steps != *c.Steps || len(got.Tiles) != got.Steps+1 || got.Tiles[0] != c.From || got.Tiles[got.Steps] != c.End {
				t.Fatalf("exit %d, %s; want %d steps to %v", status, &out, *c.Steps, c.End)
			}
			for i, p := range got.Tiles[1:] {
				if p.Distance(got.Tiles[i]) != 1 {
					t.Errorf("the route jumps from %v to %v", got.Tiles[i], p)
				}
			}
		})
	}
}
