package host

import (
	"fmt"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/wardrobe"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

func (in *instance) Dress(d feature.Dressing, then func(feature.Fittings)) (cancel func(), err error) {
	job, err := in.jobOf(d)
	if err != nil {
		return func() {}, err
	}
	if d.TakeOff != "" {
		job.For = "taking off item set " + d.TakeOff
		return in.host.Wardrobe.TakeOff(in, job, d.TakeOff, then)
	}
	return in.host.Wardrobe.Apply(in, job, then)
}

func (in *instance) jobOf(d feature.Dressing) (wardrobe.Job, error) {
	job := wardrobe.Job{Member: d.Member, Requester: d.Requester, For: d.Loan, Loan: d.Loan != "", Before: d.Before}
	for _, c := range d.Changes {
		job.Pieces = append(job.Pieces, wardrobe.Piece{Change: c})
	}
	if d.Helper != "" {
		if job.Helper = in.host.Directory.Helper(d.Helper); job.Helper == nil {
			return job, feature.Refuse("unknown_helper", "Not found: no helper has the key %s.", feature.Quote(d.Helper))
		}
	}
	if d.ItemSet != "" {
		set, err := feature.Get[world.ItemSet](in.Definitions(), d.ItemSet)
		if err != nil {
			return job, err
		}
		if set.Disabled {
			return job, feature.Refuse("disabled", "Item set %s is disabled. !itemset enable %[1]s lets it work.", set.Key)
		}
		job.Set, job.For = set.Key, fmt.Sprintf("item set %s, revision %d", set.Key, set.Revision)
		for _, sealed := range set.Pieces {
			p, err := sealed.Open(in.Open)
			job.Pieces = append(job.Pieces, wardrobe.Piece{Change: p.Change(), Unreadable: err != nil})
		}
	}
	job.Undo = job.Loan && d.Claimed && d.TakeOff == "" &&
		!slices.ContainsFunc(job.Pieces, func(p wardrobe.Piece) bool { return p.Op != appearance.OpRestore || p.Replace })
	return job, nil
}

func (in *instance) Release(n bc.MemberNumber, then func(feature.Fittings)) {
	in.host.Wardrobe.Release(in, n, then)
}

func (in *instance) Borrow(keeps func(n bc.MemberNumber, group string) bool) {
	in.host.Wardrobe.Borrow(in.Name, keeps)
}

func (in *instance) Consent(n bc.MemberNumber) (allows, dressed bool) {
	p := in.host.Wardrobe.People.Of(n)
	return p.Allows, len(p.Marks) > 0
}

func (in *instance) SetConsent(allow bool, then func(logged bool)) {
	n, people := in.asker, in.host.Wardrobe.People
	if n == 0 {
		panic("feature " + in.Name + " sets consent outside a member's command")
	}
	if allow {
		people.Record(in.sh, person.Allowed{Member: n}, then)
		return
	}
	quiet := in.call != nil && in.call.quiet
	if quiet && people.Of(n).Allows {
		quiet = false
		in.call.speakUp() // a denial that changes something is always answered
	}
	people.Deny(in.sh, n, func(kept person.Storage) {
		switch {
		case quiet:
		case kept == person.InMemory:
			in.confirmDenial(n, feature.Textf("I could not store that anywhere yet. If I restart, say it again: /bot outfit deny"))
		case kept == person.InFile:
			in.confirmDenial(n, feature.Textf("That holds even if I restart."))
		}
		then(kept == person.InLog)
	})
}

// confirmDenial answers a denial without waiting for the log.
func (in *instance) confirmDenial(n bc.MemberNumber, outlook feature.Text) {
	text := feature.Textf("I can't write my log just now, but I won't change your outfit, in any of my rooms. %s", outlook)
	for _, a := range runtime.Whispers(n, in.RenderFor(n, text)) {
		in.sh.DoThrough(runtime.Path{Safeguard: true}, a, nil)
	}
}
