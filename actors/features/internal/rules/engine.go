package rules

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/time/rate"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// rules is the engine: one room's rules, and all that is under way.
type rules struct {
	state *state
	diary

	// programs holds every rule that can be read, disabled ones too. byTrigger has them
	// by their trigger's name and key, and standing has the enabled ones with "while".
	programs            map[string]*program
	byTrigger           map[[2]string][]*program
	standing            []*program
	standingNeedCredits bool

	// live holds the open runs, and runsOf each subject's: the one under way, and then its queue.
	live   map[int]*run
	runsOf map[subject][]*run
	// holding is set for the subjects whose "while" held when it was last judged.
	holding map[subject]bool
	// unjudged holds the members whose judgement waits its turn, with the chain that has led to it.
	unjudged map[bc.MemberNumber][]string
	polling  bool
	stays    map[visit]*stay
	// schedules holds what cancels each one's timer.
	schedules map[string]func()

	// parked waits for the room, the log or the pace, and behind for the steps that setting counts.
	parked, behind backlog
	setting        int
	retrying       bool
	pace           *rate.Limiter
	limiters       map[bc.MemberNumber]*rate.Limiter
	links          map[[2]string]link
	reported       bool

	// dressing holds the item sets under way, so that pacing in and out piles up no more.
	dressing map[fitting]bool
	// asked holds the members who have lately been told how to consent.
	asked map[bc.MemberNumber]bool
}

func newRules() *rules {
	return &rules{
		state: &state{}, diary: diary{map[string][]note{}, map[string][]note{}},
		live: map[int]*run{}, runsOf: map[subject][]*run{}, holding: map[subject]bool{}, stays: map[visit]*stay{}, schedules: map[string]func(){},
		pace: rate.NewLimiter(stepRate, stepBurst), limiters: map[bc.MemberNumber]*rate.Limiter{}, links: map[[2]string]link{},
		dressing: map[fitting]bool{}, asked: map[bc.MemberNumber]bool{}, unjudged: map[bc.MemberNumber][]string{},
	}
}

func (r *rules) begin(ctx feature.Context) error {
	feature.On(ctx, func(f feature.Firing) { r.hear(ctx, f) })
	r.load(ctx)
	r.resume(ctx)
	r.follow(ctx, nil)
	return nil
}

func (r *rules) changed(ctx feature.Context) {
	before := r.programs
	r.load(ctx)
	r.follow(ctx, before)
}

// load reads the rules that are new or changed.
func (r *rules) load(ctx feature.Context) {
	in, before := ctx.Definitions(), r.programs
	r.programs, r.byTrigger, r.standing, r.standingNeedCredits = map[string]*program{}, map[[2]string][]*program{}, nil, false
	for def := range feature.All[rule](in) {
		p := before[def.Key]
		if _, revision := in.Find(def.Kind(), def.Key); p == nil || p.revision != revision {
			var err error
			if p, err = compile(in, def); err != nil {
				continue // "rule show" says why
			}
			p.revision = revision
		}
		r.programs[def.Key], p.hasMember = p, p.trigger.hasMember(in, def)
		if p.While == nil {
			on := [2]string{p.trigger.name, p.trigger.key}
			if p.trigger.name == onCommand {
				on[1] = commandKey(gameOf(in, def), p.trigger.key)
			}
			r.byTrigger[on] = append(r.byTrigger[on], p)
		} else if !p.Disabled {
			r.standing = append(r.standing, p)
			r.standingNeedCredits = r.standingNeedCredits || world.Conditions(p.While).NeedsCredits()
		}
	}
}

// follow brings runs and timers into line with the rules, which were before.
func (r *rules) follow(ctx feature.Context, before map[string]*program) {
	for key := range before {
		if r.programs[key] == nil {
			delete(r.runs, key)
			delete(r.misses, key)
		}
	}
	isOver := func(key string) bool {
		was, now := before[key], r.programs[key]
		return was != nil && (now == nil || now.Disabled || (was.While == nil) != (now.While == nil) || was.While != nil && was.hasMember != now.hasMember)
	}
	maps.DeleteFunc(r.holding, func(who subject, _ bool) bool { return isOver(who.rule) })
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(r.live))) {
		if u := r.live[id]; u != nil && isOver(u.Rule) {
			r.cut(ctx, u, ruleGone)
		}
	}
	for key, cancel := range r.schedules {
		if r.programs[key] != before[key] {
			cancel()
			delete(r.schedules, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(r.programs)) {
		if p := r.programs[key]; p.trigger.next != nil && !p.Disabled && r.schedules[key] == nil {
			r.schedule(ctx, p)
		}
	}
	for _, v := range slices.SortedFunc(maps.Keys(r.stays), func(a, b visit) int {
		return cmp.Or(cmp.Compare(a.location, b.location), cmp.Compare(a.member, b.member))
	}) {
		r.timeStay(ctx, v)
	}
	if r.polling {
		r.judgeAll(ctx)
	} else {
		r.poll(ctx)
	}
}
