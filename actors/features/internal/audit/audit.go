// Package audit lets admins see in chat who has moved a member.
package audit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const listLength = 8

// New returns the feature.
func New() feature.Feature {
	c := feature.DefineLater("audit", "Show a member's last moves, and who ordered them.", audit, feature.Admin|feature.ReadOnly)
	c.Relevant = func(ctx feature.Context, _ feature.Caller) bool { return ctx.Room().HasMap() }
	return feature.Feature{Name: "audit", Summary: "Who moved whom.", Commands: []feature.Command{c}}
}

// A report is a member's last routes, the newest first.
type report struct {
	Member bc.MemberNumber `json:"member"`
	Routes []route         `json:"routes"`
	now    time.Time
}

type route struct {
	ID      string              `json:"id"`
	By      string              `json:"by"`
	Time    time.Time           `json:"time"`
	Started events.RouteStarted `json:"started"`
	// Stopped is nil while it is under way.
	Stopped *events.RouteStopped `json:"stopped,omitempty"`
}

func audit(ctx feature.Context, _ feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member"`
}, done func(report, error)) error {
	ctx.History(feature.Query{Member: args.Member, Routes: true, Limit: listLength}, func(found []events.Event, err error) {
		done(report{args.Member, routesOf(found), ctx.Now()}, err)
	})
	return nil
}

func routesOf(found []events.Event) []route {
	routes := []route{}
	var ending *events.RouteStopped
	for _, e := range slices.Backward(found) {
		var started events.RouteStarted
		var stopped events.RouteStopped
		switch {
		case e.Type == stopped.EventType() && json.Unmarshal(e.Data, &stopped) == nil:
			ending = &stopped
		case e.Type == started.EventType() && json.Unmarshal(e.Data, &started) == nil:
			routes, ending = append(routes, route{e.ID, e.By, e.Time, started, ending}), nil
		}
	}
	return routes
}

func (r report) Text() feature.Text {
	if len(r.Routes) == 0 {
		return feature.Textf("The log holds no order to move %s in this room.", r.Member)
	}
	text := feature.Textf("The last moves of %s, newest first:", r.Member)
	for _, one := range r.Routes {
		ending := feature.Textf("still under way")
		if end := one.Stopped; end != nil {
			ending = feature.Textf("%s at %s after %s", end.Reason, end.At, feature.Count(end.Steps, "%d step", "%d steps"))
		}
		order := feature.Textf("%s ordered a walk from %s to %s", who(one.By), one.Started.From, one.Started.Goal)
		if one.Started.Mode == events.Teleport {
			order = feature.Textf("%s ordered a teleport from %s to %s", who(one.By), one.Started.From, one.Started.Goal)
		}
		text = text.Add("\n%s: %s: %s. ID %s", feature.When(one.Time, r.now), order, ending, one.ID)
	}
	return text
}

// who returns the member, the rule or the game that by names, or else by itself.
func who(by string) any {
	if n, err := strconv.Atoi(strings.TrimPrefix(by, "member:")); err == nil {
		return bc.MemberNumber(n)
	} else if kind, key, _ := strings.Cut(by, ":"); kind == "rule" {
		return feature.Textf("rule %s", key)
	} else if kind == "game" {
		return feature.Textf("game %s", key)
	}
	return by
}
