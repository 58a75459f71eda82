package api

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A sign is a kind that is not built in.
type sign struct {
	Key      string           `json:"key" arg:"key"`
	Text     string           `json:"text" arg:"text" help:"What it says."`
	Every    feature.Duration `json:"every,omitempty" arg:"every,option"`
	Disabled bool             `json:"disabled,omitempty"`
}

func (sign) Kind() string     { return "x-sign" }
func (s sign) String() string { return fmt.Sprintf("%s saying %q", s.Key, s.Text) }

func (s sign) Validate() error {
	if s.Text == "" {
		return feature.Mistakef("The text is missing.")
	}
	return nil
}

// signs is a feature from outside, with a kind, a slow command and a plain one.
func signs() feature.Feature {
	kind := feature.Kind{Of: sign{}, Section: "x-signs", Word: "sign", Noun: "sign", Limit: 3}
	slow := func(ctx feature.Context, _ feature.Caller, _ struct{}, done func(feature.Text, error)) error {
		ctx.After(20*time.Second, func() { done(feature.Textf("It is dry."), nil) })
		return nil
	}
	return feature.Feature{
		Name: "x-signs", Kinds: []feature.Kind{kind},
		Commands: append(kind.Commands(), feature.DefineLater("sign paint", "Takes a while.", slow), feature.Command{
			Name: "friend", Run: func(_ feature.Context, call feature.Call) error {
				call.Reply("Hello, " + call.Text + ".")
				return nil
			},
		}),
	}
}
