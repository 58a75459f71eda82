package host

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/ground"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// helperTime bounds the wait for a helper's actor, which may wait for the log.
const helperTime = 10 * time.Second

// taskTime bounds the wait for a task's end. It is longer than one may wait and then take.
const taskTime = 30 * time.Minute

func (in *instance) Helpers() (all []feature.Helper) {
	for _, a := range in.host.Directory.Helpers() {
		h := feature.Helper{Belongs: a.Home}
		if told := a.Standing.Load(); told != nil {
			h = *told
		}
		h.Key, h.Home, h.Member, h.Connected = a.Key, a.Home, a.Number(), a.Connected.Load()
		if key, own := a.Where(); key != "" && key == h.Room {
			// What the room's bot has seen counts first.
			if at, placed := in.host.Directory.Room(key).Now().Tile(h.Member); placed {
				h.At = &at
			} else if at, placed := own.Tile(h.Member); placed {
				h.At = &at
			}
		}
		all = append(all, h)
	}
	return all
}

func (in *instance) QueueTask(helper string, by feature.Caller, work feature.Work, then func(feature.Task, error)) {
	give, timeout := directory.Give{Work: work, Member: by.Member, Rule: by.Rule(), Game: by.Game()}, helperTime
	if by.Automated() {
		timeout = taskTime
	}
	askHelper(in, helper, timeout, func(r runtime.Reply) any { give.Reply = r; return give }, then)
}

func (in *instance) CancelTasks(helper string, by feature.Caller, number int, then func([]int, error)) {
	askHelper(in, helper, helperTime, func(r runtime.Reply) any { return directory.Withdraw{Task: number, Member: by.Member, Reply: r} }, then)
}

func (in *instance) Assign(helper string, work feature.Work, then func(feature.Task)) {
	assign := func(r runtime.Reply) any { return directory.Assign{Work: work, Ref: in.sh.Stream(), Reply: r} }
	askHelper(in, helper, 0, assign, func(t feature.Task, err error) {
		if err != nil {
			t = feature.Task{Work: work, Result: "failed", Reason: outcomeOf(err).Reason, Detail: err.Error()}
		}
		if then != nil {
			then(t)
		}
	})
}

func (in *instance) CallOff(helper string) {
	if a := in.host.Directory.Helper(helper); a != nil {
		in.sh.Send(a.Helper, directory.CallOff{Ref: in.sh.Stream()})
	}
}

// askHelper sends a message to a helper's actor, and later hands then, which may be nil, its answer.
func askHelper[T any](in *instance, key string, timeout time.Duration, message func(runtime.Reply) any, then func(T, error)) {
	reply := in.sh.Expect(timeout, func(answer any) {
		result, _ := answer.(T)
		err, _ := answer.(error)
		if answer == nil {
			err = feature.Refuse(feature.TimedOut, "Helper %s did not answer. !helper show %s tells how its tasks stand.", key, key)
		}
		if then != nil {
			then(result, err)
		}
	})
	if a := in.host.Directory.Helper(key); a != nil {
		in.sh.Send(a.Helper, message(reply))
	} else {
		in.sh.Answer(reply, feature.Refuse("no_helper", "There is no helper %s.", feature.Quote(key)))
	}
}

// wakeHelpers tells the helpers when someone comes or goes. It may be one of them, or
// an admin who is owed the outcome of a task.
func (h *core) wakeHelpers(o bc.Observation) {
	if o.Room == o.Before || len(h.Directory.Helpers()) == 0 {
		return
	}
	sameMember := func(a, b *bc.Member) bool { return a.Number == b.Number }
	if o.Room != nil && o.Before != nil && slices.EqualFunc(o.Room.Members, o.Before.Members, sameMember) {
		return
	}
	for _, a := range h.Directory.Helpers() {
		h.sh.Send(a.Helper, directory.RosterChanged{})
	}
}

func (in *instance) Sites() (all []feature.Site) {
	for _, r := range in.host.Directory.Rooms() {
		s := feature.Site{Key: r.Key, Name: r.Name, Room: r.Now(), Definitions: r.Definitions.Load()}
		if r.Key == in.host.Key {
			s.Room, s.Definitions = in.Room(), in.Definitions()
		}
		s.Enabled = in.unit.switchedOn(s.Definitions)
		all = append(all, s)
	}
	return all
}

func (*instance) Reaches(site feature.Site, helper bc.MemberNumber, from grid.Point, goal grid.Region) bool {
	return site.Room != nil && ground.Ground{Room: site.Room, Member: helper, Definitions: site.Definitions}.Reaches(from, goal)
}

func (in *instance) RunIn(room, line string, args map[string]any, then func(json.RawMessage, error)) {
	if r := in.host.Directory.Room(room); r != nil {
		in.runAt(r.Host, line, args, then)
	} else if then != nil {
		in.After(0, func() { then(nil, feature.Refuse("no_room", "This town has no room %s.", feature.Quote(room))) })
	}
}
