package appearance

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

// Order returns the indexes of changes in an order in which the game lets target
// have them: a collar before its bell, and both before the hood that covers them.
// Changes that don't depend on each other keep their order. Those that can't be
// made in any order come last.
func (f *Facts) Order(room *bc.Room, target bc.MemberNumber, changes []Change) []int {
	var order []int
	fit, check := f.load().fitting(room, target)
	if !check.OK() {
		for i := range changes {
			order = append(order, i)
		}
		return order
	}
	steps := make([]*step, len(changes))
	for i, c := range changes {
		steps[i] = f.step(fit, i, c)
	}
	for _, s := range steps {
		for _, other := range steps {
			if other != s && fit.mustPrecede(other, s) {
				s.after = append(s.after, other)
			}
		}
	}
	for len(steps) > 0 {
		s := fit.nextStep(steps)
		if fit.isReady(s) {
			fit.take(s)
		}
		order, steps = append(order, s.index), slices.DeleteFunc(steps, func(other *step) bool { return other == s })
	}
	return order
}

// A step is a change, reduced to what it needs of an outfit and does to it.
type step struct {
	index int
	// group is empty if the change has no bearing on the order.
	group string
	// item is what goes on, and has no name for a removal. removed is what comes off.
	item    worn
	removed []bc.Item
	// after holds the steps that this one would spoil by going first.
	after []*step
}

func (f *Facts) step(fit *fitting, index int, c Change) *step {
	s := &step{index: index}
	if c, check := f.Resolve(c); check.OK() {
		// A plan that is refused on this outfit still says what it would do.
		if p, _ := fit.plan(c, time.Time{}); !p.Already {
			s.group, s.item, s.removed = p.Change.Group, p.want, p.Removed
		}
	}
	return s
}

// obstacles returns the rules that keep s from being made on the outfit o: one
// entry for a cover over its group, and one for each prerequisite that is not met.
func (f *fitting) obstacles(o outfit, s *step) (rules []string) {
	on := *f
	on.outfit = o
	if on.reach(s.group).Status == Unsatisfied {
		rules = append(rules, string(reasonCovered))
	}
	rest := o.without(s.group)
	for _, name := range s.item.every(needs) {
		sc := scene{tables: f.tables, outfit: rest, item: s.item}
		if met, _ := sc.meets(name); !met {
			rules = append(rules, name)
		}
	}
	return rules
}

func (f *fitting) isReady(s *step) bool { return len(f.obstacles(f.outfit, s)) == 0 }

// mustPrecede reports whether a has to be made before b: because b's item would be
// in its way, or because b's item would come off with what a removes.
func (f *fitting) mustPrecede(a, b *step) bool {
	if b.item.Name == "" {
		return false
	}
	alone := f.obstacles(nil, a)
	if slices.ContainsFunc(f.obstacles(outfit{b.item}, a), func(rule string) bool { return !slices.Contains(alone, rule) }) {
		return true
	}
	return a.item.Name == "" && slices.ContainsFunc(f.tables.outfit(a.removed), func(w worn) bool {
		return w.asset != nil && slices.ContainsFunc(w.asset.AlsoRemoves, func(d dependent) bool { return d.Group == b.group && d.matches(b.item) })
	})
}

// nextStep returns the first step that is ready and spoils none of the rest. If
// there is none, it settles for one that spoils only steps that are not ready, then
// for any that is ready, and at last for the first.
func (f *fitting) nextStep(rest []*step) *step {
	waiting := func(s *step) bool { return slices.Contains(rest, s) }
	for _, spoiled := range []func(*step) bool{
		waiting,
		func(s *step) bool { return waiting(s) && f.isReady(s) },
		func(*step) bool { return false },
	} {
		if i := slices.IndexFunc(rest, func(s *step) bool { return !slices.ContainsFunc(s.after, spoiled) && f.isReady(s) }); i >= 0 {
			return rest[i]
		}
	}
	return rest[0]
}

// take changes f's outfit as s would.
func (f *fitting) take(s *step) {
	for _, item := range s.removed {
		f.outfit = f.outfit.without(item.Group)
	}
	if s.item.Name != "" {
		f.outfit = append(f.outfit.without(s.group), s.item)
	}
}
