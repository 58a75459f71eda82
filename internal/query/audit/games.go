package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// The events of games belong to a feature, so they are read as they are stored.
const (
	gameCalled = "game.called"
	gamePaying = "game.paying"
	gameFailed = "game.failed"
	gameGave   = "game.gave"
)

// traceGames adds to the first call of each revision of a game who installed that.
func (t *tree) traceGames(ctx context.Context) error {
	introduces, savings := map[*Node]revision{}, map[revision]*saving{}
	var last uint64
	for _, n := range t.Nodes {
		call, err := t.callOf(ctx, n)
		if err != nil {
			return err
		} else if call == nil {
			continue
		}
		if r := revisionIn(call.Stream, "game", gjson.ParseBytes(call.Data)); savings[r] == nil {
			introduces[n], savings[r], last = r, &saving{}, max(last, call.Position)
		}
	}
	if len(savings) == 0 {
		return nil
	}
	if err := t.findSavings(ctx, savings, last); err != nil {
		return err
	}
	for n, r := range introduces {
		s := savings[r]
		n.Text += s.installed(r)
		n.Related = cmp.Or(n.Related, s.event)
	}
	return nil
}

// callOf returns the event of the call that n is, or nil. A command that a game gives after
// a restart has lost its cause, so for that it finds the call, and names it in n.
func (t *tree) callOf(ctx context.Context, n *Node) (call *events.Event, _ error) {
	if slices.Contains([]string{gameCalled, gamePaying, gameFailed}, n.Event.Type) {
		return &n.Event, nil
	} else if n.Event.Type != gameGave || n.Event.Causation != "" {
		return nil, nil
	}
	gave := gjson.ParseBytes(n.Event.Data)
	order := fmt.Sprintf("orders.#(id==%d)", gave.Get("order").Int())
	// The call came shortly before the restart, so search backwards, in windows that grow.
	for before, width := n.Event.Position, uint64(1000); call == nil && before > 1; width *= 2 {
		first := before - min(width, before-1)
		for e, err := range t.log.Read(ctx, first) {
			if err != nil {
				return nil, err
			} else if e.Position >= before {
				break
			}
			if e.Type == gameCalled && e.Stream == n.Event.Stream &&
				gjson.GetBytes(e.Data, "game").Str == gave.Get("game").Str && gjson.GetBytes(e.Data, order).Exists() {
				call = &e
			}
		}
		before = first
	}
	if call != nil {
		data := gjson.ParseBytes(call.Data)
		n.Related = call
		n.Text += fmt.Sprintf(" Before a restart, %s of version %s had asked for it, at position %d.",
			data.Get("call").Str, data.Get("version").Str, call.Position)
	}
	return call, nil
}

// installed says who installed the version of a game that s is, and who has switched or set it since.
func (s *saving) installed(r revision) string {
	switch {
	case s.install == s && s.by != "":
		return fmt.Sprintf(" This version was installed as revision %d %s.", r.number, s)
	case s.by == "":
		return s.describe(r)
	case s.install.by == "":
		return " Who installed this version is no longer in this log, so look in the archive." + s.describe(r)
	}
	return fmt.Sprintf(" This version was installed %s.%s", s.install, s.describe(r))
}

// Unseal adds to each call of a game's private command who gave that. It needs the town key.
func (x *Explanation) Unseal(key *events.Key) error {
	for _, n := range x.Nodes {
		var call struct{ Caller events.Sealed }
		if n.Event.Type != gameCalled || json.Unmarshal(n.Event.Data, &call) != nil || call.Caller.Box == nil {
			continue
		}
		text, err := key.Open(call.Caller)
		if err != nil {
			return err
		}
		caller, _ := strconv.Atoi(string(text)) // the town has sealed nothing else
		n.Text += fmt.Sprintf(" The town key shows that %s gave it.", bc.MemberNumber(caller))
	}
	return nil
}
