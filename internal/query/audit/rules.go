package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The events of rules belong to a feature, so they are read as they are stored.
const (
	ruleSaved   = "rule.saved"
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

// A revision names one saved form of a rule.
type revision struct {
	room, rule string
	number     int64
}

// revisionIn returns the revision that fired names, which is the data of a rule.fired in a stream.
func revisionIn(stream string, fired gjson.Result) revision {
	return revision{coreevent.StreamRoom(stream), fired.Get("rule").Str, fired.Get("revision").Int()}
}

// A saving is what the log has of a revision. Pruning may have left only a part, or nothing.
type saving struct {
	definition gjson.Result
	by         string
	at         time.Time
	// event is nil if it was pruned.
	event *events.Event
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
	states := gjson.GetBytes(base.Parts["streams"], "book.Streams").Map()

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
			r, introduces[n] = revisionIn(e.Stream, fired), true
			ofRun[runOf(e)] = r
		}
		if r.number > 0 {
			revisions[n], savings[r], last = r, &saving{}, max(last, e.Position)
		}
	}
	if err := t.findSavings(ctx, savings, states, last); err != nil {
		return err
	}
	for n, r := range revisions {
		s := savings[r]
		if line := stepAt(s.definition, gjson.GetBytes(n.Event.Data, "step").Str); line != "" {
			n.Text = fmt.Sprintf("%s: %q.", strings.TrimSuffix(n.Text, "."), line)
		}
		if introduces[n] {
			n.Text += s.describe(r)
			if n.Related == nil {
				n.Related = s.event
			}
		}
	}
	return nil
}

// findSavings fills in each of wanted, from the states of the log's base and the events up to
// the position last. The event that saves a rule has no revision, so those are counted.
func (t *tree) findSavings(ctx context.Context, wanted map[revision]*saving, states map[string]gjson.Result, last uint64) error {
	counts, left := map[[2]string]int64{}, 0
	for r, s := range wanted {
		count := s.recall(r, states)
		counts[[2]string{r.room, r.rule}] = count
		if count < r.number {
			left++
		}
	}
	if left == 0 {
		return nil
	}
	for e, err := range t.log.Read(ctx, 1) {
		if err != nil || e.Position > last || left == 0 {
			return err
		} else if e.Type != ruleSaved {
			continue
		}
		of := [2]string{coreevent.StreamRoom(e.Stream), gjson.GetBytes(e.Data, "key").Str}
		counts[of]++
		if s := wanted[revision{of[0], of[1], counts[of]}]; s != nil {
			*s = saving{gjson.ParseBytes(e.Data), e.By, e.Time, &e}
			left--
		}
	}
	return nil
}

// recall fills in what a base remembers of r, and returns how many savings of that rule were pruned.
func (s *saving) recall(r revision, states map[string]gjson.Result) (pruned int64) {
	world := states["world/"+r.room].Get("State")
	for _, entry := range world.Get("definitions.rule").Array() {
		if entry.Get("key").Str == r.rule {
			if pruned = entry.Get("revision").Int(); pruned == r.number {
				s.definition = entry.Get("data")
			}
		}
	}
	isOurs := func(edit gjson.Result) bool { return edit.Get("kind").Str == "rule" && edit.Get("key").Str == r.rule }
	for _, edit := range world.Get("history").Array() {
		if isOurs(edit) && edit.Get("revision").Int() == r.number && edit.Get("after").Exists() {
			*s = saving{definition: edit.Get("after"), by: edit.Get("by").Str, at: edit.Get("at").Time()}
		}
	}
	// A large change takes effect before its events follow, and the base may end in between.
	for _, edit := range world.Get("unannounced").Array() {
		if isOurs(edit) && edit.Get("definition").Exists() {
			pruned--
		}
	}
	return pruned
}

func (s *saving) describe(r revision) (text string) {
	if on := s.definition.Get("on"); on.Exists() {
		text = fmt.Sprintf(" Its trigger is %q.", on.Str)
	} else if location := s.definition.Get("location"); location.Exists() {
		text = fmt.Sprintf(" Its trigger is %q.", "enter "+location.Str)
	} else if while := s.definition.Get("while"); while.Exists() {
		var conditions []string
		_ = json.Unmarshal([]byte(while.Raw), &conditions) // the catalog would have refused anything else
		text = fmt.Sprintf(" It runs while %q.", strings.Join(conditions, " and "))
	}
	if s.by == "" {
		return text + fmt.Sprintf(" Who saved revision %d is no longer in this log, so look in the archive.", r.number)
	}
	text += fmt.Sprintf(" Revision %d was saved by %s on %s UTC", r.number, who(s.by), s.at.UTC().Format(time.DateTime))
	if s.event == nil {
		return text + ", before the log was pruned."
	}
	return text + fmt.Sprintf(", at position %d.", s.event.Position)
}

// stepAt returns the line of a rule's step with a label such as "do.2.1.1", or "".
func stepAt(definition gjson.Result, label string) string {
	parts := strings.Split(label, ".")
	at := definition.Get(parts[0])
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
