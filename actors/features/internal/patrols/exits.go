package patrols

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/command"
	"github.com/veratown-bot/veratown/internal/world/patrol"
)

// askTime bounds the wait for another room's answer.
const askTime = 5 * time.Second

func (p *patrols) addExit(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 || strings.ContainsAny(call.Args[0], ":,/") {
		return errNoKey
	}
	e, err := p.readExit(ctx, call)
	if err == nil {
		err = cmp.Or(p.footing(p.Key, e.Tile), p.footing(e.To, e.Entry))
	}
	if err == nil {
		err = p.saveExit(ctx, e)
	}
	if err != nil {
		return err
	}
	text := "Added exit " + e.Line() + "."
	if p.leadsBack(e) {
		call.Reply(text)
		return nil
	}
	back := patrol.Exit{Key: e.Key, Tile: e.Entry, To: p.Key, Entry: e.Tile}
	p.tell(ctx, e.To, wayBack{back, call.From}, host.Shell(ctx).Expect(askTime, func(answer any) {
		if _, added := answer.(host.Answer); added {
			call.Reply(text + " You are an admin there too, so that room now has the exit back.")
			return
		}
		if err, ok := answer.(*feature.Refusal); ok {
			text += " In " + e.To + ": " + err.Text
		}
		call.Reply(fmt.Sprintf("%s Patrols can use it once an admin of %s says there: !exit add %s %s to %s %s", text, e.To, back.Key, back.Tile, back.To, back.Entry))
	}))
	return nil
}

// readExit takes a tile, a room and a tile there, however they are labelled.
func (p *patrols) readExit(ctx feature.Context, call feature.Call) (patrol.Exit, error) {
	e := patrol.Exit{Key: call.Args[0]}
	for _, t := range terms(call.Args[1:]) {
		if label, rest := typing.Option(t.value); label == "to" || label == "from" || label == "at" || label == "tile" {
			t.value = rest
		}
		room, err := p.roomKey(t.value)
		if err == nil && e.To == "" {
			e.To = room
			continue
		} else if t.name == "room" || e.To == "" && !strings.ContainsAny(t.value, ",/:") && !strings.EqualFold(t.value, "here") {
			return e, cmp.Or(err, command.NoMore([]string{t.value}))
		}
		if e.Tile.Len() == 0 {
			room = ""
		} else {
			room = e.To
		}
		w, err := p.place(ctx, call, room, t.value)
		switch {
		case err != nil:
			return e, err
		case w.Location != "" || e.Entry.Len() > 0:
			return e, command.NoMore([]string{t.value})
		case e.Tile.Len() == 0 && w.Room == "":
			e.Tile = w.Tile
		default:
			e.To, e.Entry = cmp.Or(w.Room, e.To), w.Tile
		}
	}
	if e.To == p.Key {
		return e, feature.Mistakef("An exit leads to another room, and %s is this one.", p.Key)
	}
	return e, e.Validate()
}

// footing refuses a tile that is known to be blocked.
func (p *patrols) footing(key string, tile grid.Region) error {
	room := p.Directory.Room(key).Now()
	if room == nil || !room.Map.Complete() {
		return nil
	}
	t := grid.Terrain{Map: room.Map, Facts: p.Facts, Walker: grid.Walker{Admin: true, Keys: grid.Bronze | grid.Silver | grid.Gold}}
	if _, found := t.Nearest(grid.Point{}, tile); !found {
		return feature.Refuse("blocked", "Nobody can stand on %s in room %s.", tile, key)
	}
	return nil
}

func (p *patrols) saveExit(ctx feature.Context, e patrol.Exit) error {
	if old, err := p.state.ExitByKey(e.Key); err == nil {
		return feature.Refuse("exists", "Exit %s exists already. !exit remove deletes it.", old.Key)
	} else if len(p.state.Exits) >= patrol.MaxExits {
		return feature.Refuse("too_many", "A room can have %d exits. Remove one first.", patrol.MaxExits)
	}
	ctx.Record(patrol.ExitSaved{Exit: e})
	return nil
}

// addWayBack goes by this room's own admin list, whatever the member is elsewhere.
func (p *patrols) addWayBack(ctx feature.Context, w wayBack) error {
	if !ctx.Room().IsAdmin(w.member) {
		return feature.Refuse("unauthorized", "I don't know you as an admin.")
	}
	defer p.tend(ctx)
	return p.saveExit(ctx, w.exit)
}

func (p *patrols) leadsBack(e patrol.Exit) bool {
	site := p.allSites()[e.To]
	return site != nil && slices.ContainsFunc(site.Exits, func(back patrol.Exit) bool { return back.To == p.Key })
}

func (p *patrols) removeExit(ctx feature.Context, call feature.Call) error {
	if len(call.Args) == 0 {
		return errNoKey
	}
	e, err := p.state.ExitByKey(call.Args[0])
	if err = cmp.Or(err, command.NoMore(call.Args[1:])); err == nil {
		ctx.Record(patrol.ExitRemoved{Key: e.Key})
		call.Reply("Removed exit " + e.Line() + ".")
	}
	return err
}

func (p *patrols) listExits(_ feature.Context, call feature.Call) error {
	var lines []string
	for _, e := range p.state.AllExits() {
		line := e.Line()
		if !p.leadsBack(e) {
			line += "; unused, as that room has no exit back"
		}
		lines = append(lines, line)
	}
	return command.ReplyList(call, "Exits", lines, pageSize, call.Args, "This room has no exits. !exit add joins it to another.")
}
