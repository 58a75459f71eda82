// Package mods is a room's switch for mod envelopes, and an admin's test of them.
package mods

import (
	"fmt"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/mods"
	"github.com/veratown-bot/veratown/internal/command"
)

const patience = 5 * time.Second

// A probe is a test under way.
type probe struct {
	call feature.Call
	// stop is nil until the question has been sent.
	stop     func()
	rejected bool
}

type tester struct{ probes map[bc.MemberNumber]*probe }

// New returns the feature.
func New(*host.Services) feature.Feature {
	t := tester{probes: map[bc.MemberNumber]*probe{}}
	return feature.Feature{
		Name:         "mods",
		Summary:      "Lets features exchange hidden messages with members' client mods.",
		OffByDefault: true,
		Start: func(ctx feature.Context) error {
			feature.SubscribeEnvelopes(ctx, t.hear)
			return nil
		},
		Commands: []feature.Command{
			{Name: "testmods", Usage: "[@<member>]", Summary: "Ask a member's mod, or yours, for a sync.", Admin: true, Run: t.test},
		},
	}
}

func (t tester) test(ctx feature.Context, call feature.Call) (err error) {
	n := call.From
	if len(call.Args) > 0 {
		if n, err = command.OnlyTarget(call.Args); err != nil {
			return err
		}
	}
	switch {
	case n == ctx.Room().Self:
		return feature.Refuse("bad_target", "I run no mods. Name another member.")
	case ctx.Room().Member(n) == nil:
		return feature.Refuse(feature.TargetLeft, "%s is not in this room.", n)
	case t.probes[n] != nil:
		return feature.Refuse("busy", "I am still waiting for an answer from %s.", n)
	}
	p := &probe{call: call}
	err = feature.SendEnvelope(ctx, n, mods.Envelope{Op: mods.Init}, func(o feature.Outcome) {
		if !o.Sent {
			t.end(n, "I could not ask %s: %s.", n, o.Reason)
			return
		}
		p.stop = ctx.After(patience, func() {
			if p.rejected {
				t.end(n, "I asked %s for a sync, and got only envelopes that were malformed or too large.", n)
			} else {
				t.end(n, "I asked %s for a sync, and saw none within %s. They may not run that mod.", n, patience)
			}
		})
	})
	if err == nil {
		t.probes[n] = p
	}
	return err
}

func (t tester) hear(n bc.MemberNumber, e mods.Envelope, err error) {
	switch p := t.probes[n]; {
	case p == nil || p.stop == nil:
	case err != nil:
		p.rejected = true
	case e.Op == mods.Sync:
		p.stop()
		t.end(n, "%s sent a valid %s after I asked. It is only loosely correlated: a sync does not say what prompted it.", n, e.Op)
	}
}

func (t tester) end(n bc.MemberNumber, format string, args ...any) {
	t.probes[n].call.Reply(fmt.Sprintf(format, args...))
	delete(t.probes, n)
}
