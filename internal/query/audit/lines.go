package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A Line tells of one or more events of an [Explanation].
type Line struct {
	// Position, Time and Depth are those of the first event that it tells of.
	Position uint64
	Time     time.Time
	Depth    int
	// Text may quote players, and so hold any character.
	Text string
	// Subject is set if it tells of the event that was asked about.
	Subject bool

	// step is set for a step that BC confirmed, and took is its wait for that.
	step *events.Evidence
	took time.Duration
}

// Lines returns a line for each event.
func (x *Explanation) Lines() []Line {
	lines := make([]Line, len(x.Nodes))
	for i, n := range x.Nodes {
		lines[i] = x.line(n)
	}
	return lines
}

func (x *Explanation) line(n *Node) Line {
	return Line{Position: n.Event.Position, Time: n.Event.Time, Depth: n.Depth, Text: n.Text, Subject: n.Event.Position == x.Subject}
}

// Summary returns a line for each action in place of its stages, and one for
// the middle of a walk in place of its steps. It never hides the subject, nor
// a step that went wrong.
func (x *Explanation) Summary() []Line {
	var lines []Line
	var proof string // what BC showed for the latest step
	for i, n := range x.Nodes {
		line := x.line(n)
		switch d := n.data.(type) {
		case coreevent.ActionRequested:
			line = x.action(n, d)
			proof = ""
			if line.step != nil {
				proof = line.step.Shows
			}
		case coreevent.ActionDispatched, coreevent.ActionFinished, coreevent.ActionSightedLate:
			if n.parent != nil && isStage(n.parent, n) {
				continue
			}
		case coreevent.RouteStepped:
			if i > 0 && !line.Subject {
				continue
			}
		case coreevent.MemberMoved:
			if !line.Subject && d.At != nil && proof == fmt.Sprintf("%s at %s", d.Member, d.At) {
				continue
			}
		}
		lines = append(lines, line)
	}
	return joinSteps(lines)
}

func isStage(action, n *Node) bool {
	if _, ok := action.data.(coreevent.ActionRequested); !ok {
		return false
	}
	switch n.data.(type) {
	case coreevent.ActionDispatched, coreevent.ActionFinished, coreevent.ActionSightedLate:
		return true
	}
	return false
}

// action tells an action's whole life, with the wait before each stage.
func (x *Explanation) action(n *Node, request coreevent.ActionRequested) Line {
	line, since, ended := x.line(n), n.Event.Time, false
	for _, stage := range n.children {
		if !isStage(n, stage) {
			continue
		}
		wait := stage.Event.Time.Sub(since)
		since = stage.Event.Time
		line.Subject = line.Subject || stage.Event.Position == x.Subject
		switch d := stage.data.(type) {
		case coreevent.ActionDispatched:
			line.Text += fmt.Sprintf(" %s after %s.", strings.TrimSuffix(d.Describe(), "."), span(wait))
		case coreevent.ActionFinished:
			ended = true
			if d.Status == events.DispatchedUnconfirmed {
				line.Text += " " + outcome(d) + "."
			} else {
				line.Text += fmt.Sprintf(" %s later, %s.", span(wait), outcome(d))
			}
			if isStep(request) && d.Status == events.Observed {
				line.step, line.took = d.Evidence, wait
			}
		case coreevent.ActionSightedLate:
			line.Text += fmt.Sprintf(" %s after that, %s.", span(wait), shown(d.Evidence))
		}
	}
	if !ended {
		line.Text += " It has no final status yet."
	}
	return line
}

// joinSteps keeps the first and the last of each run of confirmed steps.
func joinSteps(lines []Line) []Line {
	const shortestRun = 4
	var joined []Line
	for len(lines) > 0 {
		n := slices.IndexFunc(lines, func(l Line) bool { return l.step == nil || l.Subject })
		if n < 0 {
			n = len(lines)
		}
		run := lines[:max(n, 1)]
		lines = lines[len(run):]
		if len(run) < shortestRun {
			joined = append(joined, run...)
			continue
		}
		middle := run[1 : n-1]
		line, quickest, slowest := middle[0], middle[0].took, middle[0].took
		for _, l := range middle {
			quickest, slowest = min(quickest, l.took), max(slowest, l.took)
		}
		line.Text = fmt.Sprintf("%d more steps, each of which BC showed after %s to %s.", len(middle), span(quickest), span(slowest))
		joined = append(joined, run[0], line, run[n-1])
	}
	return joined
}
