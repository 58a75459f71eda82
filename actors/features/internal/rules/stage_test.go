package rules_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A stage is a town with admin 1, members 2 and 3, and the locations a at 5,5 and b at 9,9.
// Its rules have three more steps: "note <text>", "slow", which takes 2 s, and "fumble", which fails.
type stage struct {
	*actortest.Town
	t     *testing.T
	notes []string
}

// newStage takes the items of the world file's rules, as JSON.
func newStage(t *testing.T, rules string) *stage {
	t.Helper()
	s := &stage{t: t}
	s.Town = actortest.New(t, actortest.Options{Features: []func() feature.Feature{s.props}})
	s.Obey(500 * time.Millisecond)
	for n := range 3 {
		s.Join(bc.MemberNumber(n+1), n, 0)
	}
	if refusal := s.apply(rules); refusal != "" {
		t.Fatal(refusal)
	}
	return s
}

func (s *stage) props() feature.Feature {
	return feature.Feature{Name: "x-props", Commands: []feature.Command{
		feature.Define("note", "", func(_ feature.Context, _ feature.Caller, args struct {
			Text string `arg:"text,rest"`
		}) (feature.Text, error) {
			s.notes = append(s.notes, args.Text)
			return feature.Text{}, nil
		}, feature.Scriptable),
		feature.DefineLater("slow", "", func(ctx feature.Context, _ feature.Caller, _ struct{}, done func(feature.Text, error)) error {
			ctx.After(2*time.Second, func() { done(feature.Text{}, nil) })
			return nil
		}, feature.Scriptable),
		feature.Define("fumble", "", func(feature.Context, feature.Caller, struct{}) (feature.Text, error) {
			return feature.Text{}, feature.Refuse("fumbled", "It slipped.")
		}, feature.Scriptable),
	}}
}

// apply replaces the rules, and returns any refusal's text.
func (s *stage) apply(rules string) string {
	world := `{"locations":[{"key":"a","region":"rect:5,5,6,5"},{"key":"b","region":"xy:9,9"}],
		"variables":[{"key":"finds","per":"member"},{"key":"total","per":"room"},{"key":"motto","per":"room","type":"text"}],
		"rules":[` + rules + `]}`
	_, err := s.Actors().Do(s.t.Context(), actors.Request{
		Room: actortest.Room, Command: "world apply", Args: map[string]any{"world": json.RawMessage(world)}, Wait: time.Minute,
	})
	if err != nil {
		return err.Error()
	}
	return ""
}

// after waits, and expects exactly these new notes.
func (s *stage) after(d time.Duration, want ...string) {
	s.t.Helper()
	s.Wait(d)
	if !slices.Equal(s.notes, want) {
		s.t.Errorf("the notes are %q, want %q", s.notes, want)
	}
	s.notes = nil
}

func (s *stage) restart(down time.Duration) {
	s.Crash()
	s.Wait(down)
	s.Start()
}

func (s *stage) wantCredits(n bc.MemberNumber, want int64) {
	s.t.Helper()
	ledger, err := s.Actors().Ledger(s.t.Context())
	if got := ledger.Members[n]; err != nil || got != (events.Balance{Available: want}) {
		s.t.Errorf("%s has %+v, want %d: %v", n, got, want, err)
	}
}
