package scenery

import (
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An area is some tiles, or a location by its key or its name. The location may be
// disabled, so that its tiles can always be put back.
type area struct{ grid.Region }

func (a *area) Read(ctx feature.Context, by feature.Caller, value string) (err error) {
	var l world.Location
	switch label, rest := typing.Option(value); {
	case label == "key":
		l, err = feature.Get[world.Location](ctx.Definitions(), rest)
	case label == "name":
		l, err = world.Named(ctx.Definitions(), rest)
	case typing.IsKey(value) && label != "here":
		l, err = feature.Get[world.Location](ctx.Definitions(), value)
	default:
		l.Region, err = feature.FindTiles(ctx, by, value)
	}
	a.Region = l.Region
	return err
}

type floorID uint16

func (f *floorID) Read(ctx feature.Context, _ feature.Caller, value string) error {
	id, err := world.Floor(ctx.Definitions().Facts(), value)
	*f = floorID(id)
	return err
}

type objectID uint16

func (o *objectID) Read(ctx feature.Context, _ feature.Caller, value string) error {
	id, err := world.ObjectOrNone(ctx.Definitions().Facts(), value)
	*o = objectID(id)
	return err
}

type resetArgs struct {
	Tiles area `arg:"tiles" noun:"place" help:"Tiles such as xy:5,7 or rect:2,2,6,4, or a location's key." form:"place"`
}

type setArgs struct {
	Tiles  area     `arg:"tiles" noun:"place" help:"Tiles such as xy:5,7 or rect:2,2,6,4, or a location's key." form:"place"`
	Floor  floorID  `arg:"floor,option" also:"wall" usage:"<style>" help:"A floor, a wall or water: its style, Type/Style or id." form:"floor"`
	Object objectID `arg:"object,option" usage:"<style>|none" help:"An object: its style, Type/Style or id." form:"object"`
}

func (a setArgs) Check(in feature.Definitions) error {
	if a.Floor == 0 && a.Object == 0 {
		return feature.Mistakef("Say what to put there, with floor: or object: or both.")
	}
	if rest, doors := withoutDoors(in, a.Tiles.Region); rest.Len() == 0 && doors != nil {
		return feature.Refuse("door_tile", "That is the tile of door %s, and I never change a keypad door's tile. Use !door open or !door close.", doors[0])
	}
	return nil
}

// withoutDoors returns the tiles that have no keypad door, and the keys of the doors on the others.
// A game's door is on the map only while it is enabled.
func withoutDoors(in feature.Definitions, tiles grid.Region) (rest grid.Region, doors []string) {
	for d := range feature.All[world.Door](in) {
		if _, part := world.GameOf(in, d.Key); tiles.Contains(d.At()) && (!part || !d.Disabled) {
			tiles.Remove(d.At())
			doors = append(doors, d.Key)
		}
	}
	return tiles, doors
}
