package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/events"
)

// The events of rules belong to a feature, so they are read as they are stored.
const (
	ruleFired   = "rule.fired"
	ruleStepped = "rule.stepped"
	ruleEnded   = "rule.ended"
)

// runOf names the run that an event of a rule is about, or returns "" if it has none.
func runOf(e events.Event) string {
	if run := gjson.GetBytes(e.Data, "run"); run.Exists() {
		return e.Stream + " run " + run.Raw
	}
	return ""
}

// traceRules adds to each firing its trigger and who saved the rule, and to each step its words.
func (t *tree) traceRules(ctx context.Context) error {
	var nodes []*Node
	for _, n := range t.Nodes {
		if n.Event.Type == ruleFired || n.Event.Type == ruleStepped {
			nodes = append(nodes, n)
		}
	}
	if nodes == nil {
		return nil
	}
	base, err := events.BaseOf(ctx, t.log)
	if err != nil {
		return err
	}
	states := statesIn(base)

	// The first node of a run introduces it. That is a step if the firing was pruned.
	revisions, introduces := map[*Node]revision{}, map[*Node]bool{}
	ofRun, savings := map[string]revision{}, map[revision]*saving{}
	var last uint64
	for _, n := range nodes {
		e, fired := n.Event, gjson.ParseBytes(n.Event.Data)
		r, known := ofRun[runOf(e)]
		if e.Type == ruleStepped && !known {
			fired = states[e.Stream].Get("State.of.runs." + fired.Get("run").Raw)
		}
		if e.Type == ruleFired || !known {
			r, introduces[n] = revisionIn(e.Stream, "rule", fired), true
			ofRun[runOf(e)] = r
		}
		if r.number > 0 {
			revisions[n], savings[r], last = r, &saving{}, max(last, e.Position)
		}
	}
	if err := t.findSavings(ctx, savings, last); err != nil {
		return err
	}
	for n, r := range revisions {
		s := savings[r]
		if line := stepAt(s.data, gjson.GetBytes(n.Event.Data, "step").Str); line != "" {
			n.Text = fmt.Sprintf("%s: %q.", strings.TrimSuffix(n.Text, "."), line)
		}
		if introduces[n] {
			n.Text += triggerOf(s.data) + s.describe(r)
			if n.Related == nil {
				n.Related = s.event
			}
		}
	}
	return nil
}

// triggerOf says what sets a rule off.
func triggerOf(rule gjson.Result) (text string) {
	if on := rule.Get("on"); on.Exists() {
		text = fmt.Sprintf(" Its trigger is %q.", on.Str)
	} else if location := rule.Get("location"); location.Exists() {
		text = fmt.Sprintf(" Its trigger is %q.", "enter "+location.Str)
	} else if while := rule.Get("while"); while.Exists() {
		var conditions []string
		_ = json.Unmarshal([]byte(while.Raw), &conditions) // the catalog would have refused anything else
		text = fmt.Sprintf(" It runs while %q.", strings.Join(conditions, " and "))
	}
	return text
}

// stepAt returns the line of a rule's step with a label such as "do.2.1.1", or "".
func stepAt(rule gjson.Result, label string) string {
	parts := strings.Split(label, ".")
	at := rule.Get(parts[0])
	inList := true
	for _, part := range parts[1:] {
		// After a step, a number picks a choice of its one_of, or else a step of its each.
		picksChoice := !inList && at.Get("one_of").Exists()
		if picksChoice {
			at = at.Get("one_of")
		} else if !inList {
			at = at.Get("do")
		}
		// One step stands for a list of one.
		if at.IsArray() {
			n, _ := strconv.Atoi(part) // anything else finds no step
			at = at.Get(strconv.Itoa(n - 1))
		}
		inList = picksChoice
	}
	return at.Str
}
