package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/internal/peerlog"
)

const (
	revision = "imported"
	// commandTime is far more than a command takes that only writes to the log.
	commandTime = time.Minute
)

// A Report says what an import brings over, and what it skips and why.
type Report struct{ Imported, Skipped []string }

// note adds what to the one list or, with a reason, to the other.
func (r *Report) note(what string, reason error) {
	if reason != nil {
		r.Skipped = append(r.Skipped, what+": "+reason.Error())
	} else {
		r.Imported = append(r.Imported, what)
	}
}

func skipf(format string, args ...any) error { return feature.Refuse("skipped", format, args...) }

func isRefusal(err error) bool {
	refusal, ok := errors.AsType[*feature.Refusal](err)
	return ok && refusal.Reason != "log_down" && refusal.Reason != feature.Restarted
}

// turn makes imports take turns, since the log is their only memory.
var turn sync.Mutex

// Import adds data to a room of the town that writes log, and its chips to the wallet. It changes
// nothing that the room has, and brings nothing twice, so after an error the cure is to call it again.
func Import(ctx context.Context, town *actors.Town, log events.Reader, room string, data Data) (Report, error) {
	turn.Lock()
	defer turn.Unlock()
	past, err := pastOf(ctx, log)
	if err != nil {
		return Report{}, err
	}
	// No import gives up its turn while a write of its own is under way.
	return (&importer{town: town, room: room, past: past}).run(context.WithoutCancel(ctx), data)
}

// Plan returns what [Import] would, unless the wallet or the shelf of maps is full. It imports
// into a copy of the room, in memory. The log may be nil, and facts too.
func Plan(ctx context.Context, log events.Reader, facts *grid.Facts, room string, data Data) (Report, error) {
	past, err := pastOf(ctx, log)
	if err != nil {
		return Report{}, err
	}
	worlds, err := actors.ReadWorlds(ctx, log, actors.Config{Facts: facts})
	if err != nil {
		return Report{}, err
	}
	sections, err := worlds.Export(room, "locations", "groups", "doors")
	if err != nil {
		return Report{}, err
	}
	town, err := actors.Start(ctx, actors.Config{Log: memlog.New(), Facts: facts})
	if err != nil {
		return Report{}, err
	}
	defer func() { town.Stop(); <-town.Done() }()
	im := &importer{town: town, room: room, past: past}
	if _, err := im.do(ctx, "world apply", map[string]any{"world": sections}); err != nil {
		return Report{}, err
	}
	return im.run(ctx, data)
}

func pastOf(ctx context.Context, log events.Reader) (peerlog.Past, error) {
	if log == nil {
		return peerlog.Past{}, nil
	}
	states, err := actors.States(ctx, log)
	if past, ok := states[peerlog.Stream].(*peerlog.Past); ok {
		return *past, err
	}
	return peerlog.Past{}, err
}

type importer struct {
	Report
	town *actors.Town
	room string
	past peerlog.Past
}

func (im *importer) run(ctx context.Context, data Data) (Report, error) {
	for _, l := range data.Locations {
		if err := im.bring(ctx, "location "+l.Key, "", func() error { return im.location(ctx, l) }); err != nil {
			return im.Report, err
		}
	}
	for _, d := range data.Doors {
		if err := im.bring(ctx, "door "+d.Key, "", func() error { return im.door(ctx, d) }); err != nil {
			return im.Report, err
		}
	}
	if data.Map != nil {
		err := im.bring(ctx, "the map", ", as revision "+revision, func() error {
			_, err := im.do(ctx, "map import", map[string]any{"map": data.Map, "name": revision}) // a repeat stores nothing
			return err
		})
		if err != nil {
			return im.Report, err
		}
	}
	err := im.chips(ctx, data.Chips)
	return im.Report, err
}

// bring calls add, unless an earlier import has brought what. A refusal skips it.
func (im *importer) bring(ctx context.Context, what, how string, add func() error) error {
	err := skipf("imported before; what has become of it since is kept")
	if !im.past.Has(im.room, what) {
		err = add()
	}
	if isRefusal(err) {
		im.note(what, err)
		return nil
	} else if err != nil {
		return err
	}
	im.note(what+how, nil)
	return im.town.Record(ctx, events.ByCLI, peerlog.Imported{Room: im.room, What: what})
}

