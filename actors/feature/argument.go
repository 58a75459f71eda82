package feature

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An Argument is a type of argument that reads itself, through its pointer. If it is a
// slice, Read is called for each value, and appends. Of ctx, it may use Definitions, Room and Named.
type Argument interface {
	Read(ctx Context, by Caller, value string) error
}

// A Phrase is an [Argument] that is known by its looks, or may take several words.
type Phrase interface {
	Argument
	// Take returns how many of words, from the first, make one value, or 0 if none do.
	// Read gets them joined by spaces.
	Take(words []string) int
}

type textUnmarshaler interface{ UnmarshalText([]byte) error }

func (p *parameter) isPhrase() bool {
	return implements[Phrase](p.of) || p.Type == "tiles" && !p.option
}

// claims returns how many of words p would take by their looks.
func (p *parameter) claims(words []string) int {
	if phrase, ok := reflect.New(p.of).Interface().(Phrase); ok {
		return phrase.Take(words)
	}
	if label, _ := typing.Option(words[0]); p.isPhrase() && slices.Contains([]string{"xy", "rect", "rows", "here"}, label) {
		return 1
	}
	return 0
}

// read puts one value into a field.
func (p *parameter) read(ctx Context, by Caller, value string, field reflect.Value) (err error) {
	switch into := field.Addr().Interface().(type) {
	case *bc.MemberNumber:
		*into, err = FindMember(ctx, by, value)
	case *grid.Region:
		*into, err = FindTiles(ctx, by, value)
	case *grid.Point:
		*into, err = readTile(ctx, by, value)
	case Argument:
		err = into.Read(ctx, by, value)
	case *Duration:
		err = p.readDuration(into, into, value)
	case *Seconds:
		err = p.readDuration(into, &into.Duration, value)
	case textUnmarshaler:
		err = into.UnmarshalText([]byte(value))
	case Definition:
		var found Definition
		if found, err = lookUp(ctx.Definitions(), into.Kind(), bareKey(value)); err == nil {
			field.Set(reflect.ValueOf(found))
		}
	default:
		err = p.readPlain(value, field)
	}
	if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
		return Mistakef("Bad %s: %v.", p.Name, err)
	}
	return err
}

// bareKey lets a key be written as in a destination.
func bareKey(value string) string {
	if label, key := typing.Option(value); label == "key" && key != "" {
		return key
	}
	return value
}

func (p *parameter) readPlain(value string, field reflect.Value) error {
	switch {
	case p.Type == "json":
		field.SetBytes([]byte(value))
	case p.Type == "integer":
		return p.readNumber(value, field)
	case p.Type == "boolean":
		word := strings.ToLower(value)
		field.SetBool(word == "true" || word == "on" || word == "yes")
		if !field.Bool() && word != "false" && word != "off" && word != "no" {
			return Mistakef("Say on or off, not %s.", Quote(value))
		}
	case len(p.Choices) == 0:
		field.SetString(value)
	case slices.Contains(p.Choices, strings.ToLower(value)):
		field.SetString(strings.ToLower(value))
	default:
		return Mistakef("%s is no %s. There are: %s.", Quote(value), p.Name, strings.Join(p.Choices, ", "))
	}
	return nil
}

// readNumber takes a whole number that JSON can hold exactly, such as "25" or "1,000".
func (p *parameter) readNumber(value string, field reflect.Value) error {
	least, _ := strconv.ParseUint(p.tag.Get("min"), 10, 64) // without a tag it is 0
	n, err := typing.Whole(value)
	most, bounded := p.tag.Lookup("max")
	limit, _ := strconv.ParseUint(most, 10, 64)
	switch {
	case bounded && (err != nil || n < least || n > limit):
		return Mistakef("%s is not a whole number from %d to %d.", Quote(value), least, limit)
	case errors.Is(err, strconv.ErrRange), field.CanInt() && field.OverflowInt(int64(n)), field.CanUint() && field.OverflowUint(n):
		return Refuse(Overflow, "%s is more than a town can hold.", Quote(value))
	case least > 0 && (err != nil || n < least):
		return Mistakef("%s is not a whole number above %d.", Quote(value), least-1)
	case err != nil:
		return Mistakef("%s is not a whole number.", Quote(value))
	}
	field.Set(reflect.ValueOf(n).Convert(field.Type()))
	return nil
}

func (p *parameter) readDuration(into textUnmarshaler, d *Duration, value string) error {
	if err := into.UnmarshalText([]byte(value)); err != nil {
		return err
	}
	least, _ := typing.Duration(p.tag.Get("min"))
	most, bounded := typing.Duration(p.tag.Get("max"))
	if *d < Duration(least) {
		return Mistakef("The %s must be at least %s.", p.Name, Duration(least))
	} else if bounded && *d > Duration(most) {
		return Mistakef("The %s can be at most %s.", p.Name, Duration(most))
	}
	return nil
}

// FindMember reads "@12", "@Alice", a nickname or "me", in any case. A number always means
// that number. A name that fits several members is refused, with their numbers.
func FindMember(ctx Context, by Caller, value string) (bc.MemberNumber, error) {
	name := typing.Fold(strings.TrimPrefix(strings.TrimSpace(value), "@"))
	if n, err := strconv.ParseUint(strings.TrimPrefix(name, "#"), 10, 31); err == nil && n > 0 {
		return bc.MemberNumber(n), nil
	}
	if strings.EqualFold(name, "me") {
		if by.Member == 0 {
			return 0, Mistakef(`"me" is a member only in chat.`)
		}
		return by.Member, nil
	}
	switch found := ctx.Named(name); len(found) {
	case 0:
		return 0, Mistakef("%s is no member that I know. Give a name, or a number such as @1234.", Quote(value))
	case 1:
		return found[0], nil
	default:
		// The name is not repeated, because the log may keep this answer for an idempotency key.
		return 0, Refuse("ambiguous_member", "That name could be any of %s, so I did nothing. Give the number.", found[:min(len(found), 20)])
	}
}

// FindTiles reads "xy:…", "rect:…" or "rows:…", the same without a label, "here" for the
// caller's tile, or "none".
func FindTiles(ctx Context, by Caller, value string) (grid.Region, error) {
	switch word, commas := strings.ToLower(value), strings.Count(value, ","); {
	case word == "none" || word == "default":
		return grid.Region{}, nil
	case word == "here" && by.Member == 0:
		return grid.Region{}, Mistakef(`"here" is a place only in chat.`)
	case word == "here":
		at, placed := ctx.Room().Tile(by.Member)
		if !placed {
			return grid.Region{}, Refuse("position_unknown", `I have not seen you on the map, so "here" is nowhere yet. Take a step in map view.`)
		}
		return grid.RegionOf(at), nil
	case strings.Contains(value, ":") || commas == 0:
	case commas == 1:
		value = "xy:" + value
	default:
		value = "rect:" + value
	}
	region, err := grid.ParseRegion(value)
	if err != nil {
		return grid.Region{}, Mistakef("Bad tiles: %v.", err)
	}
	return region, nil
}

func readTile(ctx Context, by Caller, value string) (grid.Point, error) {
	region, err := FindTiles(ctx, by, value)
	if err != nil {
		return grid.Point{}, err
	}
	tiles := slices.Collect(region.All())
	if len(tiles) != 1 {
		return grid.Point{}, Mistakef("%s is not one tile, such as 10,10.", Quote(value))
	}
	return tiles[0], nil
}
