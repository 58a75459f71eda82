// Package mods is a room's switch for mod envelopes, and an admin's test of them.
package mods

import (
	"cmp"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/mods"
)

const patience = 5 * time.Second

// A probe is a test under way.
type probe struct {
	done func(verdict, error)
	// stop is nil until the question has been sent.
	stop     func()
	rejected bool
}

// A verdict is how a test went. Outcome is synced, malformed, silent or not_sent.
type verdict struct {
	Member  bc.MemberNumber `json:"member"`
	Outcome string          `json:"outcome"`
	text    feature.Text
}

func (v verdict) Text() feature.Text { return v.text }

type tester struct{ probes map[bc.MemberNumber]*probe }

// New returns the feature.
func New() feature.Feature {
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
			feature.DefineLater("testmods", "Ask a member's mod, or yours, for a sync.", t.test, feature.Admin),
		},
	}
}

func (t tester) test(ctx feature.Context, by feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member,optional" help:"Whose mod to ask. Without it, your own."`
}, done func(verdict, error)) error {
	n := cmp.Or(args.Member, by.Member)
	switch {
	case n == 0:
		return feature.Mistakef("The member is missing.")
	case ctx.Room() == nil:
		return feature.Refuse(feature.Disconnected, "I am not in the room.")
	case n == ctx.Room().Self:
		return feature.Refuse("bad_target", "I run no mods. Name another member.")
	case ctx.Room().Member(n) == nil:
		return feature.Refuse(feature.TargetLeft, "%s is not in this room.", n)
	case t.probes[n] != nil:
		return feature.Refuse("busy", "I am still waiting for an answer from %s.", n)
	}
	p := &probe{done: done}
	err := feature.SendEnvelope(ctx, n, mods.Envelope{Op: mods.Init}, func(o feature.Outcome) {
		if !o.Sent {
			t.end(n, "not_sent", feature.Textf("I could not ask %s: %s.", n, o.Reason))
			return
		}
		p.stop = ctx.After(patience, func() {
			if p.rejected {
				t.end(n, "malformed", feature.Textf("I asked %s for a sync, and got only envelopes that were malformed or too large.", n))
			} else {
				t.end(n, "silent", feature.Textf("I asked %s for a sync, and saw none within %s. They may not run that mod.", n, patience))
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
		t.end(n, "synced", feature.Textf("%s sent a valid %s after I asked. It is only loosely correlated: a sync does not say what prompted it.", n, e.Op))
	}
}

func (t tester) end(n bc.MemberNumber, outcome string, text feature.Text) {
	t.probes[n].done(verdict{n, outcome, text}, nil)
	delete(t.probes, n)
}
