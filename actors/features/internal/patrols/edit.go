package patrols

import (
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
)

// saved is the result of a command that saves a definition, with a further sentence or two.
type saved struct {
	feature.Stored
	hint feature.Text
}

func (s saved) Text() feature.Text { return s.Stored.Text().Add("%s", s.hint) }

func (p *patrols) add(ctx feature.Context, _ feature.Caller, args struct {
	Key  string `arg:"key"`
	Plan plan   `arg:"route,rest" usage:"[<helper>] <waypoint>… [<option>]…" help:"Its helper, its stops and its options."`
}) (saved, error) {
	if _, err := feature.Get[Patrol](ctx.Definitions(), args.Key); err == nil {
		return saved{}, feature.Refuse("exists", "Patrol %s exists already. !patrol edit changes it.", args.Key)
	}
	def := args.Plan.onto(Patrol{Key: args.Key, Waypoints: args.Plan.waypoints})
	switch {
	case def.Helper != "":
	case len(p.walkers) == 0:
		return saved{}, feature.Refuse("no_helper", "No helper has its home in this room. My operator adds one under helpers: in the configuration.")
	case len(p.walkers) == 1:
		def.Helper = p.walkers[0].Key
	}
	return p.save(ctx, def, nil, feature.Textf(" !patrol start %s sets it going.", def.Key))
}

// A target is the arguments that name the patrol to be changed.
type target struct {
	Patrol   Patrol `arg:"key"`
	Revision *int   `arg:"revision,option" usage:"-" help:"The revision that you saw. If there is a newer one, nothing changes."`
}

func (p *patrols) edit(ctx feature.Context, _ feature.Caller, args struct {
	Target target `arg:",inline"`
	Change change `arg:"change,rest" usage:"[<waypoint>… | add <waypoint>… | insert <n> <waypoint>… | drop <n>] [<option>]…" help:"What to change."`
}) (saved, error) {
	c := args.Change
	def := c.onto(args.Target.Patrol)
	// The waypoints that are given take the place of those from index from to until.
	from, until := 0, len(def.Waypoints)
	switch {
	case c.verb == "add":
		from = until
	case c.verb != "" && (c.number < 1 || c.number > until):
		return saved{}, feature.Mistakef("After %s, give a waypoint's number from 1 to %d.", c.verb, until)
	case c.verb == "insert":
		from, until = c.number-1, c.number-1
	case c.verb == "drop":
		from, until = c.number-1, c.number
	}
	if from == until && c.waypoints == nil {
		return saved{}, feature.Mistakef("The waypoint is missing.")
	} else if c.verb != "" || c.waypoints != nil {
		def.Waypoints = slices.Concat(def.Waypoints[:from], c.waypoints, def.Waypoints[until:])
	}
	return p.save(ctx, def, args.Target.Revision, feature.Text{})
}

// interrupt sets a patrol's interrupt at one location, or takes it away.
func (p *patrols) interrupt(ctx feature.Context, _ feature.Caller, args struct {
	Target    target  `arg:",inline"`
	Interrupt summons `arg:"interrupt,rest" usage:"<location> say:\"<text>\" [cooldown:<time>] [if:<condition>]… | <key> <location> off" help:"The location, and what the helper says there."`
}) (saved, error) {
	def, in := args.Target.Patrol, args.Interrupt
	place := in.Waypoint().Place()
	if in.off && !def.interruptsAt(place) {
		return saved{}, feature.Refuse("unknown_interrupt", "Not found: patrol %s has no interrupt at %s.", def.Key, feature.Quote(place))
	}
	def.Interrupts = slices.DeleteFunc(slices.Clone(def.Interrupts), in.SamePlace)
	if in.off {
		return p.save(ctx, def, args.Target.Revision, feature.Textf(" Its interrupt at %s is gone.", place))
	}
	def.Interrupts = append(def.Interrupts, in.Interrupt)
	return p.save(ctx, def, args.Target.Revision, feature.Textf(" Its interrupt at %s.", in.Interrupt))
}

// save refuses a patrol that can't be walked, unless it could not be before: mending one may take
// several edits. A room saves none that names something missing, so that one is disabled meanwhile.
func (p *patrols) save(ctx feature.Context, def Patrol, seen *int, hint feature.Text) (saved, error) {
	if err := def.Validate(); err != nil {
		return saved{}, err
	}
	switch err := p.check(ctx, def); {
	case err == nil || def.Disabled:
	case errors.Is(err, errUnseen):
		hint = hint.Add(" Its helper or one of its rooms is out of sight, so I will check its ways later.")
	case p.state.Standings[def.Key].Fault == "":
		return saved{}, faultf("Patrol %s could not be walked, so nothing was saved. %v", def.Key, err)
	case feature.Warnings(ctx.Definitions(), def).String() != "":
		def.Disabled = true
		hint = hint.Add(" It is disabled until you have mended that, and say !patrol enable %s.", def.Key)
	default:
		hint = hint.Add(" It still can't be walked. %v", err)
	}
	stored, err := p.kind.Save(ctx, def, seen)
	return saved{stored, hint}, err
}
