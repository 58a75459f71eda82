// Package helpers has the commands by which admins give tasks to the town's helpers.
// It has no state: the tasks belong to each helper.
package helpers

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
)

const pageSize = 10

var errNoHelpers = feature.Refuse("no_helpers", "This town has no helpers. They are listed under helpers: in its configuration.")

// New returns the feature.
func New() feature.Feature {
	f := fitter{}
	helpers := feature.Feature{
		Name: "helpers", Summary: "Give tasks to the town's helper accounts.", AlwaysOn: true,
		Help: "The tasks: go <place> | say <text> | whisper @<member> <text> | dress <set> [@<member>] | room <room>.",
		Commands: []feature.Command{
			feature.Define("helper list", "List the helpers.", list, feature.Admin|feature.ReadOnly),
			feature.Define("helper show", "Show one's tasks.", show, feature.Admin|feature.ReadOnly),
			feature.DefineLater("helper task", "Queue a task.", queue, feature.Admin|feature.Scriptable),
			feature.DefineLater("helper cancel", "Cancel a task, or all.", cancel, feature.Admin|feature.Scriptable),
			feature.DefineLater("helper fitting start", "Have a helper apply an item set now. Its dress task gives this.", f.start, feature.Admin|feature.NoChat),
			feature.Define("helper fitting stop", "Call that off.", f.stop, feature.Admin|feature.NoChat|feature.Urgent),
		},
	}
	for i := range helpers.Commands {
		helpers.Commands[i].Relevant = func(ctx feature.Context, _ feature.Caller) bool { return len(ctx.Helpers()) > 0 }
	}
	return helpers
}

// queued is the result of "helper task".
type queued struct {
	Helper string `json:"helper"`
	feature.Task
	// Ahead counts the tasks before it.
	Ahead   int  `json:"ahead"`
	Offline bool `json:"offline,omitempty"`
}

func (q queued) Text() feature.Text {
	text := feature.Textf("Helper %s has task %d: %s.", q.Helper, q.Number, q.Work.Summary())
	if q.Ahead > 0 {
		return text.Add(" It is number %d in the queue.", q.Ahead+1)
	} else if q.Offline {
		return text.Add(" The helper is offline, so the task waits for up to 10 minutes.")
	}
	return text
}

func queue(ctx feature.Context, by feature.Caller, args taskArgs, done func(queued, error)) error {
	var h helper
	if err := h.Read(ctx, by, args.Helper); err != nil {
		return err
	}
	work, err := args.work(ctx)
	if err != nil {
		return err
	}
	if by.Automated() {
		if work.Room = ctx.Status().Room; h.Belongs != work.Room {
			return errElsewhere(h.Key)
		}
		// CheckStep has found these. The helper needs the room's keys for a game's.
		work.Location, work.Set, _ = args.Task.keysIn(by.Scope(ctx.Definitions()))
	}
	if work.Kind == feature.DressWork && work.Target == h.Member {
		work.Target = 0
	}
	if allows, _ := ctx.Consent(work.Target); !allows && work.Kind == feature.DressWork && work.Target != 0 && !ctx.Ours(work.Target) {
		return feature.Refuse(feature.NoConsent, "%s does not allow outfit changes. They can say !outfit allow.", work.Target)
	}
	ctx.QueueTask(h.Key, by, work, func(t feature.Task, err error) {
		if err == nil && by.Automated() {
			done(queued{Helper: h.Key, Task: t}, failure(h.Key, t))
			return
		}
		_ = h.Read(ctx, by, h.Key) // it was found a moment ago
		ahead := slices.IndexFunc(h.Tasks, func(open feature.Task) bool { return open.Number == t.Number })
		done(queued{Helper: h.Key, Task: t, Ahead: max(ahead, 0), Offline: h.Room == "" && ahead == 0 && !h.Tasks[0].Begun}, err)
	})
	return nil
}

// cancelled is the result of "helper cancel".
type cancelled struct {
	Helper string `json:"helper"`
	Tasks  []int  `json:"tasks"`
}

func (c cancelled) Text() feature.Text {
	if len(c.Tasks) == 1 {
		return feature.Textf("Told helper %s to drop task %d.", c.Helper, c.Tasks[0])
	}
	return feature.Textf("Told helper %s to drop %d tasks.", c.Helper, len(c.Tasks))
}

func cancel(ctx feature.Context, by feature.Caller, args struct {
	Helper string     `arg:"helper" form:"helper"`
	Task   taskNumber `arg:"task,optional" usage:"<task>|all" help:"Which task."`
}, done func(cancelled, error)) error {
	var h helper
	if err := h.Read(ctx, by, args.Helper); err != nil {
		return err
	}
	for _, t := range h.Tasks {
		if by.Automated() && (args.Task == 0 || int(args.Task) == t.Number) && t.Work.Room != ctx.Status().Room {
			return errElsewhere(h.Key)
		}
	}
	ctx.CancelTasks(h.Key, by, int(args.Task), func(tasks []int, err error) { done(cancelled{h.Key, tasks}, err) })
	return nil
}
