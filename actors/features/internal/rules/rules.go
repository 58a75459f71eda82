// Package rules lets admins say what happens to members who enter a location.
package rules

import (
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/place"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

const pageSize = 15

const help = `Example: !rule add hello at:lobby whisper:"Welcome!" unless:admin cooldown:1h
Conditions: admin, owner, lover, group:vip, title:Mistress, pose:Kneel, reputation:Dominant>=50, arousal<30, credits>=10, expression:Eyes/Closed, wears:Hat, wears:Hat/Beret1, lock, lock:ItemArms, timer, timer:ItemArms.
All must hold. One that I can't decide stops the rule, after if: and unless: alike.`

type rules struct {
	*host.Services
	state *state
	// dressing holds the item sets under way, so that pacing in and out piles up no more.
	dressing map[fitting]bool
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	r := &rules{Services: s, state: &state{}, dressing: map[fitting]bool{}}
	const usage = `<key> [at:<location>] [whisper:"<text>"] [itemset:<key>] [grant:<map key>] [take:<map key>] [if:<condition>]… [unless:<condition>]… [cooldown:<time>]`
	return feature.Feature{
		Name:    "rules",
		Summary: "What happens to those who enter a location.",
		Help:    help,
		Events:  []events.Data{rule.Saved{}, rule.Removed{}, Fired{}},
		State:   r.state,
		Start: func(ctx feature.Context) error {
			s.Rules = &r.state.Book
			host.OnCrossing(ctx, func(c place.Crossing) { r.crossed(ctx, c) })
			return nil
		},
		Stop: func(feature.Context) { s.Rules = nil },
		Commands: []feature.Command{
			{Name: "rule add", Usage: usage, Summary: "Add an entry rule. !help rules lists the conditions.", Admin: true, Run: r.add},
			{Name: "rule remove", Usage: "<key>", Summary: "Delete it, with its cooldowns.", Admin: true, Run: r.remove},
			{Name: "rule enable", Usage: "<key>", Summary: "Let it fire again.", Admin: true, Run: r.setDisabled(false)},
			{Name: "rule disable", Usage: "<key>", Summary: "Keep it, but don't let it fire.", Admin: true, Run: r.setDisabled(true)},
			{Name: "rule list", Usage: "[<page>]", Summary: "List the rules.", Admin: true, Run: r.list},
			{Name: "rule show", Usage: "<key> [@<member>]", Summary: "Show one, and how a member stands with it.", Admin: true, Run: r.show},
		},
	}
}

func (r *rules) add(ctx feature.Context, call feature.Call) error {
	def, err := parse(call)
	if err != nil {
		return err
	}
	if err := def.Validate(); err != nil {
		return err
	}
	if _, taken := r.state.Rules[def.Key]; taken {
		return feature.Refuse("exists", "Rule %s exists already. !rule remove deletes it.", def.Key)
	} else if len(r.state.Rules) >= rule.MaxRules {
		return feature.Refuse("too_many", "A room can have %d rules. Remove one first.", rule.MaxRules)
	}
	if _, err := r.Places.ByKey(def.Location); err != nil {
		return feature.Refuse("unknown_location", "%v Name the rule's location with at:<key>.", err)
	}
	ctx.Record(rule.Saved{Rule: def})
	call.Reply("Added rule " + def.Line() + "." + r.notes(ctx, def))
	return nil
}

// notes says what keeps def from working as an admin would expect.
func (r *rules) notes(ctx feature.Context, def rule.Rule) string {
	var b strings.Builder
	if l, err := r.Places.ByKey(def.Location); err != nil || l.Disabled {
		fmt.Fprintf(&b, " Warning: it never fires while location %s is missing or disabled.", def.Location)
	}
	for _, key := range def.If.Groups() {
		if _, err := r.Groups.ByKey(key); err != nil {
			fmt.Fprintf(&b, " Warning: it never fires while there is no group %s.", key)
		}
	}
	if def.ItemSet != "" {
		if _, err := r.ItemSets.ByKey(def.ItemSet); err != nil {
			fmt.Fprintf(&b, " Warning: there is no item set %s.", def.ItemSet)
		}
		b.WriteString(" Only those who have said !outfit allow get the item set.")
	}
	if room := ctx.Room(); def.Grant|def.Take != 0 && !room.IsAdmin(room.Self) {
		b.WriteString(" Warning: I can't change keys until I am a room admin.")
	}
	return b.String()
}

func (r *rules) find(call feature.Call, most int) (rule.Rule, error) {
	if len(call.Args) == 0 {
		return rule.Rule{}, errNoKey
	}
	if err := command.NoMore(call.Args[min(most, len(call.Args)):]); err != nil {
		return rule.Rule{}, err
	}
	return r.state.ByKey(call.Args[0])
}

func (r *rules) remove(ctx feature.Context, call feature.Call) error {
	def, err := r.find(call, 1)
	if err != nil {
		return err
	}
	ctx.Record(rule.Removed{Key: def.Key})
	call.Reply("Removed rule " + def.Line() + ".")
	return nil
}

func (r *rules) setDisabled(disabled bool) func(feature.Context, feature.Call) error {
	word := "enabled"
	if disabled {
		word = "disabled"
	}
	return func(ctx feature.Context, call feature.Call) error {
		def, err := r.find(call, 1)
		if err != nil {
			return err
		}
		if def.Disabled == disabled {
			call.Reply(fmt.Sprintf("Rule %s is %s already.", def.Key, word))
			return nil
		}
		def.Disabled = disabled
		ctx.Record(rule.Saved{Rule: def})
		call.Reply(fmt.Sprintf("Rule %s is now %s.", def.Key, word))
		return nil
	}
}

func (r *rules) list(_ feature.Context, call feature.Call) error {
	var lines []string
	for _, def := range r.state.All() {
		lines = append(lines, def.Line())
	}
	if len(lines) == 0 {
		call.Reply(`There are no rules yet. Try !rule add hello at:entrance whisper:"Welcome!"`)
		return nil
	}
	return command.ReplyPage(call, "Rules", lines, pageSize, call.Args)
}

func (r *rules) show(ctx feature.Context, call feature.Call) error {
	def, err := r.find(call, 2)
	if err != nil {
		return err
	}
	text := "Rule " + def.Line() + "." + r.notes(ctx, def)
	if !strings.Contains(text, def.Whisper) {
		text += "\nIts whisper: " + def.Whisper
	}
	if len(call.Args) == 1 {
		call.Reply(text)
		return nil
	}
	n, err := command.Member(call.Args[1])
	if err != nil {
		return err
	}
	r.Subject(ctx, n, def.If.NeedsCredits(), func(s condition.Subject) {
		call.Reply(text + "\n" + r.standing(ctx, def, n, s))
	})
	return nil
}

func (r *rules) standing(ctx feature.Context, def rule.Rule, n bc.MemberNumber, s condition.Subject) string {
	var parts []string
	for _, c := range def.If {
		parts = append(parts, fmt.Sprintf("%s: %s", c, c.Decide(s)))
	}
	if left := r.state.cooling(def.Key, n, ctx.Now()); left > 0 {
		parts = append(parts, fmt.Sprintf("%s of cooldown left", rule.Cooldown(left+time.Second-1)))
	} else {
		parts = append(parts, "no cooldown left")
	}
	return fmt.Sprintf("For %s: %s.", n, strings.Join(parts, "; "))
}
