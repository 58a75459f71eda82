package feature_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

type order struct {
	For   bc.MemberNumber  `json:"for" arg:"member"`
	Cups  int              `json:"cups" arg:"cups" min:"1" max:"9"`
	Table *grid.Point      `json:"table,omitempty" arg:"table,option"`
	Steep feature.Duration `json:"steep,omitempty" arg:"steep,option" max:"10m"`
	Leaf  string           `json:"leaf,omitempty" arg:"leaf,option" oneof:"green black"`
	Milk  bool             `json:"milk,omitempty" arg:"milk,flag"`
}

func (o order) Text() feature.Text {
	data, _ := json.Marshal(o)
	return feature.Textf("%s", data)
}

func teaTown(t *testing.T) *actortest.Town {
	t.Helper()
	tea := func() feature.Feature {
		return feature.Feature{Name: "x-tea", Commands: []feature.Command{
			feature.Define("tea", "Order tea.", func(_ feature.Context, _ feature.Caller, o order) (order, error) { return o, nil }),
			feature.Define("menu", "List the teas.", func(_ feature.Context, _ feature.Caller, p feature.Page) (feature.Text, error) {
				return p.Of(feature.Textf("Teas"), []feature.Text{feature.Textf("a"), feature.Textf("b"), feature.Textf("c")}, 2, feature.Textf("None."))
			}),
		}}
	}
	tn := actortest.New(t, actortest.Options{Features: []func() feature.Feature{tea}})
	tn.Join(2, 3, 4)
	return tn
}

func TestArgumentsAsPeopleTypeThem(t *testing.T) {
	tn := teaTown(t)
	for _, c := range [][2]string{
		{"tea @12 2", `{"for":12,"cups":2}`},
		{"TEA #12  2 MILK", `{"for":12,"cups":2,"milk":true}`},
		{"tea @#12 2", `{"for":12,"cups":2}`},
		{"tea ＠１２ ２", `{"for":12,"cups":2}`},
		{"tea Me 1 leaf:Green table:here", `{"for":2,"cups":1,"table":[3,4],"leaf":"green"}`},
		{"tea 12 1 steep:90s", `"steep":"1m30s"`},
		{"tea", "Usage: !tea @<member> <cups>"},
		{"tea @12 0", "from 1 to 9"},
		{"tea @12 1.5", "from 1 to 9"},
		{"tea @12 1 steep:1h", "at most 10m"},
		{"tea @12 1 leaf:red", "There are: green, black."},
		{"tea @12 1 sugar", "Usage:"},
		{"tea @0 1", "no member that I know"},
		{"tea @-1 1", "no member that I know"},
		{"tea @+1 1", "no member that I know"},
		{"tea @99999999999 1", "no member that I know"},
		{"menu 2", "Teas, page 2 of 2:\nc"},
		{"menu 3", "not a page from 1 to 2"},
	} {
		tn.Expect(2, c[0], c[1])
		tn.Wait(2 * time.Second) // within the member's rate limit
	}
}

func TestTypedArgumentsPassTheSameChecks(t *testing.T) {
	tn := teaTown(t)
	for args, want := range map[string]string{
		`{"member":12,"cups":2,"milk":true,"table":[3,4]}`: `{"for":12,"cups":2,"table":[3,4],"milk":true}`,
		`{"member":"@12","cups":"2","steep":"2m"}`:         `{"for":12,"cups":2,"steep":"2m`,
		`{"member":12,"cups":10}`:                          "from 1 to 9",
		`{"member":12,"cups":-1}`:                          "from 1 to 9",
		`{"member":12}`:                                    "cups",
		`{"member":12,"cups":1,"sugar":true}`:              "sugar",
		`{"member":"me","cups":1}`:                         "only in chat",
	} {
		r := actors.Request{Room: actortest.Room, Command: "tea"}
		if err := json.Unmarshal([]byte(args), &r.Args); err != nil {
			t.Fatal(err)
		}
		result, err := tn.Actors().Do(t.Context(), r)
		got := string(result.Value)
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Reason == feature.Mistake {
			got = refusal.Text
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %q and %v, want %q", args, got, err, want)
		}
	}
}
