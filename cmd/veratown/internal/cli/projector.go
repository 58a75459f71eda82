package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/query/folds"
)

// recentEvents is more than a terminal has room for.
const recentEvents = 200

// A projector shows moments, for replay.
type projector struct {
	out         io.Writer
	view        filter // its zone, Room and names
	catalog     *events.Catalog
	json, color bool
	live        bool    // each picture replaces the last, on a terminal
	speed       float64 // 0 for no waiting

	recent []events.Event
	drawn  time.Time
}

// show prints a whole moment.
func (p *projector) show(m *folds.Moment) error {
	switch {
	case p.json:
		return p.printJSON(m, nil)
	case p.live:
		fmt.Fprint(p.out, "\x1b[2J")
		return p.redraw(m)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "The town %s\n", describeMoment(m, p.view))
	for _, key := range p.rooms(m) {
		b.WriteString("\n")
		p.drawRoom(&b, key, m.Rooms[key])
	}
	if rows := balanceRows(m.Ledger); len(rows) == 0 {
		b.WriteString("\nNobody had credits.\n")
	} else {
		b.WriteString("\nBalances:\n")
		_ = printBalances(&b, rows, p.view.names, false) // a Builder never fails
	}
	_, err := io.WriteString(p.out, b.String())
	return err
}

// step shows the events that have led to m. A live picture that will not last
// may be left out.
func (p *projector) step(m *folds.Moment, happened []events.Event, lasts bool) error {
	switch {
	case p.live:
		p.recent = append(p.recent, happened...)
		p.recent = p.recent[max(0, len(p.recent)-recentEvents):]
		if lasts || time.Since(p.drawn) >= frameTime {
			return p.redraw(m)
		}
	case p.json && len(happened) > 0:
		return p.printJSON(m, happened)
	default:
		for _, e := range happened {
			if _, err := fmt.Fprintf(p.out, "%d  %s  %s\n", e.Position, p.view.clock(e.Time), p.describe(e)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *projector) describe(e events.Event) string {
	text := p.view.names.Expand(search.Describe(p.catalog, e))
	if e.By != events.BySystem {
		text += " (" + p.view.names.requester(e.By) + ")"
	}
	return inertText(text)
}

func (p *projector) rooms(m *folds.Moment) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Rooms)), func(key string) bool { return p.view.Room != "" && key != p.view.Room })
}

// drawRoom writes the map, with a two-letter mark for each member, and then who they are.
func (p *projector) drawRoom(b *strings.Builder, key string, room *folds.Room) {
	fmt.Fprintf(b, "Room %s: \"%s\"\n", inertText(key), inertText(room.Name))
	if room.Epoch == 0 {
		b.WriteString("The bot was not in the room, so who was is unknown; the rest is as last seen.\n")
	}
	opts := grid.DrawOptions{Color: p.color, Legend: !p.live}
	var lines []string
	names := p.view.names
	members := slices.Sorted(maps.Keys(room.Members))
	for i, n := range members {
		label, where := "  ", "at an unknown tile"
		if at := room.Members[n]; at != nil {
			label, where = "@"+string(rune('a'+i%26)), "at "+at.String()
			moving := slices.ContainsFunc(room.Routes, func(r folds.Route) bool { return r.Member == n })
			opts.Marks = append(opts.Marks, grid.Mark{At: *at, Label: label, Highlight: moving})
		}
		if n == room.Self {
			where += ", the bot"
		} else if slices.Contains(room.Admins, n) {
			where += ", admin"
		}
		lines = append(lines, fmt.Sprintf("  %s %s %s", label, names.Label(n), where))
	}
	for _, r := range room.Routes {
		opts.Route = append(opts.Route, r.Tiles...)
	}
	if m, err := grid.ParseMapData(room.Map); err != nil || m == nil {
		b.WriteString("No map.\n")
	} else {
		_ = grid.Draw(b, m, nil, opts) // a Builder never fails
	}

	admins := "none"
	if len(room.Admins) > 0 {
		admins = names.labels(room.Admins)
	}
	fmt.Fprintf(b, "Admins: %s\n", admins)
	for _, r := range room.Routes {
		fmt.Fprintln(b, inertText(fmt.Sprintf("Route: %s, %s from %s to %s, steps left: %d, ordered by %s",
			names.Label(r.Member), r.Mode, r.From, r.Goal, len(r.Tiles), names.requester(r.By))))
		if !p.live {
			fmt.Fprintf(b, "  veratown explain %s\n", inertText(r.ID))
		}
	}
	if len(lines) > 0 {
		fmt.Fprintf(b, "Members:\n%s\n", strings.Join(lines, "\n"))
	}
}