func (im *importer) do(ctx context.Context, command string, args map[string]any) (json.RawMessage, error) {
	result, err := im.town.Do(ctx, actors.Request{Room: im.room, Command: command, Args: args, Wait: commandTime})
	if err == nil && !result.Done {
		err = fmt.Errorf("%s did not end within %s", command, commandTime)
	}
	return result.Value, err
}

// apply adds sections to the room, or only says what that would change.
func (im *importer) apply(ctx context.Context, sections map[string][]feature.Definition, dryRun bool) ([]world.Change, error) {
	value, err := im.do(ctx, "world apply", map[string]any{"world": sections, "add": true, "dry_run": dryRun})
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok && refusal.Reason == "bad_world" {
		_, problems, _ := strings.Cut(refusal.Text, "\n")
		return nil, skipf("%s", strings.ReplaceAll(problems, "\n", " "))
	} else if err != nil {
		return nil, err
	}
	var diff world.Diff
	err = json.Unmarshal(value, &diff)
	return diff.Changes, err
}

// add saves sections, if all that they hold is new to the room. An import that was cut short
// may find its own work there.
func (im *importer) add(ctx context.Context, what string, sections map[string][]feature.Definition, before func() error) error {
	changes, err := im.apply(ctx, sections, true)
	if err != nil {
		return err
	}
	verbs := map[string]string{}
	for _, c := range changes {
		verbs[c.What] = c.Verb
	}
	if verbs[what] == "change" || verbs[what] == "" && !im.past.CutShort(im.room, what) {
		return skipf("the room has one with that key, which is kept")
	}
	for _, c := range changes {
		if c.Verb != "add" {
			return skipf("its whitelist would replace the room's %s", c.What)
		}
	}
	if err := before(); err != nil {
		return err
	}
	_, err = im.apply(ctx, sections, false)
	return err
}

func (im *importer) location(ctx context.Context, l world.Location) error {
	const maxName = 60
	l.Name = cut(feature.Plain(l.Name), maxName)
	return im.add(ctx, "location "+l.Key, map[string][]feature.Definition{"locations": {l}}, func() error { return nil })
}

// door keeps each code to those who could use it. A whitelist was a right to a code, so its
// group gets no access without one.
func (im *importer) door(ctx context.Context, p Door) error {
	sections := map[string][]feature.Definition{"doors": {world.Door{
		Key: p.Key, Tile: grid.RegionOf(p.Tile), Keypad: grid.RegionOf(p.Keypad), Locked: p.Locked, Open: p.Open,
		Time: feature.Duration(p.Time), Inside: p.Inside, AutoOpen: p.AutoOpen, Disabled: p.Disabled,
	}.WithDefaults()}}
	holders := map[string]world.Access{"admin": world.Admins}
	if len(p.Whitelist) > 0 {
		const suffix, maxKey = "-whitelist", 40
		g := world.Group{Key: cut(p.Key, maxKey-len(suffix)) + suffix, Members: p.Whitelist}
		sections["groups"], holders["whitelist"] = []feature.Definition{g}, world.OfGroup(g.Key)
	}
	what := "door " + p.Key
	err := im.add(ctx, what, sections, func() error {
		return im.town.Record(ctx, events.ByCLI, peerlog.Imported{Room: im.room, What: what, Begun: true})
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.Codes)) {
		if err := im.code(ctx, p, name, holders[name]); isRefusal(err) {
			im.note("the "+name+" code of "+what, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) code(ctx context.Context, p Door, name string, holder world.Access) error {
	args := map[string]any{"key": p.Key, "name": name, "code": p.Codes[name]}
	if holder != "" {
		args["for"] = holder
	} else if name != "guest" {
		return skipf("nobody is on the door's whitelist")
	}
	_, err := im.do(ctx, "door putcode", args)
	return err
}

func cut(s string, runes int) string { return strings.TrimSpace(fmt.Sprintf("%.*s", runes, s)) }
