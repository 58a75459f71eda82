package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A rule keeps so many notes of each sort, and "rule why" shows so many.
const keptNotes, shownNotes = 40, 5

// A note is one run of a rule, or one trigger that led to none.
type note struct {
	At     time.Time       `json:"at"`
	Member bc.MemberNumber `json:"member,omitempty"`
	What   string          `json:"what"`
	// State is done, failed, stopped or running for a run.
	State string `json:"state,omitempty"`
	text  feature.Text
}

// A diary keeps the two sorts apart, so that failed conditions never push the runs out.
type diary struct{ runs, misses map[string][]note }

func keep(ctx feature.Context, notes map[string][]note, key string, one note) {
	one.At = ctx.Now().UTC()
	list := notes[key]
	notes[key] = append(list[max(0, len(list)+1-keptNotes):], one)
}

func (d diary) ran(ctx feature.Context, key string, one note) { keep(ctx, d.runs, key, one) }

func (d diary) miss(ctx feature.Context, key string, n bc.MemberNumber, format string, args ...any) {
	keep(ctx, d.misses, key, note{Member: n, text: feature.Textf(format, args...)})
}

// note returns the note of a run that has ended.
func (u *run) note() note {
	one := note{Member: u.Member, State: "failed", text: u.outcome()}
	switch u.at.Reason {
	case "":
		one.State = "done"
	case conditionFailed, ruleGone, replaced:
		one.State = "stopped"
	}
	return one
}

func (u *run) outcome() feature.Text {
	switch {
	case !u.failure.IsZero():
		return u.failure
	case u.at.Reason == "":
		return feature.Textf("done")
	case u.at.Reason == conditionFailed:
		return feature.Textf("a condition failed, so else ran")
	case u.at.Reason == ruleGone:
		return feature.Textf("cut short, as the rule was disabled or removed")
	case u.at.Reason == replaced:
		return feature.Textf("cut short by a new trigger")
	}
	return feature.Textf("failed: %s", u.at.Reason)
}

// firstOf returns the first of texts that says anything.
func firstOf(texts ...feature.Text) feature.Text {
	for _, text := range texts {
		if !text.IsZero() {
			return text
		}
	}
	return feature.Text{}
}

func (u *run) progress(now time.Time) feature.Text {
	switch {
	case u.program == nil:
		return feature.Textf("queued")
	case u.at.Step == held && u.at.Reason != "":
		return feature.Textf("its conditions still hold; %s", u.outcome())
	case u.at.Step == held:
		return feature.Textf("its steps are done, and its conditions still hold")
	case u.at.Until.After(now):
		return feature.Textf("waits at step %s for %s more", u.at.Step, feature.Duration(u.at.Until.Sub(now).Round(time.Second)))
	}
	return feature.Textf("is at step %s", cmp.Or(u.at.Step, "do.1"))
}

// An account is the result of "rule why".
type account struct {
	Runs   []note `json:"runs"`
	Misses []note `json:"misses"`
	text   feature.Text
}

func (a account) Text() feature.Text { return a.text }

type aboutMember struct {
	Rule   rule            `arg:"key"`
	Member bc.MemberNumber `arg:"member,optional"`
}

func (r *rules) why(ctx feature.Context, _ feature.Caller, args aboutMember, done func(account, error)) error {
	key, n := args.Rule.Key, args.Member
	var a account
	var ran, missed feature.Text
	a.Runs, ran = newest(ctx, r.runsWithLive(ctx, key), n, feature.Textf("Runs, newest first:"), feature.Textf("No run since I started."))
	a.Misses, missed = newest(ctx, r.misses[key], n, feature.Textf("Triggers that led to none, newest first:"), feature.Textf("No trigger has been turned down since I started."))
	a.text = feature.Lines(feature.Textf("Rule %s%s", r.describe(ctx, "why", args.Rule), feature.Warnings(ctx.Definitions(), args.Rule)), ran, missed)
	if n == 0 || args.Rule.While == nil {
		done(a, nil)
		return nil
	}
	world.Examine(ctx, n, true, func(s world.Subject) {
		a.text = a.text.Add("\nFor %s now, %s.", n, firstOf(failedCondition(world.Conditions(args.Rule.While), s), feature.Textf("all of while holds")))
		done(a, nil)
	})
	return nil
}

// runsWithLive returns the notes of a rule's ended runs, and then one for each that is under way.
func (r *rules) runsWithLive(ctx feature.Context, key string) []note {
	runs := slices.Clone(r.runs[key])
	for _, id := range slices.Sorted(maps.Keys(r.live)) {
		if u := r.live[id]; u.Rule == key {
			one := u.note()
			one.At, one.State, one.text = cmp.Or(u.At, ctx.Now().UTC()), "running", u.progress(ctx.Now())
			runs = append(runs, one)
		}
	}
	return runs
}

