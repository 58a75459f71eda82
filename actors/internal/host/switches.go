package host

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// A Switch is an admin's choice to have a feature on or off in a room.
type Switch struct {
	// Key is the feature's name.
	Key     string `json:"key" title:"Feature" form:"feature" help:"Which feature."`
	Enabled bool   `json:"enabled" help:"Whether it is on."`
}

func (Switch) Kind() string { return "feature" }

func (s Switch) String() string {
	if s.Enabled {
		return s.Key + ": on"
	}
	return s.Key + ": off"
}

// Check accepts the name of a custom feature even if this build does not have it.
func (s Switch) Check(in feature.Definitions) error {
	features := in.Features()
	switch i := slices.IndexFunc(features, func(f feature.Feature) bool { return f.Name == s.Key }); {
	case i < 0 && !isOutside(s.Key):
		return feature.At("key", feature.Refuse("unknown_feature", "No feature is called %s.", feature.Quote(s.Key)))
	case i >= 0 && features[i].AlwaysOn && !s.Enabled:
		return feature.At("enabled", feature.Refuse("always_on", "The feature %s is always on.", s.Key))
	}
	return nil
}

// FeatureEnabled records that a feature is on from now on.
type FeatureEnabled struct {
	Feature string `json:"feature"`
}

// FeatureDisabled records that a feature is off from now on.
type FeatureDisabled struct {
	Feature string `json:"feature"`
}

func (FeatureEnabled) EventType() string     { return "feature.enabled" }
func (FeatureDisabled) EventType() string    { return "feature.disabled" }
func (e FeatureEnabled) Describe() string    { return "Enabled the feature " + e.Feature + "." }
func (e FeatureDisabled) Describe() string   { return "Disabled the feature " + e.Feature + "." }
func (e FeatureEnabled) Edit() feature.Edit  { return feature.Save(Switch{e.Feature, true}) }
func (e FeatureDisabled) Edit() feature.Edit { return feature.Save(Switch{e.Feature, false}) }

var switchKind = feature.Kind{
	Of: Switch{}, Section: "features", Limit: 200,
	Title: "Features", About: "Which features are switched on or off in this room.",
	Event: func(e feature.Edit) events.Data {
		switch s, saved := e.Definition.(Switch); {
		case !saved:
			return nil
		case s.Enabled:
			return FeatureEnabled{e.Key}
		}
		return FeatureDisabled{e.Key}
	},
}

// switchedOn reports whether a room with these definitions wants the feature on.
func (u *unit) switchedOn(in feature.Definitions) bool {
	found, _ := in.Find(Switch{}.Kind(), u.name)
	s, chosen := found.(Switch)
	return u.alwaysOn || s.Enabled || !chosen && !u.offByDefault
}

func (h *core) recordSwitch(u *unit) {
	h.recordEdit(feature.Save(Switch{u.name, u.on}))
	h.publish()
	h.sh.Send(h.sh.Self(), changed{})
}

// followSwitches starts and stops features after a change of the definitions.
func (h *core) followSwitches() {
	for _, u := range h.nested() {
		switch want := u.switchedOn(h.world.Definitions); {
		case u.asked != nil:
		case want && !u.on && !u.failed:
			u.start(func(bool) {})
		case !want && u.on:
			u.stop()
		}
	}
}

func (h *core) switchCommands() []feature.Command {
	return []feature.Command{
		feature.Define("feature list", "Show which features are on.", h.listFeatures, feature.Admin|feature.ReadOnly),
		feature.DefineLater("feature enable", "Turn one on in this room.", h.enable, feature.Admin),
		feature.Define("feature disable", "Turn one off. Its data is kept.", h.disable, feature.Admin),
	}
}

type whichFeature struct {
	Feature string `arg:"feature" help:"!feature list shows them."`
}

func (h *core) named(args whichFeature) (*unit, error) {
	if u := h.unit(strings.ToLower(args.Feature)); u != nil {
		return u, nil
	}
	var all []string
	for _, u := range h.units {
		all = append(all, u.name)
	}
	return nil, feature.Refuse("unknown_feature", "No feature is called %s. There are: %s.", feature.Quote(args.Feature), strings.Join(all, ", "))
}

func (h *core) enable(_ feature.Context, _ feature.Caller, args whichFeature, done func(feature.Text, error)) error {
	u, err := h.named(args)
	if err != nil {
		return err
	}
	if u.on {
		done(feature.Textf("The feature %s is on already.", u.name), nil)
		return nil
	}
	u.start(func(started bool) {
		switch {
		case !started:
			done(feature.Text{}, feature.Refuse("start_failed", "The feature %s could not start, and stays off. My operator can see why.", u.name))
		case u.on:
			done(feature.Textf("The feature %s is on. Say !help %s for its commands.", u.name, u.name), nil)
		default: // it has been disabled since, and that command has answered
			done(feature.Text{}, nil)
		}
	})
	return nil
}

func (h *core) disable(_ feature.Context, _ feature.Caller, args whichFeature) (feature.Text, error) {
	u, err := h.named(args)
	switch {
	case err != nil:
		return feature.Text{}, err
	case u.alwaysOn:
		return feature.Text{}, feature.Refuse("always_on", "The feature %s is always on.", u.name)
	case !u.on && !u.failed:
		return feature.Textf("The feature %s is off already.", u.name), nil
	}
	u.on = false
	h.recordSwitch(u)
	u.stop()
	return feature.Textf("The feature %s is off. Its data is kept.", u.name), nil
}

type listedFeature struct {
	Name     string `json:"name"`
	Summary  string `json:"summary,omitempty"`
	On       bool   `json:"on"`
	AlwaysOn bool   `json:"always_on,omitempty"`
	Failed   bool   `json:"failed,omitempty" help:"It could not start."`
}

type featureList struct {
	Items []listedFeature `json:"items"`
	text  feature.Text
}

func (l featureList) Text() feature.Text { return l.text }

func (h *core) listFeatures(feature.Context, feature.Caller, struct{}) (all featureList, _ error) {
	lines := []feature.Text{feature.Textf("Features:")}
	for _, u := range h.units {
		state := feature.Textf("off")
		switch {
		case u.failed:
			state = feature.Textf("off, as it could not start")
		case u.alwaysOn:
			state = feature.Textf("always on")
		case u.on:
			state = feature.Textf("on")
		}
		line := feature.Textf("%s: %s.", u.name, state)
		if u.summary != "" {
			line = line.Add(" %s", feature.Listed(u.summary))
		}
		lines = append(lines, line)
		all.Items = append(all.Items, listedFeature{u.name, u.summary, u.on, u.alwaysOn, u.failed})
	}
	all.text = feature.Lines(lines...)
	return all, nil
}
