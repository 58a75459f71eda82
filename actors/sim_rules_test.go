package actors_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The plaza has these rules from the start, so that the other plots set them off too.
func init() {
	founding = append(founding,
		"var define rides per:member", "var define motto per:member type:text",
		`rule add ride on:"command ride" again:queue do:"credits charge {member} 2" do:"map teleport {member} to key:yard" do:"var add rides {member} 1"`+
			` do:"wait 4s" do:"credits grant {member} 1" else:"tell {member} No ride." finally:"tell {member} That makes {rides}."`,
		`rule add idle on:"stay yard 3s" cooldown:20s do:"say {member} idles." do:"wait 2s" do:"var add rides {member} -1"`,
		`rule add echo on:"command echo" do:"var set motto {member} {text}" do:"wait 1s" do:"say {text}" do:"tell {member} Your motto: {motto}"`,
	)
	maps.Copy(plots, map[string][]string{
		"rule runs": {
			".ALL ride", "A rule edit ride {again:restart|again:ignore|again:queue|cooldown:3s|if:credits>=10}", "P ride", "P {ride|stop|.leave|.wait}",
			"A rule {why ride|why ride @P|try ride @Q|try idle @P|show ride}", "Q ride", "A {rule disable ride|rule edit ride cooldown:0|undo}", "A rule enable ride",
		},
		"rule texts": {
			"P echo " + plantedText, `Q echo {member} " ` + plantedText, "A {rule why echo|rule try echo @P|var show motto @P}",
			`A rule add parrot on:{chat|emote} do:"wait 2s" do:"tell {member} {text}" again:queue`, ".ALL .say {*|}" + plantedText, "P .say {*|}" + plantedText,
			"A rule {why parrot|remove parrot}",
		},
		"rule clocks": {
			`A rule add chime on:"{every 5s|at * * * * *}" do:"say Ding." do:"wait 7s" do:"say Dong."`,
			`A rule add rest while:in:{yard|lobby} do:"credits charge {member} 1" do:"key give {member} silver" do:"wait 3s" finally:"key take {member} silver"`,
			".ALL .place XY", "P .place {1,1|4,2}", "A .wait", `A rule {edit rest while:rides>0|edit chime on:"every 9s"|why rest @P|why chime}`, "P {.place 3,3|.leave}",
			"A rule {remove|disable} {chime|rest}",
		},
		"runaway rules": {
			"A var define rally per:room", `A rule add ping on:"var rally" again:queue do:"var add rides @P 1"`,
			`A rule add pong on:"var rides" again:queue do:"var add rally 1"`, "A var add rally 1", "P {credits|ride}", "A rule {why ping|list}",
			"A rule enable ping", "A rule enable pong", "A var add rides @Q 1",
		},
	})
}

// crashInRun arranges a crash a few commits into a run.
func (s *simulation) crashInRun() {
	s.play(oneOf(s.dice, simRoles[2:]...), "ride")
	s.CrashAfter(2 + s.IntN(12))
	s.Wait(2 * time.Second)
}

// checkRules disables the plaza's rules. Then every run must end, and give up its reservations.
func (s *simulation) checkRules() {
	s.eventually(5, func() []string {
		s.order("feature enable rules", nil) // while it is off, its runs wait
		if s.fairIsOn() {
			s.order("game disable fair", nil) // a command that was held up has brought it back, with its rule
		}
		left := s.openRuns()
		for d := range s.Actors().Definitions("plaza").List("rule") {
			if !strings.HasSuffix(d.String(), ", disabled") {
				s.order("rule runs", map[string]any{"key": feature.Save(d).Key})
				s.order("rule disable "+feature.Save(d).Key, nil)
				left = append(left, "the rule "+feature.Save(d).Key)
			}
		}
		return append(s.mend(), left...)
	})
	for key := range s.judge.reservations {
		if strings.Contains(key, "rules") && !s.t.Failed() {
			s.judge.broken(6, "every run has ended, and the reservation %s is left", key)
		}
	}
}

// openRuns lists the runs that the log has begun or queued, and not ended.
func (s *simulation) openRuns() []string {
	open := map[string]bool{}
	for _, e := range s.Events() {
		if run := gjson.GetBytes(e.Data, "run"); strings.HasPrefix(e.Type, "rule.") && run.Exists() {
			name := fmt.Sprintf("run %s of rule %s in %s", run, gjson.GetBytes(e.Data, "rule"), e.Stream)
			open[name] = true
			if e.Type == "rule.ended" {
				delete(open, name)
			}
		}
	}
	return slices.Sorted(maps.Keys(open))
}

// checkSteps checks that no step begins twice, or gives its command twice, and that a run has no event after its end.
func (s *simulation) checkSteps() {
	begun, ended, commands := map[string]bool{}, map[string]bool{}, map[string]int{}
	for _, e := range s.Events() {
		get := func(field string) gjson.Result { return gjson.GetBytes(e.Data, field) }
		if count, isStep := commands[e.Causation]; isStep && e.Type == (coreevent.CommandReceived{}).EventType() {
			if count > 0 {
				s.t.Errorf("rule steps: event %d is the second command of one step", e.Position)
			}
			commands[e.Causation]++
		}
		if !strings.HasPrefix(e.Type, "rule.") || !get("run").Exists() {
			continue
		}
		run := fmt.Sprintf("run %s in %s", get("run"), e.Stream)
		if ended[run] {
			s.t.Errorf("rule steps: event %d, %s, comes after the end of %s", e.Position, e.Type, run)
		}
		ended[run] = e.Type == "rule.ended"
		if e.Type == "rule.stepped" {
			step := fmt.Sprint(run, get("step"), get("for"))
			if begun[step] {
				s.t.Errorf("rule steps: event %d begins step %s of %s again", e.Position, get("step"), run)
			}
			begun[step], commands[e.ID] = true, 0
		}
	}
}
