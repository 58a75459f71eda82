// Package rules lets admins say what happens in their room: on a trigger, if some
// conditions hold, a list of steps runs. A step is a command that admins can type.
package rules

import (
	"errors"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const help = `Example: !rule add bin on:"emote search bin" if:in:bin cooldown:10s do:"say {member} finds a spoon." do:"credits grant {member} 5"
For entering a location there is a short form: !rule add hello at:lobby whisper:"Welcome!" unless:admin
!help triggers, !help conditions and !help steps list what there is. A step can hold {member}, {text} and a variable's {key}.
If a condition or a step fails, the steps of else: run. !rule why says what a rule has done, and why not.
!rule edit changes only what you name. An if: or a do: replaces the whole list. Remove a part with if:none, cooldown:0 or an empty value, such as else:"".`

// New returns the feature.
func New() feature.Feature {
	r := newRules()
	kind := feature.Kind{
		Of: rule{}, Section: "rules", Limit: 1000, Example: `hello at:entrance whisper:"Welcome!"`, Describe: r.describe,
		Title: "Rules", About: "What the bot does when something happens: traps, shops, greetings and more.",
	}
	// Their answers may tell a variable's value, or what a member has said.
	const reads = feature.Admin | feature.ReadOnly | feature.Confidential
	return feature.Feature{
		Name:     "rules",
		Summary:  "What happens when members move, speak or act, and when the time has come.",
		Help:     help,
		Kinds:    []feature.Kind{kind},
		Triggers: ownTriggers,
		Events:   []events.Data{Fired{}, Queued{}, Stepped{}, Ended{}, Scheduled{}, Suspended{}},
		State:    r.state,
		Start:    r.begin,
		Changed:  r.changed,
		Observe:  r.observe,
		Offers:   r.offers,
		Problems: r.problems,
		Commands: slices.Concat([]feature.Command{addCommand(kind)}, kind.Commands("edit", "remove", "enable", "disable", "list"), []feature.Command{
			feature.DefineLater("rule show", "Show one, and how a member stands with it.", r.show, reads),
			feature.DefineLater("rule why", "Show its last runs, and the last triggers that led to none.", r.why, feature.Admin),
			feature.DefineLater("rule try", "Say what it would do for a member, and do nothing.", r.try, reads),
			feature.Define("rule runs", "List its last runs and misses, for a program.", r.recent, reads|feature.NoChat),
		}, formCommands()),
	}
}

// addCommand is the standard "add", with a hint for one who has left the location out.
func addCommand(kind feature.Kind) feature.Command {
	c := kind.Commands("add")[0]
	add := c.Run
	c.Summary = "Add a rule. !help rules has examples."
	c.Run = func(ctx feature.Context, call feature.Call) error {
		err := add(ctx, call)
		refusal, refused := errors.AsType[*feature.Refusal](err)
		if refused && refusal.Reason == "unknown_location" && len(call.Args) > 0 && strings.Contains(refusal.Text, feature.Quote(call.Args[0])) {
			return feature.Refuse(refusal.Reason, "%v Name the rule's location with at:<key>, or its trigger with on:.", err)
		}
		return err
	}
	return c
}

// describe adds what keeps a rule from working as an admin would expect.
func (r *rules) describe(ctx feature.Context, verb string, d feature.Definition) feature.Text {
	def, text := d.(rule), feature.Textf("%s.", d)
	if loop := r.state.Suspended[def.Key]; loop != nil {
		return text.Add(" I suspended it, as these rules kept setting each other off: %s.", strings.Join(loop, ", "))
	}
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

func (r *rules) show(ctx feature.Context, _ feature.Caller, args aboutMember, done func(shown, error)) error {
	def := args.Rule
	s := shown{text: feature.Textf("Rule %s%s", r.describe(ctx, "show", def), feature.Warnings(ctx.Definitions(), def))}
	s.Definition, s.Revision = ctx.Definitions().Find(def.Kind(), def.Key)
	if !strings.Contains(def.String(), string(def.Whisper)) {
		s.text = s.text.Add("\nIts whisper: %s", def.Whisper)
	}
	for _, v := range def.Whispers {
		s.text = s.text.Add("\nIts whisper: %s", v)
	}
	for _, line := range def.outline() {
		s.text = s.text.Add("\n%s", line)
	}
	if args.Member == 0 {
		done(s, nil)
		return nil
	}
	world.Examine(ctx, args.Member, def.If.NeedsCredits(), func(subject world.Subject) {
		var line feature.Text
		s.Standing, line = r.standingOf(ctx, def, subject)
		s.text = s.text.Add("\nFor %s: %s.", args.Member, line)
		done(s, nil)
	})
	return nil
}

func (r *rules) standingOf(ctx feature.Context, def rule, subject world.Subject) (_ *standing, line feature.Text) {
	left := r.cooldownLeft(ctx, def.Key, subject.Member)
	s := &standing{subject.Member, map[string]string{}, left}
	for _, c := range def.If {
		answer := c.Decide(subject)
		s.Conditions[c.String()] = answer.String()
		line = line.Add("%s: %s; ", c.String(), answer)
	}
	if left == 0 {
		return s, line.Add("no cooldown left")
	}
	return s, line.Add("%s of cooldown left", left)
}
