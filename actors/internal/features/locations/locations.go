// Package locations lets admins name parts of the map, and records who enters
// and leaves them.
package locations

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/place"
)

const pageSize = 25

var errTooMany = feature.Refuse("too_many", "A room can have %d locations. Remove one first.", place.MaxLocations)

type locations struct {
	*host.Services
	book     *place.Book
	presence *presence
}

// New returns the feature.
func New(s *host.Services) feature.Feature {
	p := &presence{state: &state{}, crew: s.Crew}
	l := &locations{Services: s, book: &p.Book, presence: p}
	const tiles = "xy:<x>,<y> | rect:<x1>,<y1>,<x2>,<y2> | rows:<y>:<x1>-<x2>;… | here"
	return feature.Feature{
		Name:    "locations",
		Summary: "Named parts of the map.",
		Events:  []events.Data{place.Saved{}, place.Removed{}, place.Entered{}, place.Left{}},
		State:   p.state,
		Start: func(ctx feature.Context) error {
			s.Places = l.book
			l.reserve(ctx)
			if ctx.Room() == nil {
				p.sight(ctx, nil)
			}
			return nil
		},
		Observe: func(ctx feature.Context, o bc.Observation) {
			p.observe(ctx, o)
			// A new door changes the map, and a world file comes with no sync.
			if o.Room != nil && (o.Before == nil || o.Room.Map != o.Before.Map || o.Sync == nil) {
				l.reserve(ctx)
			}
		},
		Serve: l.serve,
		Stop: func(ctx feature.Context) {
			s.Places = nil
			p.sight(ctx, nil)
		},
		Commands: []feature.Command{
			{Name: "location add", Usage: "<key> " + tiles + ` [name:"<name>"]`, Summary: "Add a location.", Admin: true, Run: l.add},
			{Name: "location edit", Usage: "<key> [" + tiles + `] [name:"<name>"]`, Summary: "Change its tiles or its name.", Admin: true, Run: l.edit},
			{Name: "location mark", Usage: "<key> <mark>", Summary: "Give it a mark: no-travel forbids !travel from inside, and walks go around avoid.", Admin: true, Run: l.setMarks(true)},
			{Name: "location unmark", Usage: "<key> <mark>", Summary: "Take a mark off.", Admin: true, Run: l.setMarks(false)},
			{Name: "location remove", Usage: "<key>", Summary: "Delete it.", Admin: true, Run: l.remove},
			{Name: "location enable", Usage: "<key>", Summary: "Let it be used again.", Admin: true, Run: l.setDisabled(false)},
			{Name: "location disable", Usage: "<key>", Summary: "Keep it, but refuse it as a destination.", Admin: true, Run: l.setDisabled(true)},
			{Name: "location list", Usage: "[<page>]", Summary: "List the locations.", Admin: true, Run: l.list},
			{Name: "location show", Usage: "<key>", Summary: "Show one, and who is in it.", Admin: true, Run: l.show},
		},
	}
}

// key returns the first argument, which may be written as in a destination.
func key(call feature.Call) (string, error) {
	if len(call.Args) == 0 {
		return "", feature.Mistakef("The key is missing.")
	}
	if name, value := command.Option(call.Args[0]); name == "key" && value != "" {
		return value, nil
	}
	return call.Args[0], nil
}

func (l *locations) find(call feature.Call) (place.Location, error) {
	k, err := key(call)
	if err != nil {
		return place.Location{}, err
	}
	return l.book.ByKey(k)
}

// only is find for a command with no other argument.
func (l *locations) only(call feature.Call) (place.Location, error) {
	loc, err := l.find(call)
	if err != nil {
		return loc, err
	}
	return loc, command.NoMore(call.Args[1:])
}

func (l *locations) add(ctx feature.Context, call feature.Call) error {
	k, err := key(call)
	if err != nil {
		return err
	}
	if err := place.CheckKey(k); err != nil {
		return err
	}
	switch _, taken := l.book.Locations[k]; {
	case taken:
		return feature.Refuse("exists", "Location %s exists already. !location edit changes it.", k)
	case len(l.book.Locations) >= place.MaxLocations:
		return errTooMany
	}
	return l.save(ctx, call, place.Location{Key: k, Name: k}, "Added")
}

func (l *locations) edit(ctx feature.Context, call feature.Call) error {
	loc, err := l.find(call)
	if err != nil {
		return err
	}
	if len(call.Args) == 1 {
		return feature.Mistakef("Say what to change.")
	}
	return l.save(ctx, call, loc, "Changed")
}

