package variables

import (
	"cmp"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// A reading is one value.
type reading struct {
	Key    string          `json:"key"`
	Member bc.MemberNumber `json:"member,omitempty"`
	Value  string          `json:"value"`
	isText bool
}

func readingOf(v world.Variable, n bc.MemberNumber, value string) reading {
	return reading{v.Key, n, value, v.Type == "text"}
}

func (r reading) Text() feature.Text {
	if r.isText {
		return feature.Textf(`%s is "%s".`, nameOf(r.Key, r.Member), r.Value)
	}
	return feature.Textf("%s is %s.", nameOf(r.Key, r.Member), r.Value)
}

// A report is several values.
type report struct {
	Values []reading `json:"values"`
	text   feature.Text
}

func (r report) Text() feature.Text { return r.text }

// show gives a member who is told their own value, unless another is named.
func (f *variables) show(ctx feature.Context, by feature.Caller, args showing, done func(report, error)) error {
	const most = 25
	v, members := args.Variable.Variable, []bc.MemberNumber{0}
	if v.Per == "member" {
		members[0] = cmp.Or(args.Member, args.To)
	}
	r := report{Values: []reading{}}
	if v.Per == "member" && members[0] == 0 {
		members = slices.Sorted(maps.Keys(f.state.Tables[v.Key].Values))
		r.text = feature.Textf("Variable %s. Members who have a value: %d.", v, len(members))
	}
	for _, n := range members[:min(len(members), most)] {
		value, err := f.valueOf(ctx, v, n)
		if err != nil {
			return err
		}
		r.Values = append(r.Values, readingOf(v, n, value))
		if len(members) > 1 && v.Type == "text" {
			r.text = feature.Lines(r.text, feature.Textf("%s is %s.", nameOf(v.Key, n), feature.Quote(value))) // cut short
		} else {
			r.text = feature.Lines(r.text, readingOf(v, n, value).Text())
		}
	}
	if len(members) > most {
		r.text = r.text.Add("\nThose are the first %d. Name a member to see theirs.", most)
	}
	return args.tell(ctx, by, r, done)
}

// top ranks the members who have a value, here or not. Those with equal numbers share a place.
func (f *variables) top(ctx feature.Context, by feature.Caller, args ranking, done func(report, error)) error {
	type score struct {
		member bc.MemberNumber
		rank   int64 // the lower, the better
	}
	v, sign := args.Variable.Variable, int64(-1)
	if args.Lowest {
		sign = 1
	}
	values := f.state.Tables[v.Key].Values
	scores := make([]score, 0, len(values))
	for n, stored := range values {
		scores = append(scores, score{n, sign * number(stored.Value)})
	}
	slices.SortFunc(scores, func(a, b score) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.member, b.member)) })

	r, place := report{[]reading{}, feature.Textf("Top %s:", v.Key)}, 0
	if len(scores) == 0 {
		r.text = feature.Textf("Top %s: nobody yet.", v.Key)
	}
	for i, s := range scores[:min(len(scores), cmp.Or(args.Count, 10))] {
		if i == 0 || s.rank != scores[i-1].rank {
			place = i + 1
		}
		value := values[s.member].Value
		r.Values, r.text = append(r.Values, readingOf(v, s.member, value)), r.text.Add("\n%d. %s: %s", place, s.member, value)
	}
	return args.tell(ctx, by, r, done)
}

// tell ends a command with r, once its audience has been sent it.
func (a audience) tell(ctx feature.Context, by feature.Caller, r report, done func(report, error)) error {
	to := a.To
	if a.Aloud {
		to = feature.Everyone
	} else if to == 0 || to == by.Member {
		done(r, nil)
		return nil
	}
	// A rule can talk without pause, so replies and doors go first.
	m := feature.Message{Type: feature.Narration, To: to, Words: r.text, Class: feature.Bulk}
	return feature.Say(ctx, m, func(o feature.Outcome) { done(r, o.Failure()) })
}

// read serves programs, and the patrols of other rooms. It leaves out what it can't know.
func (f *variables) read(ctx feature.Context, _ feature.Caller, args struct {
	Keys []string `arg:"keys" help:"The variables."`
}) (report, error) {
	r := report{Values: []reading{}}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(args.Keys))) {
		t, members := f.state.Tables[key], []bc.MemberNumber{0}
		if t == nil {
			continue
		} else if t.Variable.Per == "member" {
			members = present(ctx)
		}
		for _, n := range members {
			if value, ok := f.lookUp(ctx, key, n); ok {
				one := readingOf(t.Variable, n, value)
				r.Values, r.text = append(r.Values, one), feature.Lines(r.text, one.Text())
			}
		}
	}
	return r, nil
}

// of leaves out a text that was sealed with another key.
func (f *variables) of(ctx feature.Context, _ feature.Caller, args struct {
	Member bc.MemberNumber `arg:"member"`
}) (report, error) {
	r := report{Values: []reading{}}
	var lines []feature.Text
	for _, key := range slices.Sorted(maps.Keys(f.state.Tables)) {
		v := f.state.Tables[key].Variable
		if value, ok := f.lookUp(ctx, key, args.Member); ok && v.Per == "member" {
			one := readingOf(v, args.Member, value)
			r.Values, lines = append(r.Values, one), append(lines, one.Text())
		}
	}
	r.text = feature.Lines(lines...)
	return r, nil
}
