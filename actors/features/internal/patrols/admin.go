package patrols

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

func (p *patrols) add(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 || strings.ContainsAny(call.Args[0], ":,/") {
		return errNoKey
	} else if old, err := p.state.ByKey(call.Args[0]); err == nil {
		return feature.Refuse("exists", "Patrol %s exists already. !patrol edit changes it.", old.Key)
	} else if len(p.state.Patrols) >= patrol.MaxPatrols {
		return feature.Refuse("too_many", "A room can have %d patrols. Remove one first.", patrol.MaxPatrols)
	}
	d, err := p.draft(ctx, call, patrol.Patrol{Key: call.Args[0]}, call.Args[1:])
	switch {
	case err != nil:
		return err
	case d.def.Helper != "":
	case len(p.walkers) == 0:
		return feature.Refuse("no_helper", "No helper has its home in this room. My operator adds one under helpers: in the configuration.")
	case len(p.walkers) == 1:
		d.def.Helper = p.walkers[0].account.Key
	}
	d.def.Waypoints = d.listed
	return p.save(ctx, call, d.def, "Added", " !patrol start "+d.def.Key+" sets it going.")
}

func (p *patrols) edit(ctx feature.Context, call feature.Call) error {
	def, err := p.find(call.Args[:min(1, len(call.Args))])
	if err != nil {
		return err
	} else if len(call.Args) == 1 {
		return feature.Mistakef("Say what to change.")
	}
	// The listed waypoints take the place of those from index from to until.
	verb, args := strings.ToLower(call.Args[1]), call.Args[2:]
	from, until := 0, len(def.Waypoints)
	switch verb {
	case "add", "append":
		from = until
	case "insert", "drop", "remove":
		n := 0
		if len(args) > 0 {
			n, _ = strconv.Atoi(args[0]) // anything else is out of range
		}
		if n < 1 || n > until {
			return feature.Mistakef("After %s, give a waypoint's number from 1 to %d.", verb, until)
		}
		if from, until, args = n-1, n, args[1:]; verb == "insert" {
			until = from
		}
	default:
		verb, args = "", call.Args[1:]
	}
	d, err := p.draft(ctx, call, def, args)
	if err != nil {
		return err
	} else if from == until && d.listed == nil {
		return feature.Mistakef("The waypoint is missing.")
	} else if verb != "" || d.listed != nil {
		d.def.Waypoints = slices.Concat(def.Waypoints[:from], d.listed, def.Waypoints[until:])
	}
	return p.save(ctx, call, d.def, "Changed", "")
}

// save refuses a patrol that can't be walked, unless it could not be before:
// mending one may take several edits.
func (p *patrols) save(ctx feature.Context, call feature.Call, def patrol.Patrol, did, hint string) error {
	if err := def.Validate(); err != nil {
		return err
	}
	switch err := p.check(def); {
	case errors.Is(err, patrol.ErrUnseen):
		hint += " Its helper or one of its rooms is out of sight, so I will check its ways later."
	case err != nil && p.state.Standings[def.Key].Fault == "":
		return feature.Refuse("invalid_patrol", "Patrol %s could not be walked, so nothing was saved. %v", def.Key, err)
	case err != nil:
		hint += fmt.Sprintf(" It still can't be walked. %v", err)
	}
	ctx.Record(patrol.Saved{Patrol: def})
	call.Reply(did + " patrol " + def.Line() + "." + hint)
	return nil
}

// find returns the patrol that args name, with nothing after it. A room's only one needs no name.
func (p *patrols) find(args []string) (patrol.Patrol, error) {
	if all := p.state.All(); len(args) == 0 && len(all) == 1 {
		return all[0], nil
	} else if len(args) == 0 {
		return patrol.Patrol{}, errNoKey
	}
	def, err := p.state.ByKey(args[0])
	if err == nil {
		err = command.NoMore(args[1:])
	}
	return def, err
}

func (p *patrols) remove(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		return errNoKey
	}
	def, err := p.find(call.Args)
	if err == nil {
		ctx.Record(patrol.Removed{Key: def.Key})
		call.Reply("Removed patrol " + def.Line() + ".")
	}
	return err
}