// save applies the arguments after the key to loc, and records it.
func (l *locations) save(ctx feature.Context, call feature.Call, loc place.Location, did string) error {
	var hasName, hasTiles bool
	for _, arg := range call.Args[1:] {
		var err error
		switch option, value := command.Option(arg); {
		case option == "name" && !hasName:
			loc.Name, hasName = command.Plain(value), true
		case (option == "xy" || option == "rect" || option == "rows" || option == "here") && !hasTiles:
			loc.Region, err = place.Tiles(arg, ctx.Room(), call.From)
			hasTiles = true
		default:
			err = feature.Mistakef("I did not expect %s. Give the tiles once, and put a name with spaces in quotes.", command.Quote(arg))
		}
		if err != nil {
			return err
		}
	}
	if err := cmp.Or(loc.Validate(), l.book.Fits(loc)); err != nil {
		return err
	}
	l.change(ctx, place.Saved{Location: loc})
	call.Reply(fmt.Sprintf("%s location %s.%s", did, loc.Line(), l.warning(ctx, loc)))
	return nil
}

func (l *locations) change(ctx feature.Context, d events.Data) {
	ctx.Record(d)
	l.presence.redraw(ctx)
	l.reserve(ctx)
}

func (l *locations) warning(ctx feature.Context, loc place.Location) string {
	room := ctx.Room()
	if !room.HasMap() || !room.Map.Complete() {
		return ""
	}
	terrain := room.Terrain(room.Self, l.Facts)
	for tile := range loc.Region.All() {
		if terrain.Passable(tile) {
			return ""
		}
	}
	return " Warning: every tile of it is blocked on the current map."
}

func (l *locations) remove(ctx feature.Context, call feature.Call) error {
	loc, err := l.only(call)
	if err != nil {
		return err
	}
	l.change(ctx, place.Removed{Key: loc.Key})
	call.Reply("Removed location " + loc.Line() + ".")
	return nil
}

func (l *locations) setDisabled(disabled bool) func(feature.Context, feature.Call) error {
	state := "enabled"
	if disabled {
		state = "disabled"
	}
	return func(ctx feature.Context, call feature.Call) error {
		loc, err := l.only(call)
		if err != nil {
			return err
		}
		if loc.Disabled == disabled {
			call.Reply(fmt.Sprintf("Location %s is %s already.", loc.Key, state))
			return nil
		}
		loc.Disabled = disabled
		l.change(ctx, place.Saved{Location: loc})
		call.Reply(fmt.Sprintf("Location %s is now %s.", loc.Key, state))
		return nil
	}
}

func (l *locations) setMarks(on bool) func(feature.Context, feature.Call) error {
	return func(ctx feature.Context, call feature.Call) error {
		loc, err := l.find(call)
		if err != nil {
			return err
		}
		if len(call.Args) == 1 {
			return feature.Mistakef("The mark is missing.")
		}
		var marks place.Marks
		if err := marks.UnmarshalText([]byte(strings.Join(call.Args[1:], " "))); err != nil {
			return err
		}
		was := loc.Marks
		if loc.Marks &^= marks; on {
			loc.Marks |= marks
		}
		if loc.Marks == was {
			call.Reply("Nothing changed: location " + loc.Line() + ".")
			return nil
		}
		l.change(ctx, place.Saved{Location: loc})
		call.Reply("Changed location " + loc.Line() + ".")
		return nil
	}
}

func (l *locations) list(_ feature.Context, call feature.Call) error {
	var lines []string
	for _, loc := range l.book.All() {
		lines = append(lines, loc.Line())
	}
	if len(lines) == 0 {
		call.Reply("There are no locations yet. Try !location add entrance here")
		return nil
	}
	return command.ReplyPage(call, "Locations", lines, pageSize, call.Args)
}

func (l *locations) show(ctx feature.Context, call feature.Call) error {
	loc, err := l.only(call)
	if err != nil {
		return err
	}
	var inside []string
	for _, m := range ctx.Room().Members {
		if m.Placed && loc.Region.Contains(m.Tile) {
			inside = append(inside, m.Number.String())
		}
	}
	if inside == nil {
		inside = []string{"nobody"}
	}
	call.Reply(fmt.Sprintf("Location %s. Tiles: %d. Inside: %s.%s", loc.Line(), loc.Region.Len(), strings.Join(inside, ", "), l.warning(ctx, loc)))
	return nil
}
