package upkeep

import (
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// Yielded records that "room set" has given a configured setting another value. That value
// stays for as long as the room shows it and the configuration asks for the same as now.
type Yielded struct {
	Setting    string `json:"setting"`
	Value      string `json:"value"`
	Configured string `json:"configured"`
}

func (Yielded) EventType() string { return "upkeep.yielded" }

func (e Yielded) Describe() string {
	return fmt.Sprintf("Let the room keep the %s %q in place of the configured one.", e.Setting, e.Value)
}

type state struct {
	// Yielded holds the last such event of each setting.
	Yielded map[string]Yielded `json:"yielded,omitempty"`
}

func (s *state) Evolve(d events.Data) {
	if e, ok := d.(Yielded); ok {
		if s.Yielded == nil {
			s.Yielded = map[string]Yielded{}
		}
		s.Yielded[e.Setting] = e
	}
}

// configured returns what the configuration asks of each setting that "room set" can change too.
func configured(ctx feature.Context) map[string]*string {
	description, background := ctx.Configured()
	return map[string]*string{"description": description, "background": background}
}

func (s *state) yield(ctx feature.Context, e world.SettingChanged) {
	if want := configured(ctx)[e.Setting]; want != nil && s.Yielded[e.Setting] != (Yielded{e.Setting, e.Value, *want}) {
		ctx.Record(Yielded{e.Setting, e.Value, *want})
	}
}

// sparing returns found, as if the room had had its configured value wherever upkeep has
// yielded. [feature.Builder.Configure] then takes the room's value for a later choice.
func (s *state) sparing(ctx feature.Context, found bc.Settings) bc.Settings {
	wanted := configured(ctx)
	for name, value := range map[string]*string{"description": &found.Description, "background": &found.Background} {
		if want := wanted[name]; want != nil && s.Yielded[name] == (Yielded{name, *value, *want}) {
			*value = *want
		}
	}
	return found
}
