package helper

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// strandedTime is how long a helper may be logged in and in no room before a task to
// change room goes ahead, since the old room may never let it in.
const strandedTime = 30 * time.Second

// destined returns the room that the helper will be in once its queue is done.
func (h *core) destined() string {
	for _, t := range slices.Backward(h.state.Open) {
		if t.Kind == feature.RoomWork {
			return t.Into
		}
	}
	if h.job != nil && h.job.changing {
		return h.job.Into
	}
	return h.status.Belongs
}

// authorize returns a refusal unless n is an admin of the room with that key, as
// its bot or else the helper sees it. Member 0, a caller from outside the game, rules every room.
func (h *core) authorize(n bc.MemberNumber, key string) error {
	var room *bc.Room
	if r := h.Directory.Room(key); r != nil {
		room = r.Now()
	}
	if in, own := h.Account.Where(); room == nil && in == key {
		room = own
	}
	switch {
	case n == 0:
	case room == nil:
		return feature.Refuse("room_unseen", "I am not in room %s just now, so I can't tell who its admins are.", key)
	case !room.IsAdmin(n):
		return feature.Refuse(string(events.Unauthorized), "That needs an admin of room %s, and %s is none.", key, n)
	}
	return nil
}

func (h *core) give(g directory.Give) {
	h.publish()
	w := g.Work
	w.Room = h.destined()
	if err := cmp.Or(h.validate(w), h.admit(g, w.Room)); err != nil {
		h.sh.Answer(g.Reply, err)
		return
	}
	q := TaskQueued{Task: h.state.Last + 1, Member: g.Member, Rule: g.Rule, Game: g.Game, Given: h.sh.Now().UTC(), Work: w}
	q.Text, q.Pace = "", 0
	if w.Kind == feature.SayWork {
		q.Words = new(h.Key.Seal([]byte(w.Text)))
	}
	h.sh.Record(q)
	h.dismiss("", preempted)
	h.publish()
	if g.Rule == "" && g.Game == "" {
		h.sh.AnswerDurably(g.Reply, Task{TaskQueued: q}.shown())
		return
	}
	maps.DeleteFunc(h.awaited, func(_ int, p *promise) bool { return p.kept.Load() })
	h.awaited[q.Task] = &promise{to: g.Reply, work: q.Work}
}

// validate refuses work that makes no sense in any room.
func (h *core) validate(w feature.Work) error {
	switch w.Kind {
	case feature.GoWork, feature.DressWork:
	case feature.SayWork:
		if !strings.ContainsFunc(w.Text, unicode.IsGraphic) {
			return feature.Mistakef("The text is missing.")
		} else if utf8.RuneCountInString(w.Text) > maxText {
			return feature.Refuse("too_long", "A task says at most %d characters.", maxText)
		}
	case feature.RoomWork:
		if h.Directory.Room(w.Into) == nil {
			return feature.Refuse("no_room", "This town has no room %s.", feature.Quote(w.Into))
		}
	default:
		return feature.Mistakef("%s is no kind of work.", feature.Quote(string(w.Kind)))
	}
	return nil
}

// admit checks a task that is meant for the room with that key.
func (h *core) admit(g directory.Give, key string) error {
	if err := h.authorize(g.Member, key); err != nil {
		return err
	}
	switch parked := h.Account.Parked(); {
	case parked != nil:
		return feature.Refuse(offline, "Helper %s has given up until the next start: %v.", h.Account.Key, parked)
	case len(h.state.Open) >= maxTasks:
		return feature.Refuse(feature.QueueFull, "Helper %s has %d tasks already. Wait, or cancel one.", h.Account.Key, maxTasks)
	case g.Work.Room != "" && g.Work.Room != key:
		return feature.Refuse(wrongRoom, "Helper %s will be in room %s. For a place there, write its key or xy:<x>,<y>.", h.Account.Key, key)
	case g.Work.Kind == feature.RoomWork:
		return h.authorize(g.Member, g.Work.Into)
	case h.Directory.Room(key) == nil:
		return feature.Refuse("no_room", "Helper %s has a task to change to room %s, which the town no longer has. Cancel that first.", h.Account.Key, key)
	}
	return vet(g.Work, h.Directory.Room(key))
}

// vet refuses a task that could not be done in a room as that is now.
func vet(w feature.Work, in *directory.Room) (err error) {
	switch w.Kind {
	case feature.GoWork:
		_, err = goalOf(w, in.Definitions.Load())
	case feature.DressWork:
		_, err = feature.Get[world.ItemSet](in.Definitions.Load(), w.Set)
	}
	if room := in.Now(); err == nil && room != nil && w.Target != 0 && room.Member(w.Target) == nil {
		return feature.Refuse(feature.TargetLeft, "%s is not in room %s.", w.Target, in.Key)
	}
	return err
}

