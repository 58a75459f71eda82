package actors

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/backstage"
)

// Ask hands body to the Serve hook of a room's feature, on behalf of by, and
// returns its answer once that is durable. Give ctx a deadline.
//
// A room that the town does not run gets its features for the purpose, with the
// state that the log has for them. They are in no room, and their actions fail.
func (t *Town) Ask(ctx context.Context, by, room, featureName string, body any) (any, error) {
	return t.askHost(ctx, room, func(r shell.Reply) any {
		return host.Ask{Feature: featureName, By: by, Body: body, Reply: r}
	})
}

func (t *Town) rework(ctx context.Context, by, room string, decide func([]feature.State) backstage.Decision) (any, error) {
	return t.askHost(ctx, room, func(r shell.Reply) any { return host.Rework{By: by, Decide: decide, Reply: r} })
}

func (t *Town) askHost(ctx context.Context, room string, message func(shell.Reply) any) (any, error) {
	h, err := t.hostOf(room)
	if err != nil {
		return nil, err
	}
	answer, err := t.ask(ctx, h, message)
	result, _ := answer.(host.Answer)
	return result.Result, err
}

func (t *Town) hostOf(key string) (*shell.Ref, error) {
	if key == "" || strings.Contains(key, "/") {
		return nil, fmt.Errorf("%q is not a room's key", key)
	}
	if i := slices.IndexFunc(t.rooms, func(a *roomActors) bool { return a.key == key }); i >= 0 {
		return t.rooms[i].host, nil
	}
	ref, running := t.offline.LoadOrStore(key, t.env.NewRef())
	h := ref.(*shell.Ref)
	if running {
		return h, nil
	}
	nowhere := t.env.NewRef()
	nowhere.Serve(func(msg any) {
		if s, ok := msg.(shell.Submit); ok {
			end := events.ActionFinished{Action: s.Ticket.ID, Status: events.Failed, Reason: feature.Disconnected}
			shell.Report{Ticket: s.Ticket, Events: []events.Data{end}, Outcome: &feature.Outcome{Status: end.Status, Reason: end.Reason}}.Send(h)
		}
	})
	t.runHost(Room{Key: key}, &roomActors{key: key, connection: nowhere, room: nowhere, host: h, gauges: &crew.Gauges{}, park: t.fail})
	return h, nil
}
