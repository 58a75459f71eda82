package audit

import (
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// who turns an event's By into a name.
func who(by string) string {
	switch kind, name, _ := strings.Cut(by, ":"); kind {
	case "member":
		return "#" + name
	case "token":
		return "the API token " + name
	case "rule", "game":
		return "the " + kind + " " + name
	case events.BySealed:
		return "a member whose number is sealed"
	case events.ByCLI:
		return "the operator"
	case events.BySystem:
		return "the bot"
	}
	return by
}

// span rounds a wait to what a person cares about.
func span(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprint(d.Milliseconds(), " ms")
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func describe(n *Node) string {
	e := n.Event
	switch d := n.data.(type) {
	case nil:
		return fmt.Sprintf("%s, not known to this version: %.200s", e.Type, e.Data)
	case coreevent.CommandReceived:
		if d.Channel == coreevent.ChannelAPI {
			return fmt.Sprintf("A request for %q came from %s.", d.Command, who(e.By))
		}
		if d.Channel == coreevent.ChannelTown || d.Channel == coreevent.ChannelSealed {
			if kind, key, _ := strings.Cut(e.By, ":"); kind == "rule" || kind == "game" {
				return fmt.Sprintf("The %s %s gave !%s.", kind, key, d.Command)
			}
			return d.Describe()
		}
		rank := "not a room admin"
		if d.Admin {
			rank = "a room admin"
		}
		return fmt.Sprintf("%s, %s, asked for !%s by %s.", who(e.By), rank, d.Command, d.Channel)
	case coreevent.ActionFinished:
		return "Result: " + outcome(d) + "."
	}
	if n.parent == nil && e.By != events.BySystem {
		return fmt.Sprintf("%s This was on behalf of %s.", n.data.Describe(), who(e.By))
	}
	return n.data.Describe()
}

func (t *tree) causedBy(cause events.Event, _ time.Duration) string {
	d, _ := t.catalog.Decode(cause)
	if c, ok := d.(coreevent.CommandReceived); ok && c.Channel == coreevent.ChannelAPI {
		return fmt.Sprintf("The cause was a request for %q from %s, at position %d.", c.Command, who(cause.By), cause.Position)
	} else if ok {
		return fmt.Sprintf("The cause was !%s from %s, at position %d.", c.Command, who(cause.By), cause.Position)
	}
	return fmt.Sprintf("The cause was %s from %s, at position %d.", cause.Type, who(cause.By), cause.Position)
}

func (t *tree) orderedBy(start events.Event, age time.Duration) string {
	d, _ := t.catalog.Decode(start)
	r, _ := d.(events.RouteStarted)
	return fmt.Sprintf("It was a %s to %s that %s had ordered %s before, at position %d.", r.Mode, r.Goal, who(start.By), span(age), start.Position)
}

var meanings = map[events.Status]string{
	events.PersistenceNotObserved: "a read-back did not show it",
	events.TimedOutUnobserved:     "the wait ended without proof, so it may still have taken effect",
	events.DispatchedUnconfirmed:  "BC gives no receipt",
	events.DispatchUnrecorded:     "a crash hid whether it was sent",
	events.AlreadySatisfied:       "nothing needed sending",
	events.Failed:                 "it failed",
}

// outcome says how an action ended, and then names its status.
func outcome(d coreevent.ActionFinished) string {
	var parts []string
	if d.Evidence != nil {
		parts = append(parts, shown(*d.Evidence))
	}
	if meaning := meanings[d.Status]; meaning != "" {
		parts = append(parts, meaning)
	}
	status := string(d.Status)
	if d.Reason != "" {
		status += ": " + phrase.Words(d.Reason)
	}
	return strings.TrimSpace(strings.Join(parts, "; ") + " (" + status + ")")
}

func shown(e events.Evidence) string {
	to := ""
	if e.Witness != 0 {
		to = " to the witness " + e.Witness.String()
	}
	if e.Shows == "" {
		return "BC sent " + e.Sync + to
	}
	return "BC showed " + e.Shows + to
}
