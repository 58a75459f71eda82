package actors_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

type tallied struct{}

func (tallied) EventType() string { return "x-tally.added" }
func (tallied) Describe() string  { return "Added one." }

type tallyState struct{ N int }

func (s *tallyState) Evolve(events.Data) { s.N++ }

// tally returns a feature that counts its uses, and panics when given an argument.
func tally(name string) func() feature.Feature {
	return func() feature.Feature {
		state := &tallyState{}
		f := feature.Feature{Name: feature.Prefix + name, State: state}
		add := func(ctx feature.Context) { ctx.Record(tallied{}) }
		if name == "durable" {
			f.Events = []events.Data{tallied{}}
		} else {
			add = func(feature.Context) { state.N++ }
		}
		f.Commands = []feature.Command{{Name: name, Run: func(ctx feature.Context, call feature.Call) error {
			add(ctx)
			call.Reply(fmt.Sprint("count ", state.N))
			if len(call.Args) > 0 {
				panic(call.Args[0])
			}
			return nil
		}}}
		return f
	}
}

func TestFeaturePanicsAlone(t *testing.T) {
	tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{tally("durable"), tally("volatile")}})
	tn.AllowPanics()
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Command(1, "map walk @2 to xy:4,5")
	tn.Replies(1)
	for _, line := range []string{"durable", "volatile", "durable oops", "durable", "volatile"} {
		tn.Command(1, line)
	}
	tn.Position(2, 4, 5)
	want := []string{
		"count 1", "count 1", "That command failed inside the bot, and did nothing. Its operator can see why.",
		"count 2", "count 2", "Completed: Member #2 arrived at 4,5 after 1 step.",
	}
	if got := tn.Replies(1); !slices.Equal(got, want) {
		t.Errorf("the replies are %q, want %q", got, want)
	}
}

func TestLongReplyIsSplitBetweenCharacters(t *testing.T) {
	text := strings.Repeat("🙂", 3000)
	tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{func() feature.Feature {
		return feature.Feature{Name: "x-smile", Commands: []feature.Command{{Name: "smile", Run: func(_ feature.Context, call feature.Call) error {
			call.Reply(text)
			return nil
		}}}}
	}}})
	tn.Enter(2)
	tn.Command(2, "smile")
	parts := tn.Replies(2)
	if strings.Join(parts, "") != text {
		t.Errorf("the %d parts don't add up to the reply", len(parts))
	}
	for _, part := range parts {
		if n := len(utf16.Encode([]rune("(" + part))); n > bc.MaxChatUnits {
			t.Errorf("a part has %d units", n)
		}
	}
}

func TestUsersTextStaysShortAndOutOfTheLog(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Expect(1, "map walk @1 to name:"+strings.Repeat("🙂", 900), strings.Repeat("🙂", 60)+`…".`)
	tn.Expect(1, "location add a here name:\"x\x1b[2J\u202ey\nz :)\"", `"x [2J y z :]"`)
	tn.Say(1, bc.Chat, "a secret")
	tn.Command(1, "map walk secret")
	if log, _ := json.Marshal(tn.Events()); strings.Contains(string(log), "secret") || strings.Contains(string(log), "🙂") {
		t.Error("the log holds chat")
	}
}

func TestFloodDelaysNobodyElse(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Wait(2 * time.Second)
	tn.Pause(true)
	for range 200 {
		tn.Command(2, "alias list")
	}
	tn.Wait(0)
	tn.Command(1, "map status")
	tn.Wait(0)
	if got := tn.Replies(1); len(got) != 1 {
		t.Errorf("the admin's replies are %q, want one at once", got)
	}
	tn.Wait(time.Minute)
	if got := tn.Replies(2); len(got) != 21 || !strings.Contains(got[20], "too many commands") {
		t.Errorf("the flood got %d replies, want 20 and a warning", len(got))
	}
}

func TestStopWorksPastTheRateLimit(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Join(1, 0, 0)
	tn.Join(2, 3, 5)
	tn.Command(1, "map walk @2 to xy:9,5")
	tn.Pause(true)
	for range 40 {
		tn.Command(2, "alias list")
	}
	tn.Command(2, "stop")
	tn.Wait(2 * time.Second)
	if ends := actortest.Recorded[events.RouteStopped](tn); len(ends) != 1 || ends[0].Reason != events.Cancelled {
		t.Errorf("the routes ended %+v, want one cancelled", ends)
	}
}
