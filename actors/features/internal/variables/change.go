package variables

import (
	"maps"
	"strconv"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

func (f *variables) set(ctx feature.Context, _ feature.Caller, args assignment) (reading, error) {
	return f.store(ctx, args.Variable.Variable, args.Member, args.Value)
}

func (f *variables) add(ctx feature.Context, _ feature.Caller, args addition) (reading, error) {
	v := args.Variable.Variable
	amount, _ := v.Parse(args.Value) // Check has passed
	before, err := f.valueOf(ctx, v, args.Member)
	if err != nil {
		return reading{}, err
	}
	return f.store(ctx, v, args.Member, strconv.FormatInt(number(before)+number(amount), 10))
}

// number reads a value of a variable that is a number.
func number(value string) int64 {
	n, _ := strconv.ParseInt(value, 10, 64)
	return n
}

// store records a value, unless it is stored already, and fires the trigger if it is a change.
func (f *variables) store(ctx feature.Context, v world.Variable, n bc.MemberNumber, typed string) (reading, error) {
	value, err := v.Parse(typed)
	if err != nil {
		return reading{}, err
	}
	before, known := f.lookUp(ctx, v.Key, n)
	changed := !known || value != before
	if old, isSet := f.state.Tables[v.Key].Values[n]; changed || !isSet {
		e := Set{v.Key, n, Stored{Value: value}}
		if v.Type == "text" {
			e.Stored = Stored{Text: new(ctx.Seal([]byte(value)))}
		}
		if growth := e.bytes() - old.bytes(); growth > 0 && bytesOf(maps.Values(f.state.Tables))+growth > maxBytes {
			return reading{}, feature.Refuse("too_large", "A room's values can take %d MiB in all. !var reset frees those of a variable.", maxBytes>>20)
		}
		ctx.Record(e)
	}
	if changed {
		ctx.Fire(feature.Firing{Trigger: trigger, Key: v.Key, Member: n})
	}
	return readingOf(v, n, value), nil
}

func (f *variables) reset(ctx feature.Context, _ feature.Caller, args selection) (feature.Text, error) {
	v, text := args.Variable.Variable, feature.Textf("Reset %s.", nameOf(args.Variable.Key, args.Member))
	affected := []bc.MemberNumber{args.Member}
	if v.Per == "member" && args.Member == 0 {
		// Thousands may have a value, so only those who are here set rules off.
		affected, text = present(ctx), feature.Textf("Reset %s for everyone.", v.Key)
	}
	for _, n := range affected {
		if before, known := f.lookUp(ctx, v.Key, n); !known || before != v.Initial() {
			ctx.Fire(feature.Firing{Trigger: trigger, Key: v.Key, Member: n})
		}
	}
	ctx.Record(Reset{v.Key, args.Member})
	return text, nil
}

func present(ctx feature.Context) (all []bc.MemberNumber) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			all = append(all, m.Number)
		}
	}
	return all
}
