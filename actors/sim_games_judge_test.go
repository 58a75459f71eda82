package actors_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// fairBooks are what the judge notes of the game in testdata/fair.js.
type fairBooks struct {
	key *events.Key
	// fold opens the game's data as "veratown game state" does, and data is what it last gave.
	fold sealedGames
	data gjson.Result
	// changed is set if the data or the credits have changed in this commit.
	changed bool
	// taken is what the wallet has charged for it, less what it has paid.
	taken int64
	// calls counts those of each handler, and timers those that are set, by name.
	calls, timers map[string]int
	// ungiven counts by name the commands that it has asked for and not given.
	ungiven map[string]int
	// watched has the numbers of the commands whose on.done is yet to come.
	watched map[int64]bool
	// private has the correlations of its private commands, and callers matches whoever may give one.
	private map[string]bool
	callers *regexp.Regexp
	foreign bool
	// changing has the looks that the bot has decided to give each tile.
	changing map[grid.Point][]grid.Cell
	// edited has the tiles to which someone else has given a look of the game's, as by saving
	// an old map. That is an admin's edit, and stays.
	edited grid.Region
	// seen has the last look of each tile of the town.
	seen map[grid.Point]grid.Cell
}

type sealedGames interface {
	feature.State
	OpenGame(key *events.Key, game string) (json.RawMessage, error)
}

func newFairBooks() fairBooks {
	all := actors.Features()
	games := all[slices.IndexFunc(all, func(f feature.Feature) bool { return f.Name == "games" })]
	return fairBooks{
		fold: games.State.(sealedGames), calls: map[string]int{}, timers: map[string]int{}, ungiven: map[string]int{},
		watched: map[int64]bool{}, private: map[string]bool{}, seen: map[grid.Point]grid.Cell{}, changing: map[grid.Point][]grid.Cell{},
	}
}

// see notes a tile's look, and whether someone else has just given it one of the game's.
func (b *fairBooks) see(at grid.Point, c grid.Cell) {
	if c != b.seen[at] && isFairs(c) && !slices.Contains(b.changing[at], c) {
		b.edited.Add(at)
	}
	b.seen[at] = c
}

// checkGame follows one event.
func (j *judge) checkGame(e events.Event, d events.Data) {
	b := &j.fair
	switch d := d.(type) {
	case coreevent.ForeignRoomFound:
		b.foreign = b.foreign || e.Stream == coreevent.ConnectionStream("plaza")
	case coreevent.RoomEntered:
		b.foreign = b.foreign && e.Stream != events.RoomStream("plaza")
	case coreevent.CommandReceived:
		j.checkGamesCommand(e, d.Command)
	case coreevent.CellsChanged:
		for _, c := range d.Cells {
			if e.Stream == events.RoomStream("plaza") {
				b.see(c.At, grid.Cell{Tile: c.Tile, Object: c.Object})
			}
		}
	case coreevent.MapSet:
		if m, err := grid.ParseMapData(d.Map); err == nil && e.Stream == events.RoomStream("plaza") {
			for i := range 8 * 8 {
				at := grid.Point{X: i % 8, Y: i / 8}
				b.see(at, m.Cell(at))
			}
		}
	case events.CreditsMoved:
		for _, entry := range d.Entries {
			if d.Memo == "game fair" && entry.Member != 0 {
				b.taken, b.changed = b.taken-entry.Amount, true
			}
		}
	}
	if strings.HasPrefix(e.Type, "game.") && gjson.GetBytes(e.Data, "game").Type == gjson.String {
		b.fold.Evolve(d)
		b.changed = true
	}
	switch e.Type {
	case "game.called", "game.failed":
		j.checkCall(e)
	case "game.cleared":
		b.taken = 0
		b.stop()
	case "tile.changing":
		for _, r := range gjson.GetBytes(e.Data, "repaints").Array() {
			id := func(i string) uint16 { return uint16(cmp.Or(r.Get("to."+i).Uint(), r.Get("from."+i).Uint())) }
			eachTile(r.Get("tiles"), func(at grid.Point) {
				b.changing[at] = append(b.changing[at], grid.Cell{Tile: id("0"), Object: id("1")})
			})
		}
	case "tile.settled":
		eachTile(gjson.GetBytes(e.Data, "dropped"), func(at grid.Point) {
			if slices.Equal(b.changing[at], []grid.Cell{b.seen[at]}) {
				b.edited.Add(at) // the bot's one update was never sent, so someone else gave it that look
			}
		})
		eachTile(gjson.GetBytes(e.Data, "[done,dropped]"), func(at grid.Point) { delete(b.changing, at) })
	}
	if b.private[e.Correlation] && b.callers.Match(counter.ReplaceAll(sealedBox.ReplaceAll(fmt.Appendln(nil, e.Stream, e.By, string(e.Data)), nil), nil)) {
		j.broken("sealed", "a private command has led to %s in %s by %s: %.300s", e.Type, e.Stream, e.By, e.Data)
	}
}