// recent is "rule why" for a page that keeps asking, so it leaves nothing in the log.
func (r *rules) recent(ctx feature.Context, _ feature.Caller, args struct {
	Rule rule `arg:"key"`
},
) (account, error) {
	last := func(notes []note) []note {
		found := []note{}
		for _, one := range slices.Backward(notes[max(0, len(notes)-keptNotes):]) {
			one.What = one.text.String()
			found = append(found, one)
		}
		return found
	}
	return account{Runs: last(r.runsWithLive(ctx, args.Rule.Key)), Misses: last(r.misses[args.Rule.Key])}, nil
}

// newest returns the last notes, of member n unless that is 0.
func newest(ctx feature.Context, notes []note, n bc.MemberNumber, title, none feature.Text) ([]note, feature.Text) {
	found, text := []note{}, title
	for _, one := range slices.Backward(notes) {
		if n != 0 && one.Member != n || len(found) == shownNotes {
			continue
		}
		one.What = one.text.String()
		found, text = append(found, one), text.Add("\n%s", feature.When(one.At, ctx.Now()))
		if one.Member != 0 {
			text = text.Add(", %s", one.Member)
		}
		text = text.Add(": %s", one.text)
	}
	if len(found) == 0 {
		text = none
	}
	return found, text
}

// try says what a trigger would do now. It does nothing.
func (r *rules) try(ctx feature.Context, by feature.Caller, args aboutMember, done func(feature.Text, error)) error {
	p, n := r.programs[args.Rule.Key], cmp.Or(args.Member, by.Member)
	switch {
	case p == nil:
		return feature.Refuse("bad_rule", "It can't run. %v", args.Rule.Check(ctx.Definitions()))
	case !p.hasMember:
		n = 0
	case n == 0:
		return feature.Mistakef("The member is missing.")
	}
	world.Examine(ctx, n, n != 0, func(s world.Subject) {
		obstacle, failed := firstOf(r.obstacle(ctx, p, n), failedCondition(world.Conditions(p.While), s)), failedCondition(p.If, s)
		if len(r.runsOf[subject{p.Key, n}]) > 0 && p.Again == "" {
			obstacle = firstOf(obstacle, feature.Textf("the last run has not ended"))
		}
		switch {
		case !obstacle.IsZero() || !failed.IsZero() && p.Else == nil:
			done(feature.Textf("Nothing would happen, as %s.", firstOf(obstacle, failed)), nil)
		case !failed.IsZero():
			done(feature.Textf("As %s, I would do this:\n%s", failed, p.preview(ctx, n, p.Else.outline(partElse))), nil)
		default:
			lines := p.shortForm()
			if steps := slices.Concat(p.Do.outline(partDo), p.Finally.outline(partFinally)); len(steps) > 0 {
				lines = append(lines, feature.Textf("%s", p.preview(ctx, n, steps)))
			}
			done(feature.Textf("I would do this:\n%s%s", feature.Lines(lines...), p.doubts(ctx, s)), nil)
		}
	})
	return nil
}

// preview fills in what is known of the placeholders of lines.
func (p *program) preview(ctx feature.Context, n bc.MemberNumber, lines []string) string {
	return expand(strings.Join(lines, "\n"), func(name string) string {
		if name == "member" && n != 0 {
			return memberAs(ctx, feature.Parameter{}, n)
		} else if value, known := valueOf(ctx, p.Key, name, n); known {
			return value
		}
		return "{" + name + "}"
	})
}

// doubts names the steps of "do" that would fail for a member as they are now.
func (p *program) doubts(ctx feature.Context, s world.Subject) (text feature.Text) {
	allows, _ := ctx.Consent(s.Member)
	if p.ItemSet != "" && !allows {
		text = text.Add("\nThey would not get the item set, as they have not said !outfit allow.")
	}
	for _, in := range p.code[:p.index[partElse]] {
		if in.op != opCommand || in.loop != 0 || !isFor(in.line) {
			continue
		}
		args, _ := arguments(ctx, p.Key, in.line, s.Member, events.Sealed{}) // an unknown value leaves no doubt
		amount, _ := strconv.ParseInt(fmt.Sprint(args["amount"]), 10, 64)
		if dresses(in.line) && !allows {
			text = text.Add("\nStep %s would fail, as they have not said !outfit allow.", in.label)
		} else if in.line.Command == charge && s.Credits != nil && *s.Credits < amount {
			text = text.Add("\nStep %s would fail, as they have %s.", in.label, feature.Credits(*s.Credits))
		}
	}
	return text
}
