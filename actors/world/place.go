package world

import (
	"regexp"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Place is an argument that says where to go: "key:K", "name:N", tiles, or "here".
type Place struct {
	// Location is the key of the location, if it is one. A disabled one is refused.
	Location string
	Region   grid.Region
}

var placeStart = regexp.MustCompile(`(?i)^((xy|rect|rows|key|name):|here$)`)

// Take lets a name without quotes run on until another place, or the word before one.
func (Place) Take(words []string) int {
	if !placeStart.MatchString(words[0]) {
		return 0
	}
	n := 1
	for label, _ := typing.Option(words[0]); label == "name" && n < len(words) && !endsName(words[n:]); {
		n++
	}
	return n
}

func endsName(words []string) bool {
	switch strings.ToLower(words[0]) {
	case "via", "to":
		return len(words) > 1 && placeStart.MatchString(words[1])
	case "replan", "noreplan":
		return true
	}
	return placeStart.MatchString(words[0]) && strings.Contains(words[0], ":")
}

// Read implements [feature.Argument].
func (p *Place) Read(ctx feature.Context, by feature.Caller, value string) error {
	var l Location
	var err error
	switch label, rest := typing.Option(strings.TrimSpace(value)); {
	case rest == "" && (label == "key" || label == "name"):
		return feature.Mistakef("The %s is missing after %s:", label, label)
	case label == "key":
		l, err = feature.Get[Location](ctx.Definitions(), rest)
	case label == "name":
		l, err = Named(ctx.Definitions(), rest)
	case placeStart.MatchString(strings.TrimSpace(value)):
		l.Region, err = feature.FindTiles(ctx, by, strings.TrimSpace(value))
	default:
		err = feature.Mistakef(`%s is no destination. Write xy:5,7 or key:dock or name:"Old Dock".`, feature.Quote(value))
	}
	if err == nil && l.Disabled {
		return feature.Refuse("location_disabled", "Location %s is disabled. !location enable %s turns it on.", l.Key, l.Key)
	}
	*p = Place{l.Key, l.Region}
	return err
}

// Named returns the one location with that name, whatever its case, spacing and
// Unicode form. It never guesses between several, but the room's own come before those of its
// games, and in a game its own come first.
func Named(in feature.Definitions, name string) (Location, error) {
	var found, own []Location
	want := normal(name)
	for l := range feature.All[Location](in) {
		if normal(l.Name) != want {
			continue
		}
		found = append(found, l)
		if g, _ := GameOf(in, l.Key); g.Key == feature.SeenBy(in) {
			own = append(own, l)
		}
	}
	if own != nil {
		found = own
	}
	keys := textsOf(found, func(l Location) string { return "key:" + l.Key })
	switch len(keys) {
	case 0:
		return Location{}, feature.Refuse("unknown_location", "Not found: no location is named %s.", feature.Quote(name))
	case 1:
		in.Find(found[0].Kind(), found[0].Key) // what a check looks up by key counts as used
		return found[0], nil
	}
	return Location{}, feature.Refuse("ambiguous_location", "%d locations are named %s. Use one of %s.", len(keys), feature.Quote(name), strings.Join(keys, ", "))
}

// Replies show round brackets as square ones, so a name copied from one matches too.
var lookalikes = strings.NewReplacer("’", "'", "‘", "'", "[", "(", "]", ")")

func normal(name string) string {
	folded := norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
	return typing.Plain(lookalikes.Replace(typing.Fold(folded)))
}
