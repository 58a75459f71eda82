// Package rules lets admins say what happens to members who enter a location.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const help = `Example: !rule add hello at:lobby whisper:"Welcome!" unless:admin cooldown:1h
Conditions: admin, owner, lover, group:vip, title:Mistress, pose:Kneel, reputation:Dominant>=50, arousal<30, credits>=10, expression:Eyes/Closed, wears:Hat, wears:Hat/Beret1, lock, lock:ItemArms, timer, timer:ItemArms, occupied:vault, open:gate, time:22:00-06:00.
All must hold. One that I can't decide stops the rule, after if: and unless: alike.
!rule edit changes only what you name. An if: replaces all conditions. Remove a part with if:none, cooldown:0 or an empty value, such as whisper:"".`

var kind = feature.Kind{Of: rule{}, Section: "rules", Limit: 200, Example: `hello at:entrance whisper:"Welcome!"`, Describe: describe}

type rules struct {
	state *state
	// dressing holds the item sets under way, so that pacing in and out piles up no more.
	dressing map[fitting]bool
}

// New returns the feature.
func New() feature.Feature {
	r := &rules{state: &state{}, dressing: map[fitting]bool{}}
	return feature.Feature{
		Name:    "rules",
		Summary: "What happens to those who enter a location.",
		Help:    help,
		Kinds:   []feature.Kind{kind},
		Events:  []events.Data{Fired{}},
		State:   r.state,
		Start: func(ctx feature.Context) error {
			feature.On(ctx, func(e world.Entered) { r.entered(ctx, e) })
			return nil
		},
		Commands: slices.Concat([]feature.Command{addCommand()}, kind.Commands("edit", "remove", "enable", "disable", "list"), []feature.Command{
			feature.DefineLater("rule show", "Show one, and how a member stands with it.", r.show, feature.Admin|feature.ReadOnly),
		}),
	}
}

// addCommand is the standard "add", with a hint for one who has left the location out.
func addCommand() feature.Command {
	c := kind.Commands("add")[0]
	add := c.Run
	c.Summary = "Add an entry rule. !help rules lists the conditions."
	c.Run = func(ctx feature.Context, call feature.Call) error {
		err := add(ctx, call)
		refusal, refused := errors.AsType[*feature.Refusal](err)
		if refused && refusal.Reason == "unknown_location" && len(call.Args) > 0 && strings.Contains(refusal.Text, feature.Quote(call.Args[0])) {
			return feature.Refuse(refusal.Reason, "%v Name the rule's location with at:<key>.", err)
		}
		return err
	}
	return c
}

// describe adds what keeps a rule from working as an admin would expect.
func describe(ctx feature.Context, verb string, d feature.Definition) feature.Text {
	def, text := d.(rule), feature.Textf("%s.", d)
	switch verb {
	case "list":
		return feature.Textf("%s", d)
	case "remove":
		return text
	}
	if l, err := feature.Get[world.Location](ctx.Definitions(), def.Location); err == nil && l.Disabled {
		text = text.Add(" Warning: it never fires while location %s is disabled.", def.Location)
	}
	if def.ItemSet != "" {
		text = text.Add(" Only those who have said !outfit allow get the item set.")
	}
	if room := ctx.Room(); def.Grant|def.Take != 0 && room != nil && !room.IsAdmin(room.Self) {
		text = text.Add(" Warning: I can't change keys until I am a room admin.")
	}
	return text
}

// shown is the result of "rule show". It has a Standing if that named a member.
type shown struct {
	feature.Stored
	Standing *standing `json:"standing,omitempty"`
	text     feature.Text
}

func (s shown) Text() feature.Text { return s.text }

// A standing is how one member stands with a rule.
type standing struct {
	Member bc.MemberNumber `json:"member"`
	// Conditions holds "yes", "no" or "unknown" for each.
	Conditions   map[string]string `json:"conditions"`
	CooldownLeft feature.Duration  `json:"cooldown_left"`
}

func (r *rules) show(ctx feature.Context, _ feature.Caller, args struct {
	Rule   rule            `arg:"key"`
	Member bc.MemberNumber `arg:"member,optional"`
}, done func(shown, error)) error {
	def := args.Rule
	s := shown{text: feature.Textf("Rule %s%s", describe(ctx, "show", def), feature.Warnings(ctx.Definitions(), def))}
	s.Definition, s.Revision = ctx.Definitions().Find(def.Kind(), def.Key)
	if !strings.Contains(def.String(), string(def.Whisper)) {
		s.text = s.text.Add("\nIts whisper: %s", def.Whisper)
	}
	if args.Member == 0 {
		done(s, nil)
		return nil
	}
	world.Examine(ctx, args.Member, def.If.NeedsCredits(), func(subject world.Subject) {
		var line string
		s.Standing, line = r.standingOf(ctx, def, subject)
		s.text = s.text.Add("\nFor %s: %s.", args.Member, line)
		done(s, nil)
	})
	return nil
}

func (r *rules) standingOf(ctx feature.Context, def rule, subject world.Subject) (_ *standing, line string) {
	left := r.state.Cooldowns.Left(def.Key, subject.Member, ctx.Now())
	s := &standing{subject.Member, map[string]string{}, feature.Duration((left + time.Second - 1).Truncate(time.Second))}
	for _, c := range def.If {
		answer := c.Decide(subject).String()
		s.Conditions[c.String()] = answer
		line += fmt.Sprintf("%s: %s; ", c, answer)
	}
	if left == 0 {
		return s, line + "no cooldown left"
	}
	return s, line + s.CooldownLeft.String() + " of cooldown left"
}
