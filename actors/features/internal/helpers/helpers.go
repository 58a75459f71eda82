// Package helpers is a room's desk for the town's helpers: it takes admins'
// tasks to them, and does for them what needs the room's own definitions.
// It has no state; the tasks belong to each helper's actor.
package helpers

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/helper"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	// answerTime bounds the wait for a helper's actor, which may wait for the log.
	answerTime = 10 * time.Second
	pageSize   = 10
)

var errNoHelpers = feature.Refuse("no_helpers", "This town has no helpers. They are listed under helpers: in its configuration.")

type desk struct {
	*host.Services
	// fittings holds, by helper, what calls off the item set that it is applying.
	fittings map[string]func()
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	d := &desk{Services: s, fittings: map[string]func(){}}
	return feature.Feature{
		Name: helper.Desk, Summary: "Give tasks to the town's helper accounts.", AlwaysOn: true,
		Help: "The tasks: " + taskForms + ".",
		Commands: []feature.Command{
			{Name: "helper list", Usage: "[<page>]", Summary: "List the helpers.", Admin: true, Run: d.list},
			{Name: "helper show", Usage: "<helper> [<page>]", Summary: "Show one's tasks.", Admin: true, Run: d.show},
			{Name: "helper task", Usage: "<helper> " + taskForms, Summary: "Queue a task.", Admin: true, Run: d.task},
			{Name: "helper cancel", Usage: "<helper> [<task>|all]", Summary: "Cancel a task, or all.", Admin: true, Run: d.cancel},
		},
		Observe: d.observe,
		Serve:   d.serve,
	}
}

// named returns the helper that args begin with.
func (d *desk) named(args []string) (*directory.Account, error) {
	var keys []string
	for _, a := range d.Directory.Helpers() {
		keys = append(keys, a.Key)
	}
	if len(keys) == 0 {
		return nil, errNoHelpers
	} else if len(args) == 0 {
		return nil, feature.Mistakef("The helper is missing.")
	}
	if a := d.Directory.Helper(args[0]); a != nil {
		return a, nil
	}
	if n, err := command.Member(args[0]); err == nil {
		if a := d.Directory.Member(n); a != nil && a.Helper != nil {
			return a, nil
		}
	}
	return nil, feature.Refuse("no_helper", "There is no helper %s. The helpers: %s.", typing.Quote(args[0]), strings.Join(keys, ", "))
}

// ask sends a message to a helper's actor, and refuses call unless the answer is a T.
func ask[T any](ctx feature.Context, call feature.Call, a *directory.Account, message func(runtime.Reply) any, then func(T)) {
	sh := host.Shell(ctx)
	sh.Send(a.Helper, message(sh.Expect(answerTime, func(answer any) {
		switch answer := answer.(type) {
		case error:
			call.Refuse(answer)
		case T:
			then(answer)
		default:
			call.Refuse(feature.Refuse(feature.TimedOut, "Helper %s did not answer. !helper show %[1]s tells how its tasks stand.", a.Key))
		}
	})))
}

func (d *desk) task(ctx feature.Context, call feature.Call) error {
	a, err := d.named(call.Args)
	if err != nil {
		return err
	}
	give, err := d.parse(ctx.Room(), call, a)
	if err != nil {
		return err
	}
	ask(ctx, call, a, func(r runtime.Reply) any { give.Reply = r; return give }, func(r helper.Receipt) {
		text := fmt.Sprintf("Helper %s has task %d: %s.", a.Key, r.Task, give.Work.Summary())
		if r.Ahead > 0 {
			text += fmt.Sprintf(" It is number %d in the queue.", r.Ahead+1)
		} else if r.Offline {
			text += fmt.Sprintf(" The helper is offline, so the task waits for up to %.0f minutes.", helper.MaxWait.Minutes())
		}
		call.Reply(text)
	})
	return nil
}

func (d *desk) cancel(ctx feature.Context, call feature.Call) error {
	a, err := d.named(call.Args)
	if err != nil {
		return err
	}
	w := helper.Withdraw{Member: call.From}
	if args := call.Args[1:]; len(args) > 1 {
		return command.NoMore(args[1:])
	} else if len(args) == 1 && !strings.EqualFold(args[0], "all") {
		if w.Task, err = strconv.Atoi(strings.TrimPrefix(args[0], "#")); err != nil || w.Task < 1 {
			return feature.Mistakef("%s is not the number of a task.", typing.Quote(args[0]))
		}
	}
	ask(ctx, call, a, func(r runtime.Reply) any { w.Reply = r; return w }, func(tasks []int) {
		if len(tasks) == 1 {
			call.Reply(fmt.Sprintf("Told helper %s to drop task %d.", a.Key, tasks[0]))
		} else {
			call.Reply(fmt.Sprintf("Told helper %s to drop %d tasks.", a.Key, len(tasks)))
		}
	})
	return nil
}

func inspect(r runtime.Reply) any { return helper.Inspect{Reply: r} }

func (d *desk) list(ctx feature.Context, call feature.Call) error {
	all := d.Directory.Helpers()
	if len(all) == 0 {
		return errNoHelpers
	}
	lines, open := make([]string, len(all)), len(all)
	for i, a := range all {
		ask(ctx, call, a, inspect, func(v helper.View) {
			lines[i] = overview(a, v)
			if open--; open == 0 {
				page(call, "Helpers", lines, call.Args)
			}
		})
	}
	return nil
}

func (d *desk) show(ctx feature.Context, call feature.Call) error {
	a, err := d.named(call.Args)
	if err != nil {
		return err
	}
	ask(ctx, call, a, inspect, func(v helper.View) {
		var lines []string
		for _, t := range v.Open {
			lines = append(lines, "Task "+t.Line())
		}
		for i := range v.Ended {
			lines = append(lines, "Task "+v.Ended[len(v.Ended)-1-i].Line())
		}
		if len(lines) == 0 {
			lines = []string{"It has had no tasks."}
		}
		page(call, "Helper "+whereabouts(a, v), lines, call.Args[1:])
	})
	return nil
}

func page(call feature.Call, title string, lines, args []string) {
	if err := command.ReplyPage(call, title, lines, pageSize, args); err != nil {
		call.Refuse(err)
	}
}

func whereabouts(a *directory.Account, v helper.View) string {
	if v.Room == "" {
		return fmt.Sprintf("%s, offline, of room %s", a.Key, v.Belongs)
	}
	return fmt.Sprintf("%s, %s, in %s", a.Key, v.Member, v.Room)
}

// overview says what a helper is doing, and which of its recent tasks were interrupted.
func overview(a *directory.Account, v helper.View) string {
	text := whereabouts(a, v) + ": "
	switch {
	case len(v.Open) > 1:
		text += fmt.Sprintf("task %s %d more queued.", v.Open[0].Line(), len(v.Open)-1)
	case len(v.Open) == 1:
		text += "task " + v.Open[0].Line()
	case v.Assigned != "":
		text += "on patrol, to " + v.Assigned + "."
	default:
		text += "no task."
	}
	sentences := []string{text}
	for _, t := range v.Ended {
		if t.Outcome.Result == helper.Interrupted {
			sentences = append(sentences, fmt.Sprintf("Task %d, %s, was interrupted.", t.Task, t.Summary()))
		}
	}
	return strings.Join(sentences, " ")
}
