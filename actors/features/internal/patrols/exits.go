package patrols

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
)

// An Exit leads from a tile of its room to a tile of another. It can be used only
// while that room has an exit back: so the admins of both have agreed.
type Exit struct {
	Key  string      `json:"key"`
	Tile grid.Region `json:"tile" form:"tile" help:"Where the helper leaves this room."`
	// To is a room's key, and Entry a tile there.
	To    string      `json:"to" title:"Leads to" form:"room" help:"The other room."`
	Entry grid.Region `json:"entry" title:"Arrives at" form:"tile" help:"Its tile in that room."`
}

func (Exit) Kind() string { return "exit" }

var errExitTiles = feature.Mistakef("An exit needs one tile here and one entry tile there, such as xy:10,10.")

// Validate returns a mistake unless e makes sense by itself.
func (e Exit) Validate() error {
	switch {
	case e.To == "":
		return feature.At("to", feature.Mistakef("The room that it leads to is missing."))
	case e.Tile.Len() != 1:
		return feature.At("tile", errExitTiles)
	case e.Entry.Len() != 1:
		return feature.At("entry", errExitTiles)
	}
	return feature.At("to", checkName(e.To))
}

func (e Exit) String() string { return e.Text().String() }

// Text describes e in one line.
func (e Exit) Text() feature.Text {
	return feature.Textf("%s from %s to %s in %s", e.Key, first(e.Tile), e.EntryTile(), e.To)
}

// EntryTile returns the tile on which the helper appears.
func (e Exit) EntryTile() grid.Point { return first(e.Entry) }

func first(r grid.Region) grid.Point {
	for p := range r.All() {
		return p
	}
	return grid.Point{}
}

func exitKind() feature.Kind {
	return feature.Kind{
		Of: Exit{}, Section: "exits", Limit: maxExits, Example: "gate 13,11 to garden 7,1", Describe: describeExit,
		Title: "Exits", About: "Where a patrolling helper crosses to another of the town's rooms.",
	}
}

func describeExit(ctx feature.Context, verb string, d feature.Definition) feature.Text {
	text, s := feature.Textf("%s", d), newSurvey(ctx, 0)
	if (verb == "list" || verb == "show") && !s.hasExit(d.(Exit).To, s.Home) {
		text = text.Add("; unused, as that room has no exit back")
	}
	if verb != "list" {
		text = text.Add(".")
	}
	return text
}

// addExit adds the exit back too, if the caller is a member on the other room's own list of admins.
func addExit(ctx feature.Context, by feature.Caller, args struct {
	Key     string  `arg:"key"`
	Passage passage `arg:"way,rest" usage:"<x>,<y> to <room> <x>,<y>" help:"Its tile here, the other room, and the tile there."`
}, done func(saved, error)) error {
	if _, err := feature.Get[Exit](ctx.Definitions(), args.Key); err == nil {
		return feature.Refuse("exists", "Exit %s exists already. !exit edit changes it.", args.Key)
	}
	e, s := Exit(args.Passage), newSurvey(ctx, 0)
	e.Key = args.Key
	stored, err := saveExit(ctx, e, nil)
	if err != nil {
		return err
	}
	back := fmt.Sprintf("%s to %s %s", e.Entry, s.Home, e.Tile)
	ask := feature.Textf(" Patrols can use it once an admin of %s says there: !exit add %s %s", e.To, e.Key, back)
	switch {
	case s.hasExit(e.To, s.Home):
		done(saved{Stored: stored}, nil)
	case by.Member == 0 || !s.Sites[e.To].Room.IsAdmin(by.Member):
		done(saved{stored, ask}, nil)
	default:
		ctx.RunIn(e.To, "exit add", map[string]any{"key": e.Key, "way": back}, func(_ json.RawMessage, err error) {
			hint := feature.Textf(" You are an admin there too, so that room now has the exit back.")
			if err != nil {
				hint = feature.Textf(" In %s: %v%s", e.To, err, ask)
			}
			done(saved{stored, hint}, nil)
		})
	}
	return nil
}

func editExit(ctx feature.Context, _ feature.Caller, args struct {
	Exit     Exit    `arg:"key"`
	Revision *int    `arg:"revision,option" usage:"-" help:"The revision that you saw. If there is a newer one, nothing changes."`
	Passage  passage `arg:"way,rest" usage:"[<x>,<y>] [to <room>] [entry:<x>,<y>]" help:"Its tile here, the other room, and the tile there."`
}) (feature.Stored, error) {
	e, given := args.Exit, args.Passage
	e.Tile, e.To, e.Entry = cmp.Or(given.Tile, e.Tile), cmp.Or(given.To, e.To), cmp.Or(given.Entry, e.Entry)
	return saveExit(ctx, e, args.Revision)
}

// saveExit refuses one with a tile that is known to be blocked.
func saveExit(ctx feature.Context, e Exit, seen *int) (feature.Stored, error) {
	s := newSurvey(ctx, 0)
	if e.To == s.Home {
		return feature.Stored{}, feature.Mistakef("An exit leads to another room, and %s is this one.", s.Home)
	} else if err := e.Validate(); err != nil {
		return feature.Stored{}, err
	}
	for _, at := range []spot{{s.Home, first(e.Tile)}, {e.To, e.EntryTile()}} {
		if s.Seen(at.Room) && s.Sites[at.Room].Room.Map.Complete() && !s.standable(at) {
			return feature.Stored{}, feature.Refuse("blocked", "Nobody can stand on %s in room %s.", grid.RegionOf(at.Tile), at.Room)
		}
	}
	return exitKind().Save(ctx, e, seen)
}
