package helper

import (
	"fmt"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// maxTasks bounds a helper's queue, the task under way included.
	maxTasks = 20
	// maxText bounds what one task says, in characters.
	maxText = 900
	// maxWait is how long after it was given a task may still begin.
	maxWait = 10 * time.Minute

	// keptEnded is how many ended tasks are remembered. Up to keptUnreported are,
	// while their outcome has not reached whoever gave them.
	keptEnded, keptUnreported = 5, 100
)

// TaskQueued opens a task.
type TaskQueued struct {
	// Task numbers the helper's tasks from 1.
	Task int `json:"task"`
	// Member is the admin who gave it, or 0 if it came from outside the game.
	Member bc.MemberNumber `json:"member"`
	// Rule is the key of the rule that gave it, if one did.
	Rule string `json:"rule,omitempty"`
	// Game is that of the game whose script did.
	Game  string    `json:"game,omitempty"`
	Given time.Time `json:"given"`
	feature.Work
	// Words holds the text to say.
	Words *events.Sealed `json:"words,omitempty"`
}

// TaskStarted records that a task begins. It is durable before anything of the task is sent.
type TaskStarted struct {
	Task int `json:"task"`
}

// TaskEnded records that a task has ended. It is a task's one final event.
type TaskEnded struct {
	Task int `json:"task"`
	Outcome
}

// TaskReported records that a task's outcome was whispered to whoever gave it.
type TaskReported struct {
	Task   int             `json:"task"`
	Member bc.MemberNumber `json:"member"`
}

func (TaskQueued) EventType() string   { return "helper.task_queued" }
func (TaskStarted) EventType() string  { return "helper.task_started" }
func (TaskEnded) EventType() string    { return "helper.task_ended" }
func (TaskReported) EventType() string { return "helper.task_reported" }

func (e TaskQueued) Describe() string {
	if e.Rule != "" {
		return fmt.Sprintf("Rule %s gave task %d: %s.", e.Rule, e.Task, e.Summary())
	} else if e.Game != "" {
		return fmt.Sprintf("Game %s gave task %d: %s.", e.Game, e.Task, e.Summary())
	}
	return feature.Textf("%s gave task %d: %s.", feature.Caller{Member: e.Member}, e.Task, e.Summary()).String()
}

func (e TaskStarted) Describe() string { return fmt.Sprintf("Began task %d.", e.Task) }

func (e TaskEnded) Describe() string {
	return fmt.Sprintf("Task %d ended %s. %s", e.Task, e.verdict(), e.Detail)
}

func (e TaskReported) Describe() string {
	return fmt.Sprintf("Whispered the outcome of task %d to %s.", e.Task, e.Member)
}

// EventTypes returns a value of each type that a helper's actor records.
func EventTypes() []events.Data {
	return []events.Data{TaskQueued{}, TaskStarted{}, TaskEnded{}, TaskReported{}}
}

// verdict returns the result, with its reason if it has one.
func (o Outcome) verdict() string {
	if o.Reason == "" {
		return string(o.Result)
	}
	return fmt.Sprintf("%s [%s]", o.Result, o.Reason)
}

// A Task is what the log shows of one.
type Task struct {
	TaskQueued
	// Cause stamps its later events.
	Cause    runtime.Cause `json:"cause"`
	Begun    bool          `json:"begun,omitempty"`
	Outcome  Outcome       `json:"outcome,omitzero"`
	Reported bool          `json:"reported,omitempty"`
}

// shown returns t as features see it.
func (t Task) shown() feature.Task {
	task := t.Outcome.of(t.Work)
	task.Number, task.Begun = t.Task, t.Begun
	return task
}

func shown(tasks []Task) []feature.Task {
	all := make([]feature.Task, len(tasks))
	for i, t := range tasks {
		all[i] = t.shown()
	}
	return all
}

// State is the helper's stream, folded.
type State struct {
	// Last is the number of the newest task.
	Last int `json:"last,omitempty"`
	// Open holds the queue, of which only the first can have begun.
	Open []Task `json:"open,omitempty"`
	// Ended holds the tasks that are remembered, in the order of their ends.
	Ended []Task `json:"ended,omitempty"`
}

// Evolve implements [runtime.State].
func (s *State) Evolve(e events.Event, d events.Data) {
	switch d := d.(type) {
	case TaskQueued:
		s.Last, s.Open = d.Task, append(s.Open, Task{TaskQueued: d, Cause: runtime.CausedBy(e)})
	case TaskStarted:
		if i := index(s.Open, d.Task); i >= 0 {
			s.Open[i].Begun = true
		}
	case TaskEnded:
		if i := index(s.Open, d.Task); i >= 0 {
			t := s.Open[i]
			t.Outcome, t.Words, t.Reported = d.Outcome, nil, t.Member == 0 // only a member is whispered to
			s.Open, s.Ended = slices.Delete(s.Open, i, i+1), append(s.Ended, t)
			s.forget()
		}
	case TaskReported:
		if i := index(s.Ended, d.Task); i >= 0 {
			s.Ended[i].Reported = true
			s.forget()
		}
	}
}

func (s *State) forget() {
	for i := len(s.Ended) - keptEnded - 1; i >= 0; i-- {
		if s.Ended[i].Reported {
			s.Ended = slices.Delete(s.Ended, i, i+1)
		}
	}
	s.Ended = s.Ended[max(0, len(s.Ended)-keptUnreported):]
}

func index(tasks []Task, n int) int {
	return slices.IndexFunc(tasks, func(t Task) bool { return t.Task == n })
}