func (h *core) withdraw(w directory.Withdraw) {
	var numbers []int
	refusal := feature.Refuse("no_task", "Helper %s has no open task.", h.Account.Key)
	if w.Task != 0 {
		refusal = feature.Refuse("no_task", "Helper %s has no open task %d.", h.Account.Key, w.Task)
	}
	o := Outcome{Result: Cancelled, Words: feature.Textf("%s cancelled it.", feature.Caller{Member: w.Member, By: h.sh.Cause().By})}
	for _, t := range slices.Clone(h.state.Open) {
		if w.Task != 0 && w.Task != t.Task {
			continue
		}
		if err := h.authorize(w.Member, t.Room); err != nil && t.Member != w.Member {
			refusal = err
			continue
		}
		numbers = append(numbers, t.Task)
		if t.Begun {
			h.stop(o)
		} else {
			h.end(t, o)
		}
	}
	if len(numbers) == 0 {
		h.sh.Answer(w.Reply, refusal)
	} else {
		h.sh.AnswerDurably(w.Reply, numbers)
	}
}

// end records t's final event.
func (h *core) end(t Task, o Outcome) {
	defer h.sh.SetCause(h.sh.Cause())
	h.sh.SetCause(t.Cause)
	o.Room, _ = h.Account.Where()
	o.Detail = o.Words.String()
	h.sh.Record(TaskEnded{Task: t.Task, Outcome: o})
	if p := h.awaited[t.Task]; p != nil {
		t.Outcome = o
		p.keep(h.sh, t.shown())
	}
}

func (h *core) expire() {
	for _, t := range slices.Clone(h.state.Open) {
		if t.Begun || h.sh.Now().Sub(t.Given).Abs() < maxWait {
			continue
		}
		o := Outcome{Result: Expired, Words: feature.Textf("It could not begin within %.0f minutes. Nothing was sent.", maxWait.Minutes())}
		if h.job == nil && h.where() == nil {
			o.Reason = offline
		}
		h.end(t, o)
	}
}

// noteStranding keeps h.stranded.
func (h *core) noteStranding() {
	if h.where() != nil || !h.Account.Connected.Load() {
		h.stranded = time.Time{}
	} else if h.stranded.IsZero() {
		h.stranded = h.sh.Now()
	}
}

// rescue returns the index of the task that would take a stranded helper elsewhere,
// or -1, and how long that has yet to wait.
func (h *core) rescue() (int, time.Duration) {
	if h.stranded.IsZero() {
		return -1, 0
	}
	i := slices.IndexFunc(h.state.Open, func(t Task) bool { return t.Kind == feature.RoomWork })
	return i, strandedTime - h.sh.Now().Sub(h.stranded)
}

// setAlarm wakes the actor when time alone changes what a waiting task needs.
func (h *core) setAlarm() {
	h.alarm.Stop()
	if i := slices.IndexFunc(h.state.Open, func(t Task) bool { return !t.Begun }); i >= 0 {
		wait := maxWait - h.sh.Now().Sub(h.state.Open[i].Given)
		if i, left := h.rescue(); i >= 0 && left > 0 {
			wait = min(wait, left)
		}
		h.alarm.Set(h.sh, wait, h.advance)
	}
}

// beginNext starts the first task, or else the assigned work that waits.
func (h *core) beginNext() {
	if h.job != nil {
		return
	}
	if j := h.next; j != nil {
		h.next = nil
		h.begin(j)
		return
	}
	if len(h.state.Open) == 0 {
		return
	}
	if h.where() == nil {
		i, left := h.rescue()
		if i < 0 || left > 0 {
			return
		}
		// The tasks before it are meant for the room that the helper now gives up.
		detail := feature.Textf("The helper could not get into its room, so task %d went ahead. Nothing was sent.", h.state.Open[i].Task)
		for _, t := range slices.Clone(h.state.Open[:i]) {
			h.end(t, Outcome{Result: Failed, Reason: offline, Words: detail})
		}
	}
	t := h.state.Open[0]
	h.sh.SetCause(t.Cause)
	h.sh.Record(TaskStarted{Task: t.Task})
	h.begin(&job{Work: t.Work, task: t.Task, requester: t.Member, words: t.Words, cause: t.Cause})
}

// report has each outcome whispered once it is durable, in whichever room its admin
// now is. A whisper that was not sent is decided afresh at the next change.
func (h *core) report() {
	for _, t := range h.state.Ended {
		if t.Reported || h.reporting[t.Task] {
			continue
		}
		for _, r := range h.Directory.Rooms() {
			if r.Now().Member(t.Member) == nil {
				continue
			}
			h.reporting[t.Task] = true
			h.sh.SetCause(t.Cause)
			h.sh.AnswerDurably(h.sh.Expect(0, func(any) { h.whisperOutcome(t, r) }), true)
			break
		}
	}
}

// whisperOutcome has a room's bot tell t's outcome to whoever gave it.
func (h *core) whisperOutcome(t Task, in *directory.Room) {
	parts := runtime.Whispers(t.Member, h.sh.RenderFor(t.Member, feature.Textf("Helper %s, task %s", h.Account.Key, t.shown().Text())))
	open, sent := len(parts), true
	for _, a := range parts {
		h.sh.DoThrough(runtime.Path{Connection: in.Bot.Connection}, a, func(o feature.Outcome) {
			open, sent = open-1, sent && o.Sent
			if open > 0 {
				return
			}
			delete(h.reporting, t.Task)
			if sent {
				h.sh.Record(TaskReported{Task: t.Task, Member: t.Member})
				h.publish()
			}
		})
	}
}
