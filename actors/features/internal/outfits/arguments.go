package outfits

import (
	"math"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A color needs no label if it begins with "#".
type color string

func (*color) Take(words []string) int {
	if strings.HasPrefix(words[0], "#") {
		return 1
	}
	return 0
}

func (c *color) Read(_ feature.Context, _ feature.Caller, value string) error {
	*c = color(strings.TrimSpace(value))
	return nil
}

// A setting is one of an item's options, written "type=Flowers".
type setting struct{ name, choice string }

func (*setting) Take(words []string) int {
	if label, _ := typing.Option(words[0]); strings.Contains(label, "=") {
		return 1
	}
	return 0
}

func (s *setting) Read(_ feature.Context, _ feature.Caller, value string) error {
	var found bool
	if s.name, s.choice, found = strings.Cut(value, "="); !found {
		return feature.Mistakef("I did not expect %s.", feature.Quote(value))
	}
	return nil
}

// variant is the arguments that give an item its options and its text.
type variant struct {
	Settings []setting `arg:"settings,optional" usage:"<setting>=<option>…" help:"Each is written like type=Flowers."`
	Text     *string   `arg:"text,option" usage:"\"<text>\"" help:"What is written on the item."`
	Text2    *string   `arg:"text2,option" usage:"-" help:"Its second line."`
	Text3    *string   `arg:"text3,option" usage:"-" help:"Its third line."`
}

func (v variant) addTo(c *appearance.Change) error {
	c.Options, c.Text = map[string]string{}, map[string]string{}
	for _, s := range v.Settings {
		if _, twice := c.Options[s.name]; twice {
			return feature.Mistakef("%s is given twice.", feature.Quote(s.name))
		}
		c.Options[s.name] = s.choice
	}
	for field, text := range map[string]*string{"text": v.Text, "text2": v.Text2, "text3": v.Text3} {
		if text != nil {
			c.Text[field] = *text
		}
	}
	return nil
}

// A timer is a lock's time in seconds. A bad one is not quoted, since it may be a misplaced secret.
type timer int

func (t *timer) Read(_ feature.Context, _ feature.Caller, value string) error {
	d, _ := typing.Duration(value) // 0 if it is none
	if d <= 0 {
		return feature.Refuse("bad_time", "A time is written like 90s, 5m, 1h30m or 2d.")
	}
	*t = timer(math.Ceil(d.Seconds()))
	return nil
}

// inEitherOrder lets the member of a command with two arguments come last, too.
func inEitherOrder(c feature.Command) feature.Command {
	run := c.Run
	c.Run = func(ctx feature.Context, call feature.Call) error {
		if len(call.Args) == 2 && strings.HasPrefix(call.Args[1], "@") {
			call.Args = []string{call.Args[1], call.Args[0]}
		}
		return run(ctx, call)
	}
	return c
}