// eachTile calls f with the tiles of one region, or of a list of them.
func eachTile(regions gjson.Result, f func(grid.Point)) {
	for _, text := range regions.Array() {
		region, _ := grid.ParseRegion(text.Str) // the town wrote it
		for at := range region.All() {
			f(at)
		}
	}
}

// sealedMessageWaits reports whether a message whose target the log hides is yet to be written. It goes out even if they have left.
func (j *judge) sealedMessageWaits() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(j.actions)), func(a *judgedAction) bool {
		return !a.dispatched && a.Target == 0 && (a.event.By == events.BySealed || a.event.By == "game:fair")
	})
}

// A counter may happen to equal a member's number.
var counter = regexp.MustCompile(`"(id|order|done|revision|epoch|seq)":\d+`)

func (j *judge) checkGamesCommand(e events.Event, command string) {
	b := &j.fair
	if command == "fair vow" {
		b.private[e.Correlation] = true
	}
	// An admin's reset and the game's start put its tiles back in its name.
	if e.By != "game:fair" && e.By != "rule:fair.bell" || command == "tile reset" || command == "world save" {
		return
	}
	if b.foreign {
		j.broken("foreign", "%s gives %s in a foreign room", e.By, command)
	}
	if e.By == "game:fair" && command != "tile set" { // which is given again after a crash
		if b.ungiven[command] == 0 {
			j.broken("once", "the game gives %s more often than it has asked to", command)
		}
		b.ungiven[command]--
	}
}

func (j *judge) checkCall(e events.Event) {
	b, get := &j.fair, gjson.ParseBytes(e.Data).Get
	call := get("call").Str
	b.calls[call]++
	if b.foreign && call != "load" {
		j.broken("foreign", "%s runs in a foreign room", call)
	}
	if name, isTimer := strings.CutPrefix(call, "timers."); isTimer {
		if b.timers[name] == 0 {
			j.broken("once", "the timer %s goes off more often than it was set", name)
		}
		b.timers[name]--
	}
	if done := get("done").Int(); call == "on.done" && !b.watched[done] {
		j.broken("once", "command %d has had its on.done, or is owed none", done)
	}
	delete(b.watched, get("done").Int())
	if call == "on.stop" {
		b.stop()
	}
	for name := range get("timers").Map() { // no call sets two of one name
		b.timers[name]++
	}
	for _, o := range get("orders").Array() {
		b.ungiven[o.Get("command").Str]++
		if o.Get("watched").Bool() {
			b.watched[o.Get("id").Int()] = true
		}
	}
}

func (b *fairBooks) stop() {
	clear(b.timers)
	clear(b.watched)
}

// checkGamesData follows a commit. No crash can part that, so the game's books and the wallet's must agree.
func (j *judge) checkGamesData() {
	b := &j.fair
	if !b.changed {
		return
	}
	text, err := b.fold.OpenGame(b.key, "fair")
	b.data, b.changed = gjson.ParseBytes(text), false
	if err != nil || b.data.Get("state.till").Int() != b.taken || b.data.Get("pot").Int() != b.taken {
		j.broken("till", "the wallet has taken %d for the game, whose data are %s (%v)", b.taken, text, err)
	}
	rung := map[int64]bool{}
	for _, serial := range b.data.Get("state.rung").Array() {
		if rung[serial.Int()] {
			j.broken("once", "timer %s has gone off twice", serial)
		}
		rung[serial.Int()] = true
	}
}

// open describes each timer that is set, and each command whose on.done is yet to come.
func (b *fairBooks) open() (all []string) {
	for _, id := range slices.Sorted(maps.Keys(b.data.Get("timers").Map())) {
		all = append(all, "the game's timer "+id)
	}
	for _, id := range slices.Sorted(maps.Keys(b.watched)) {
		all = append(all, fmt.Sprint("no on.done for command ", id))
	}
	return all
}

func (b *fairBooks) stillOpen(before []string) []string {
	return slices.DeleteFunc(b.open(), func(what string) bool { return !slices.Contains(before, what) })
}
