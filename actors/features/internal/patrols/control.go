package patrols

import (
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A choice is the arguments of a command about one patrol.
type choice struct {
	Patrol Patrol `arg:"key,optional" help:"A room's only patrol needs no naming."`
}

// CheckStep wants a key, so that the step keeps working when the room gets another patrol.
func (c choice) CheckStep(feature.Definitions) error {
	if c.Patrol.Key == "" {
		return feature.Mistakef("The patrol's key is missing.")
	}
	return nil
}

func (c choice) patrol(ctx feature.Context) (Patrol, error) {
	if c.Patrol.Key != "" {
		return c.Patrol, nil
	}
	if all := slices.Collect(feature.All[Patrol](ctx.Definitions())); len(all) == 1 {
		return all[0], nil
	}
	return Patrol{}, feature.Mistakef("The key is missing.")
}

// control returns the handler of a command that starts, stops, pauses or resumes a patrol.
func (p *patrols) control(act func(feature.Context, Patrol, standing) (feature.Text, error)) func(feature.Context, feature.Caller, choice) (report, error) {
	return func(ctx feature.Context, _ feature.Caller, args choice) (report, error) {
		def, err := args.patrol(ctx)
		if err != nil {
			return report{}, err
		}
		text, err := act(ctx, def, p.state.Standings[def.Key])
		p.tend(ctx)
		return p.report(ctx, def, text), err
	}
}

func (p *patrols) begin(ctx feature.Context, def Patrol, st standing) (feature.Text, error) {
	switch {
	case def.Disabled:
		return feature.Text{}, feature.Refuse("patrol_disabled", "Patrol %s is disabled. !patrol enable %s turns it on.", def.Key, def.Key)
	case st.Paused:
		return p.resume(ctx, def, st)
	case st.Started:
		return feature.Textf("Patrol %s is started already.", def.Key), nil
	}
	if err := p.check(ctx, def); err != nil && !errors.Is(err, errUnseen) {
		return feature.Text{}, faultf("Patrol %s can't be walked, so it was not started. %v", def.Key, err)
	}
	ctx.Record(Started{Ref{def.Key}})
	p.doubt()
	p.tend(ctx)
	return feature.Textf("Started patrol %s. %s", def.Key, p.doing(ctx, def)), nil
}

func (*patrols) end(ctx feature.Context, def Patrol, st standing) (feature.Text, error) {
	if !st.Started {
		return feature.Textf("Patrol %s is stopped already.", def.Key), nil
	}
	ctx.Record(Stopped{Ref: Ref{def.Key}})
	return feature.Textf("Stopped patrol %s.", def.Key), nil
}

func (*patrols) pause(ctx feature.Context, def Patrol, st standing) (feature.Text, error) {
	if !st.Started {
		return feature.Text{}, notStarted(def)
	} else if st.Paused {
		return feature.Textf("Patrol %s is paused already.", def.Key), nil
	}
	ctx.Record(Paused{Ref{def.Key}})
	return feature.Textf("Paused patrol %s.", def.Key), nil
}

func (*patrols) resume(ctx feature.Context, def Patrol, st standing) (feature.Text, error) {
	if !st.Started {
		return feature.Text{}, notStarted(def)
	} else if !st.Paused {
		return feature.Textf("Patrol %s is not paused.", def.Key), nil
	}
	ctx.Record(Resumed{Ref{def.Key}})
	return feature.Textf("Resumed patrol %s.", def.Key), nil
}

func notStarted(def Patrol) error {
	return feature.Refuse("not_started", "Patrol %s is stopped. !patrol start %s sets it going.", def.Key, def.Key)
}