// redraw fills the terminal with one room, the one that was last busy, and the
// latest events to its right.
func (p *projector) redraw(m *folds.Moment) error {
	width, height := 120, 50
	if f, ok := fileOf(p.out); ok {
		if w, h, err := term.GetSize(int(f.Fd())); err == nil && w > 0 && h > 2 {
			width, height = w, h
		}
	}
	var picture strings.Builder
	if keys := p.rooms(m); len(keys) > 0 {
		key := keys[0]
		for _, e := range p.recent {
			if room := coreevent.StreamRoom(e.Stream); m.Rooms[room] != nil {
				key = room
			}
		}
		p.drawRoom(&picture, key, m.Rooms[key])
	}
	left := strings.Split(picture.String(), "\n")
	column := 0
	for _, line := range left {
		column = max(column, visibleWidth(line))
	}
	column = min(column, width*2/3) + 2
	recent := p.recent[max(0, len(p.recent)-(height-2)):]

	// Wrapping is off while a frame is drawn, so the terminal cuts long lines.
	var b strings.Builder
	fmt.Fprintf(&b, "\x1b[?7l\x1b[H\x1b[KThe town %s, at %g times its speed\n", describeMoment(m, p.view), p.speed)
	for row := range min(height-2, max(len(left), len(recent))) {
		b.WriteString("\x1b[K")
		if row < len(left) {
			b.WriteString(left[row])
		}
		if row < len(recent) {
			e := recent[row]
			fmt.Fprintf(&b, "\x1b[%dG\x1b[K %s %s", column, e.Time.In(p.view.zone).Format(time.TimeOnly), p.describe(e))
		}
		b.WriteString("\n")
	}
	p.drawn = time.Now()
	_, err := io.WriteString(p.out, b.String()+"\x1b[J\x1b[?7h")
	return err
}

var colorCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func visibleWidth(line string) int {
	return utf8.RuneCountInString(colorCode.ReplaceAllString(line, ""))
}

type momentJSON struct {
	Position uint64         `json:"position"`
	Time     time.Time      `json:"time,omitzero"`
	Rooms    []roomJSON     `json:"rooms"`
	Balances []balanceRow   `json:"balances"`
	Events   []events.Event `json:"events,omitempty"`
}

type roomJSON struct {
	Room string `json:"room"`
	Name string `json:"name"`
	// Bot is absent while the bot was not in the room.
	Bot      bc.MemberNumber   `json:"bot,omitempty"`
	Admins   []bc.MemberNumber `json:"admins"`
	Members  []memberJSON      `json:"members"`
	Routes   []folds.Route     `json:"routes"`
	Settings json.RawMessage   `json:"settings,omitempty"`
	Map      json.RawMessage   `json:"map,omitempty"`
}

type memberJSON struct {
	Member bc.MemberNumber `json:"member"`
	At     *grid.Point     `json:"at,omitempty"`
}

func (p *projector) printJSON(m *folds.Moment, happened []events.Event) error {
	moment := momentJSON{m.Head.Position, m.Time, []roomJSON{}, balanceRows(m.Ledger), happened}
	for _, key := range p.rooms(m) {
		r := m.Rooms[key]
		room := roomJSON{
			Room: key, Name: r.Name, Settings: r.Settings, Map: r.Map, Members: []memberJSON{},
			Admins: append([]bc.MemberNumber{}, r.Admins...), Routes: append([]folds.Route{}, r.Routes...),
		}
		if r.Epoch != 0 {
			room.Bot = r.Self
		}
		for _, n := range slices.Sorted(maps.Keys(r.Members)) {
			room.Members = append(room.Members, memberJSON{n, r.Members[n]})
		}
		moment.Rooms = append(moment.Rooms, room)
	}
	line, err := json.Marshal(moment)
	if err == nil {
		_, err = p.out.Write(append(inertJSON(line), '\n'))
	}
	return err
}
