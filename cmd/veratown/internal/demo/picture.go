package demo

import (
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// A picture is a room at one moment: where the bot has seen its members, and
// the routes that the log holds for them.
type picture struct {
	name    string
	m       *grid.Map
	members []member
	// footer gets a screen's whole last row, because a link that wraps can't be clicked.
	footer string
}

type member struct {
	number bc.MemberNumber
	name   string
	remark string
	placed bool
	at     grid.Point
	ahead  []grid.Point
}

func (s *stage) picture() picture {
	key, name := s.key, s.name
	if s.inGarden.Load() {
		key, name = gardenKey, gardenName
	}
	room := s.town.Room(key)
	if room == nil {
		return picture{name: name}
	}
	p := picture{name: name, m: room.Map, footer: s.console}
	for _, in := range room.Members {
		m := member{number: in.Number, name: in.Character.Name, placed: in.Placed, at: in.Tile, ahead: s.ledger.routeOf(key, in.Number).ahead}
		switch {
		case len(m.ahead) > 0:
			m.remark = fmt.Sprintf("%d to go", len(m.ahead))
		case in.Number == room.Self:
			m.remark = "the bot"
		case in.Number == s.guard:
			m.remark = "helper"
		case in.Number == s.number(mayor):
			m.remark = "admin"
		}
		p.members = append(p.members, m)
	}
	return p
}

// draw returns the lines of the map, and of its legend.
func (p picture) draw(color bool) (drawing, legend []string) {
	if p.m == nil {
		return nil, nil
	}
	opts := grid.DrawOptions{Color: color}
	for _, m := range p.members {
		opts.Route = append(opts.Route, m.ahead...)
		if m.placed {
			opts.Marks = append(opts.Marks, grid.Mark{At: m.at, Label: fmt.Sprintf("@%d", m.number), Highlight: len(m.ahead) > 0})
		}
	}
	render := func() []string {
		var b strings.Builder
		_ = grid.Draw(&b, p.m, nil, opts) // a Builder never fails
		return strings.Split(strings.TrimSuffix(b.String(), "\n"), "\n")
	}
	drawing = render()
	opts.Legend, opts.Route = true, nil // or the legend would change with each walk
	return drawing, render()[len(drawing):]
}

// roster returns a line for each member, with the number that commands take.
func (p picture) roster(color bool) (lines []string) {
	for _, m := range p.members {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("@%d %-8s %s", m.number, inert(m.name), dim.paint(m.remark, color)), " "))
	}
	return lines
}
