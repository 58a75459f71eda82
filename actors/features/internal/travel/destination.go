package travel

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	defaultCast = feature.Duration(1800 * time.Millisecond)
	maxCast     = feature.Duration(time.Minute)
	maxCooldown = feature.Duration(365 * 24 * time.Hour)
)

// verbs are the words that may follow !travel, and so can't be keys.
var verbs = []string{"add", "edit", "remove", "enable", "disable", "show", "list", "to", "yes", "no"}

// A Destination is a location to which members may teleport themselves.
type Destination struct {
	Key      string      `json:"key" arg:"key"`
	Location locationKey `json:"location" arg:"location,optional" usage:"key:<location>" help:"Where members land. The default is the location with the same key." form:"key:location"`
	// Fare is in credits, and may be 0.
	Fare int64 `json:"fare,omitempty" arg:"fare,option" also:"price cost" usage:"<credits>" form:"amount" help:"What a trip costs. Without it, it is free."`
	// Cast is nil for the default.
	Cast     *feature.Seconds `json:"cast,omitempty" arg:"cast,option" help:"The wait before the teleport." title:"Wait" default:"1.8s"`
	Cooldown feature.Duration `json:"cooldown,omitempty" arg:"cooldown,option" help:"How long a member must wait to travel here again."`
	If       world.Conditions `json:"if,omitempty" arg:"if,option" usage:"<condition> | unless:<condition> …" title:"Only if" help:"Who may travel here. All must hold."`
	Disabled bool             `json:"disabled,omitempty"`
}

func (Destination) Kind() string { return "destination" }

func (d Destination) String() string { return d.Text().String() }

// Text describes d in one line.
func (d Destination) Text() feature.Text {
	line := feature.Textf("%s at %s: %s, cast %s", d.Key, d.Location, price(d.Fare), d.castTime())
	if len(d.If) > 0 {
		line = line.Add(", if %s", d.If)
	}
	if d.Cooldown > 0 {
		line = line.Add(", cooldown %s", d.Cooldown)
	}
	if d.Disabled {
		line = line.Add(", disabled")
	}
	return line
}

// Tidy gives a destination the location with its own key, unless it has one.
func (d Destination) Tidy() feature.Definition {
	d.Location = cmp.Or(d.Location, locationKey(d.Key))
	return d
}

// Meaning fills in the default cast.
func (d Destination) Meaning() feature.Definition {
	d.Cast = &feature.Seconds{Duration: feature.Duration(d.castTime())}
	return d
}

func (d Destination) Validate() error {
	switch {
	case slices.Contains(verbs, strings.ToLower(d.Key)):
		return feature.At("key", feature.Mistakef("!travel %s is a command, so a destination needs another key.", d.Key))
	case !typing.IsKey(string(d.Location)):
		return feature.At("location", feature.Mistakef("%s is no location's key.", feature.Quote(string(d.Location))))
	case d.Fare < 0 || d.Fare > events.MaxCredits:
		return feature.At("fare", feature.Mistakef("A fare is from 0 to %d credits.", int64(events.MaxCredits)))
	case d.castTime() > time.Duration(maxCast):
		return feature.At("cast", feature.Mistakef("A cast time is such as 1.8s or 500ms, from 0 to %s.", maxCast))
	case d.Cooldown > maxCooldown || time.Duration(d.Cooldown)%time.Second != 0:
		return feature.At("cooldown", feature.Mistakef("A cooldown is a time such as 30s, 10m, 2h or 1d12h, up to %s.", maxCooldown))
	}
	return feature.At("if", d.If.Validate())
}

// Check refuses a key that differs from another in case alone: members could not tell the two apart.
func (d Destination) Check(in feature.Definitions) error {
	for other := range feature.All[Destination](in) {
		if other.Key != d.Key && strings.EqualFold(other.Key, d.Key) {
			return feature.At("key", feature.Refuse("exists", "Destination %s exists already, and case makes no difference.", other.Key))
		}
	}
	return feature.At("if", d.If.Check(in))
}

func (d Destination) References() []feature.Reference {
	return append([]feature.Reference{{Kind: "location", Key: string(d.Location)}}, d.If.References()...)
}

// castTime returns the time from the command to the teleport.
func (d Destination) castTime() time.Duration {
	if d.Cast == nil {
		return time.Duration(defaultCast)
	}
	return time.Duration(d.Cast.Duration).Round(time.Millisecond)
}

// place returns d's location, or the zero one if that is missing.
func (d Destination) place(in feature.Definitions) world.Location {
	l, _ := feature.Get[world.Location](in, string(d.Location))
	return l
}

// byKey returns the destination with that key, in any case.
func byKey(in feature.Definitions, key string) (Destination, error) {
	exactly := func(a, b string) bool { return a == b }
	for _, same := range []func(a, b string) bool{exactly, strings.EqualFold, typing.Alike} {
		for d := range feature.All[Destination](in) {
			if same(d.Key, key) {
				return d, nil
			}
		}
	}
	return Destination{}, feature.Refuse("unknown_destination", "Not found: there is no destination %s. !travel lists them.", feature.Quote(key))
}

func destinations(in feature.Definitions) []Destination {
	return slices.Collect(feature.All[Destination](in))
}

// price returns a fare in words.
func price(fare int64) feature.Text {
	if fare == 0 {
		return feature.Textf("free")
	}
	return feature.Credits(fare).Text()
}

// A locationKey is given as "key:dock", "at:dock" or "name:Old Dock", or bare.
type locationKey string

var locationLabels = []string{"key", "at", "location", "name"}

func (locationKey) Take(words []string) int {
	if label, _ := typing.Option(words[0]); slices.Contains(locationLabels, label) && strings.Contains(words[0], ":") {
		return 1
	}
	return 0
}

func (k *locationKey) Read(ctx feature.Context, _ feature.Caller, value string) error {
	switch label, rest := typing.Option(value); {
	case !strings.Contains(value, ":"):
		*k = locationKey(value)
	case !slices.Contains(locationLabels, label) || rest == "":
		return feature.Mistakef("I did not expect %s. A destination takes a location's key, as in key:dock, and options such as fare:10.", feature.Quote(value))
	case label == "name":
		l, err := world.Named(ctx.Definitions(), rest)
		*k = locationKey(l.Key)
		return err
	default:
		*k = locationKey(rest)
	}
	return nil
}
