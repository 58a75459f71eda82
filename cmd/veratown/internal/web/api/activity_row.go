package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A row lists this many of its results and of its actions, and counts the rest.
const maxResults, maxActions = 20, 50

// What a row is about.
const (
	aboutCommand  = "command"
	aboutRule     = "rule"
	aboutMove     = "move"
	aboutPresence = "presence"
	aboutKick     = "kick"
	aboutRoom     = "room"
	aboutOther    = "other"
)

// How a row has gone.
const (
	rowRunning     = "running"
	rowDone        = "done"
	rowSent        = "sent" // BC gives no receipt for it
	rowRefused     = "refused"
	rowFailed      = "failed"
	rowStopped     = "stopped"
	rowUnconfirmed = "unconfirmed"
)

var (
	rowKinds    = []string{aboutCommand, aboutRule, aboutMove, aboutPresence, aboutKick, aboutRoom, aboutOther}
	rowOutcomes = []string{rowRunning, rowDone, rowSent, rowRefused, rowFailed, rowStopped, rowUnconfirmed}
)

// An activityRow is a command, or something that happened without one, with all that it led to.
type activityRow struct {
	Position    uint64            `json:"position" help:"That of its first event."`
	Moment      uint64            `json:"moment" help:"The position at which the room shows its result."`
	Time        time.Time         `json:"time"`
	Room        string            `json:"room,omitempty"`
	About       string            `json:"about" help:"command, rule, move, presence, kick, room or other."`
	Who         string            `json:"who" help:"Who did it, in words."`
	Title       string            `json:"title" help:"A command's name, or else a sentence."`
	Results     []string          `json:"results" help:"The first 20 things that came of it."`
	ResultCount int               `json:"result_count"`
	Outcome     string            `json:"outcome,omitempty" help:"running, done, sent, refused, failed, stopped or unconfirmed. What the bot only saw has none."`
	Reason      string            `json:"reason,omitempty"`
	Members     []bc.MemberNumber `json:"members" help:"Those whom it concerns."`
	Actions     []*foldedAction   `json:"actions" help:"The first 50 of the bot's actions, or of a member's own steps."`
	ActionCount int               `json:"action_count"`

	// notable is set if it is listed even though it led to no action.
	notable bool
	refusal string
	routes  []*foldedRoute
	// held counts its reservations that have yet to end.
	held int
}

type foldedAction struct {
	Position uint64        `json:"position"`
	Time     time.Time     `json:"time"`
	Text     string        `json:"text"`
	Status   events.Status `json:"status,omitempty"`
	Reason   string        `json:"reason,omitempty"`

	kind string
}

type foldedRoute struct {
	events.RouteStarted
	// end has no Reason while it is under way.
	end events.RouteStopped
}

func (r *foldedRoute) String() string {
	goal := "to " + r.Goal.String()
	if r.Leader != 0 {
		goal = "after " + r.Leader.String()
	} else if r.Location != "" {
		goal += " in " + r.Location
	}
	switch {
	case r.end.Reason == "":
		return fmt.Sprintf("%s is being %sed from %s %s.", r.Member, r.Mode, r.From, goal)
	case r.end.Reason != events.Completed && r.end.Reason != events.Unwitnessed:
		return fmt.Sprintf("The %s of %s %s stopped at %s: %s.", r.Mode, r.Member, goal, r.end.At, phrase.Words(r.end.Reason))
	case r.Mode == events.Walk:
		return fmt.Sprintf("Walked %s from %s %s, in %s.", r.Member, r.From, goal, phrase.Count(r.end.Steps, "step"))
	}
	return fmt.Sprintf("Teleported %s from %s %s.", r.Member, r.From, goal)
}

// concern notes members whom the row concerns.
func (row *activityRow) concern(members ...bc.MemberNumber) {
	for _, n := range members {
		if n > 0 && !slices.Contains(row.Members, n) {
			row.Members = append(row.Members, n)
		}
	}
}

// moves reports whether the row has a route of member n, or with 0 of anyone.
func (row *activityRow) moves(n bc.MemberNumber) bool {
	return slices.ContainsFunc(row.routes, func(r *foldedRoute) bool { return n == 0 || r.Member == n })
}

// conclude fills in what depends on all of the row's events.
func (row *activityRow) conclude() {
	row.Results = append(each(row.routes, (*foldedRoute).String), row.Results...)
	row.Outcome, row.Reason = row.outcome()
	row.Reason = phrase.Words(row.Reason)
	// A kick or an opened door records nothing but its action.
	if i := slices.IndexFunc(row.Actions, isDeed); i >= 0 && row.About == aboutCommand && len(row.Results) == 0 {
		row.Results = []string{sentence(row.Actions[i].Text)}
	}
	if row.Title == "" && len(row.Results) > 0 {
		row.Title, row.Results = row.Results[0], row.Results[1:]
	}
	row.ResultCount, row.ActionCount = len(row.Results), len(row.Actions)
	row.Results, row.Actions = list(row.Results[:min(row.ResultCount, maxResults)]), list(row.Actions[:min(row.ActionCount, maxActions)])
	row.Members = list(row.Members)
}

// isDeed reports whether a is the bot's, and neither a message nor the check that one has arrived.
func isDeed(a *foldedAction) bool { return a.Status != "" && a.kind != "reply" && a.kind != "receipt" }

func isOpen(a *foldedAction) bool {
	return a.Status == events.Requested || a.Status == events.Dispatched
}

func (row *activityRow) outcome() (outcome, reason string) {
	switch {
	case row.refusal != "":
		return rowRefused, row.refusal
	case row.held > 0, slices.ContainsFunc(row.Actions, isOpen),
		slices.ContainsFunc(row.routes, func(r *foldedRoute) bool { return r.end.Reason == "" }):
		return rowRunning, ""
	}
	if row.About == aboutCommand || len(row.routes) > 0 || slices.ContainsFunc(row.Actions, isDeed) {
		outcome = rowDone
	}
	for _, r := range row.routes {
		if r.end.Reason == events.Unwitnessed {
			outcome, reason = rowUnconfirmed, string(r.end.Reason)
		} else if r.end.Reason != events.Completed {
			return rowStopped, string(r.end.Reason)
		}
	}
	for _, a := range row.Actions {
		switch {
		case a.Status == "" || a.Status.Confirmed():
		case len(row.routes) > 0 && (a.kind == "map.step" || a.kind == "map.teleport"): // the route's end tells
		case !isDeed(a) && (len(row.Results) > 0 || a.Status != events.Failed): // a lost reply undoes nothing
		case a.Status == events.Failed:
			return rowFailed, a.Reason
		case a.Status == events.DispatchedUnconfirmed:
			if outcome == rowDone && len(row.routes) == 0 {
				outcome = rowSent
			}
		default:
			outcome, reason = rowUnconfirmed, cmp.Or(reason, a.Reason)
		}
	}
	return outcome, reason
}

// sentence turns an action's summary into one.
func sentence(summary string) string {
	first := min(1, len(summary))
	return strings.ToUpper(summary[:first]) + summary[first:] + "."
}

// whoIs puts an event's By into words.
func whoIs(by string) string {
	switch by {
	case events.BySystem:
		return "the bot"
	case events.ByCLI:
		return "the command line"
	case events.BySealed:
		return "a member, in private"
	}
	return strings.NewReplacer("member:", "#", ":", " ").Replace(by)
}
