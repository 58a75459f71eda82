package credits

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// foldTime is how long after a notice its repeats are added up, to be told as one.
const foldTime = 5 * time.Second

// A notice tells a member of a change of some amount, which a caller has made.
type notice func(by feature.Caller, amount feature.Credits) feature.Text

// noticeOf takes a format for a caller and an amount, and one for the amount alone, since
// a rule has no name that members know.
func noticeOf(byCaller, byRule string) notice {
	return func(by feature.Caller, amount feature.Credits) feature.Text {
		if by.Automated() {
			return feature.Textf(byRule, amount)
		}
		return feature.Textf(byCaller, by, amount)
	}
}

var (
	given   = noticeOf("%s gave you %s.", "You got %s.")
	granted = noticeOf("%s granted you %s.", "You got %s.")
	charged = noticeOf("%s charged you %s.", "You paid %s.")
	taken   = noticeOf("%s took %s from you.", "You lost %s.")
)

// A teller lets members know what others did to their credits. The first change is told at
// once. Its repeats can't be left out, since each has an amount, so their sum follows.
type teller map[topic]*series

// A topic is what makes a notice a repeat of another.
type topic struct {
	member bc.MemberNumber
	words  string // the notice, for no amount
	sealed bool
}

// A series is the changes of one topic.
type series struct {
	member bc.MemberNumber
	by     feature.Caller
	what   notice
	told   time.Time
	// untold is the sum since then, and cause is that of its first change.
	untold feature.Credits
	cause  feature.Cause
}

// tell ends a command, and then lets member n know of it.
func (t teller) tell(ctx feature.Context, by feature.Caller, n bc.MemberNumber, what notice, done func(account, error)) func(account, error) {
	return func(a account, err error) {
		done(a, err)
		if a.Moved == 0 || n == by.Member || ctx.Room().Member(n) == nil || n == ctx.Room().Self {
			return
		}
		now, key := ctx.Now(), topic{n, what(by, 0).String(), ctx.Cause().Sealed}
		maps.DeleteFunc(t, func(_ topic, s *series) bool { return s.untold == 0 && now.Sub(s.told).Abs() >= foldTime })
		switch s := t[key]; {
		case s == nil:
			t[key] = &series{member: n, by: by, what: what, untold: feature.Credits(a.Moved), cause: ctx.Cause()}
			t[key].flush(ctx)
		case s.untold == 0:
			s.untold, s.cause = feature.Credits(a.Moved), ctx.Cause()
			ctx.After(s.told.Add(foldTime).Sub(now), func() { s.flush(ctx) })
		default:
			s.untold += feature.Credits(a.Moved)
		}
	}
}

func (t teller) flushAll(ctx feature.Context) {
	inOrder := func(a, b topic) int { return cmp.Or(cmp.Compare(a.member, b.member), cmp.Compare(a.words, b.words)) }
	for _, key := range slices.SortedFunc(maps.Keys(t), inOrder) {
		ctx.Under(t[key].cause, func() { t[key].flush(ctx) })
	}
}

// flush tells the sum so far, if the member is still here.
func (s *series) flush(ctx feature.Context) {
	sum := s.untold
	s.untold, s.told = 0, ctx.Now()
	switch {
	case sum == 0 || ctx.Room().Member(s.member) == nil:
	case s.by.Automated():
		// A rule's packets give way to replies and doors. Say has no cause to refuse this one.
		_ = feature.Say(ctx, feature.Message{Type: bc.Whisper, To: s.member, Words: s.what(s.by, sum), Class: feature.Bulk}, nil)
	default:
		ctx.Tell(s.member, "%s", s.what(s.by, sum))
	}
}