func (p *patrols) begin(ctx feature.Context, call feature.Call) error {
	def, err := p.find(call.Args)
	if err != nil {
		return err
	} else if st := p.state.Standings[def.Key]; st.Paused {
		return p.resume(ctx, call)
	} else if st.Started {
		call.Reply("Patrol " + def.Key + " is started already.")
		return nil
	} else if err := p.check(def); err != nil && !errors.Is(err, patrol.ErrUnseen) {
		return feature.Refuse("invalid_patrol", "Patrol %s can't be walked, so it was not started. %v", def.Key, err)
	}
	ctx.Record(Started{Ref{def.Key}})
	p.doubt()
	p.tend(ctx)
	call.Reply("Started patrol " + def.Key + ". " + p.doing(ctx, def))
	return nil
}

func (p *patrols) end(ctx feature.Context, call feature.Call) error {
	def, err := p.find(call.Args)
	if err != nil {
		return err
	} else if !p.state.Standings[def.Key].Started {
		call.Reply("Patrol " + def.Key + " is stopped already.")
		return nil
	}
	ctx.Record(Stopped{Ref: Ref{def.Key}})
	call.Reply("Stopped patrol " + def.Key + ".")
	return nil
}

func (p *patrols) pause(ctx feature.Context, call feature.Call) error {
	def, err := p.started(call)
	if err != nil {
		return err
	} else if p.state.Standings[def.Key].Paused {
		call.Reply("Patrol " + def.Key + " is paused already.")
		return nil
	}
	ctx.Record(Paused{Ref{def.Key}})
	call.Reply("Paused patrol " + def.Key + ".")
	return nil
}

func (p *patrols) resume(ctx feature.Context, call feature.Call) error {
	def, err := p.started(call)
	if err != nil {
		return err
	} else if !p.state.Standings[def.Key].Paused {
		call.Reply("Patrol " + def.Key + " is not paused.")
		return nil
	}
	ctx.Record(Resumed{Ref{def.Key}})
	call.Reply("Resumed patrol " + def.Key + ".")
	return nil
}

func (p *patrols) started(call feature.Call) (patrol.Patrol, error) {
	def, err := p.find(call.Args)
	if err == nil && !p.state.Standings[def.Key].Started {
		err = feature.Refuse("not_started", "Patrol %s is stopped. !patrol start %[1]s sets it going.", def.Key)
	}
	return def, err
}

// interrupt sets a patrol's interrupt at one location, or takes it away.
func (p *patrols) interrupt(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		return errNoKey
	}
	def, err := p.find(call.Args[:1])
	if err != nil {
		return err
	}
	in, off, err := p.readInterrupt(ctx, call)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(def.Interrupts), in.SamePlace)
	switch {
	case !off:
		def.Interrupts = slices.Concat(others, []patrol.Interrupt{in})
		return p.save(ctx, call, def, "Changed", " Its interrupt at "+in.Line()+".")
	case len(others) == len(def.Interrupts):
		return feature.Refuse("unknown_interrupt", "Not found: patrol %s has no interrupt at %s.", def.Key, typing.Quote(in.Waypoint().Place()))
	}
	def.Interrupts = others
	return p.save(ctx, call, def, "Changed", " Its interrupt at "+in.Waypoint().Place()+" is gone.")
}

func (p *patrols) readInterrupt(ctx feature.Context, call feature.Call) (in patrol.Interrupt, off bool, err error) {
	for _, t := range terms(call.Args[1:]) {
		switch word := strings.ToLower(t.value); {
		case t.name == "" && in.Location == "":
			var w patrol.Waypoint
			if w, err = p.place(ctx, call, in.Room, t.value); err == nil && w.Location == "" {
				err = feature.Mistakef("An interrupt needs a location, not a tile. !location add makes one.")
			}
			in.Room, in.Location = w.Room, w.Location
		case t.name == "room" && in.Location == "":
			in.Room, err = p.roomKey(t.value)
		case t.name == "" && (word == "off" || word == "none" || word == "remove"):
			off = true
		case in.Say == "" && (t.name == "say" || t.name == "" && strings.Contains(t.value, " ")):
			in.Say = typing.Plain(t.value)
		case t.name == "cooldown":
			if err = in.Cooldown.UnmarshalText([]byte(t.value)); err == nil && in.Cooldown == 0 {
				err = feature.Mistakef("An interrupt needs a cooldown, such as 30s.")
			}
		case t.name == "if" || t.name == "unless":
			var c condition.Condition
			c, err = condition.Option(t.name + ":" + t.value)
			in.If = append(in.If, c)
		default:
			err = feature.Mistakef("I did not expect %s. Put what the helper says in quotes.", typing.Quote(t.value))
		}
		if err != nil {
			return in, off, err
		}
	}
	if in.Location == "" {
		err = feature.Mistakef("The location is missing.")
	}
	return in, off, err
}
