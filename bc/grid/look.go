package grid

import (
	"fmt"
	"strings"
)

// A look is how one tile is drawn. Its text alone tells the tiles apart that
// matter to a walker; colour only helps.
type look struct {
	text   string // two columns wide, for a tile
	name   string // for the legend; empty for what needs no explaining
	fg, bg uint8  // of the 256 ANSI colours; 0 leaves the colour as it is
}

var (
	lookFloor    = look{"· ", "", 241, 236}
	lookOutdoors = look{"· ", "", 65, 22}
	lookWall     = look{"██", "", 245, 245}
	lookWater    = look{"~~", "water", 117, 25}
	lookLava     = look{"!!", "lava", 220, 124}
	lookUnknown  = look{"??", "unknown", 231, 90}

	lookThing    = look{"▫ ", "decoration", 180, 0}
	lookObstacle = look{"▒▒", "obstacle", 108, 0}
	lookSpawn    = look{"|>", "spawn", 120, 0}
	lookPad      = look{"()", "teleporter", 213, 0}
	lookDoor     = look{"[]", "door", 223, 94}
	lookAdmin    = look{"[A", "admin door", 231, 88}

	lookAxis      = look{"", "", 244, 0}
	lookRoute     = look{"● ", "route", 226, 0}
	lookMark      = look{"", "", 16, 117}
	lookHighlight = look{"", "", 16, 226}

	keyColors = map[Keys]uint8{Bronze: 173, Silver: 252, Gold: 220}
	arrows    = map[Headings]string{North: "^", East: ">", South: "v", West: "<"}
)

func lookOf(c Cell, f *Facts) look {
	tile, object := f.tiles.get(c.Tile), f.objects.get(c.Object)
	if tile == nil || object == nil {
		return lookUnknown
	}
	ground := tileLook(tile)
	if object.Entry == EntryInherit && tile.Entry != EntryInherit {
		return ground // a picture on a wall is still a wall
	}
	if l, visible := objectLook(object); visible {
		return l.on(ground)
	}
	return ground
}

func tileLook(k *Kind) look {
	switch {
	case k.Entry == EntryTitle:
		return lookLava
	case k.Entry == EntryNever:
		return lookWall
	case k.Type == "Water":
		return lookWater
	case k.Type == "FloorExterior":
		return lookOutdoors
	}
	return lookFloor
}

func objectLook(k *Kind) (_ look, visible bool) {
	switch {
	case k.Push != 0:
		return look{strings.Repeat(arrow(k.Push), 2), "conveyor", 214, 0}, true
	case k.Teleporter:
		return lookPad, true
	case k.Spawn:
		return lookSpawn, true
	case k.Grants != 0:
		name := k.Grants.String()
		return look{name[:1] + "¬", name + " key", keyColors[k.Grants], 0}, true
	case k.Entry == EntryNever, k.Entry == EntryTitle:
		return lookObstacle, true
	case k.Entry == EntryAdmin:
		return lookAdmin, true
	case k.Entry == EntryKey:
		name := k.Key.String()
		return look{"[" + strings.ToUpper(name[:1]), name + " door", 16, keyColors[k.Key]}, true
	case k.Entry == EntryDirection:
		return look{"[" + arrow(k.Moving), "one-way door", lookDoor.fg, lookDoor.bg}, true
	case k.Entry == EntryAlways && k.Type == "WallPath":
		return lookDoor, true
	}
	return lookThing, k.ID != NoObject && k.Type != "EmptySpace"
}

// arrow returns the symbol for one heading, or "+" for several.
func arrow(h Headings) string {
	if a, ok := arrows[h]; ok {
		return a
	}
	return "+"
}

func (l look) with(text string) look {
	l.text = text
	return l
}

// on gives l the background of ground, unless it has its own.
func (l look) on(ground look) look {
	if l.bg == 0 {
		l.bg = ground.bg
	}
	return l
}

func (l look) paint(color bool) string {
	if !color {
		return l.text
	}
	var b strings.Builder
	if l.fg != 0 {
		fmt.Fprintf(&b, "\x1b[38;5;%dm", l.fg)
	}
	if l.bg != 0 {
		fmt.Fprintf(&b, "\x1b[48;5;%dm", l.bg)
	}
	return b.String() + l.text + "\x1b[0m"
}
