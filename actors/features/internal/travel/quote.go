package travel

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// quoteTime is how long a quote holds.
const quoteTime = time.Minute

// anyWords lets a command be followed by anything, as in "!travel yes please".
type anyWords struct {
	Words string `arg:"words,optional,rest" usage:"-"`
}

// A quote is the terms that a member may accept.
type quote struct {
	location string
	ticket   Ticket
	// forget stops the timer that expires it.
	forget func()
}

func (t *travel) quote(ctx feature.Context, by feature.Caller, args struct {
	Location []string `arg:"location" usage:"<location>"`
}, done answer) error {
	t.dropQuote(by.Member)
	if len(destinations(ctx.Definitions())) == 0 {
		return errNone
	}
	to, err := leniently(ctx.Definitions(), args.Location, findLocation)
	if err != nil {
		return err
	}
	t.plan(ctx, by.Member, to, done, func(w way) { done(t.offer(ctx, by.Member, to, w), nil) })
	return nil
}

// findLocation finds one by its key, its name, or the key of a destination there.
func findLocation(in feature.Definitions, text string) (world.Location, error) {
	l, err := feature.Get[world.Location](in, text)
	if err != nil {
		l, err = world.Named(in, text)
	}
	if err == nil {
		return l, nil
	}
	if d, unknown := byKey(in, text); unknown == nil {
		return feature.Get[world.Location](in, string(d.Location))
	}
	if alike := slices.DeleteFunc(slices.Collect(feature.All[world.Location](in)), func(l world.Location) bool { return !strings.EqualFold(l.Key, text) }); len(alike) == 1 {
		return alike[0], nil
	}
	return l, err
}

// plan hands then member n's quickest way, or refuses their command.
func (t *travel) plan(ctx feature.Context, n bc.MemberNumber, to world.Location, done answer, then func(way)) {
	t.view(ctx, n, func(v view) {
		var w way
		err := t.ready(ctx, v)
		if err == nil && to.Disabled {
			err = feature.Refuse("location_disabled", "Location %s is disabled.", to.Key)
		} else if err == nil {
			w, err = v.quickest(to)
		}
		if err != nil {
			done(feature.Text{}, err)
			return
		}
		then(w)
	})
}

func (t *travel) offer(ctx feature.Context, n bc.MemberNumber, to world.Location, w way) feature.Text {
	t.luck[n].until = ctx.Now().Add(quoteTime)
	t.quotes[n] = &quote{location: to.Key, ticket: w.ticket(), forget: ctx.After(quoteTime, func() { t.dropQuote(n) })}
	return feature.Textf("The quickest way to %s: %s. Say !travel yes within a minute to go.", to.Key, w)
}

func (t *travel) dropQuote(n bc.MemberNumber) *quote {
	q := t.quotes[n]
	if q != nil {
		q.forget()
		delete(t.quotes, n)
	}
	return q
}

// accept plans anew. It never spends what was not quoted: credits, an owed trip,
// or another destination's cooldown.
func (t *travel) accept(ctx feature.Context, by feature.Caller, _ anyWords, done answer) error {
	q := t.dropQuote(by.Member)
	if q == nil {
		return feature.Refuse("no_quote", "You have no quote, or it has expired. Ask for one with !travel to <location>.")
	}
	to, err := feature.Get[world.Location](ctx.Definitions(), q.location)
	if err != nil {
		return err
	}
	t.plan(ctx, by.Member, to, done, func(w way) {
		if now := w.ticket(); now.Destination != q.ticket.Destination || now.due() > q.ticket.due() {
			done(feature.Textf("That quote no longer holds. %s", t.offer(ctx, by.Member, to, w)), nil)
			return
		}
		t.setOut(ctx, by.Member, w, done)
	})
	return nil
}

func (t *travel) decline(_ feature.Context, by feature.Caller, _ anyWords) (feature.Text, error) {
	t.dropQuote(by.Member)
	return feature.Textf("You have no quote now."), nil
}
