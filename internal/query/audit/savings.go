package audit

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/logscan"
)

// A definition names one rule or game.
type definition struct{ room, kind, key string }

// A revision names one saved form of a definition.
type revision struct {
	definition
	number int64
}

// revisionIn returns the revision that the data of an event in a stream names, in the fields kind and "revision".
func revisionIn(stream, kind string, data gjson.Result) revision {
	return revision{definition{coreevent.StreamRoom(stream), kind, data.Get(kind).Str}, data.Get("revision").Int()}
}

// A saving is what the log has of a revision. Pruning may have left only a part, or nothing.
type saving struct {
	data gjson.Result
	by   string
	at   time.Time
	// event is nil if it was pruned.
	event *events.Event
	// install is the saving that brought this version of a game. It may be this one.
	install *saving
}

// String says by whom and when it was made.
func (s *saving) String() string {
	text := fmt.Sprintf("by %s on %s UTC", who(s.by), s.at.UTC().Format(time.DateTime))
	if s.event == nil {
		return text + ", before the log was pruned"
	}
	return text + fmt.Sprintf(", at position %d", s.event.Position)
}

func (s *saving) describe(r revision) string {
	if s.by == "" {
		return fmt.Sprintf(" Who saved revision %d is no longer in this log, so look in the archive.", r.number)
	}
	return fmt.Sprintf(" Revision %d was saved %s.", r.number, s)
}

// A lineage follows the savings of one definition.
type lineage struct {
	count int64
	// latest is nil while the definition does not exist.
	latest *saving
}

func (l *lineage) add(s *saving) *saving {
	same := func(field string) bool { return l.latest.data.Get(field).Raw == s.data.Get(field).Raw }
	s.install = s
	if l.latest != nil && same("version") && same("files") {
		s.install = l.latest.install
	}
	l.latest = s
	return s
}

// statesIn returns the state of each stream in a base.
func statesIn(base events.Base) map[string]gjson.Result {
	return gjson.GetBytes(base.Parts["streams"], "book.Streams").Map()
}

// findSavings fills in each of wanted, from the events up to the position last. It goes
// back through the log's bases until it has the event of each saving, or is at the earliest.
func (t *tree) findSavings(ctx context.Context, wanted map[revision]*saving, last uint64) error {
	left := maps.Clone(wanted)
	for position := last; len(left) > 0; {
		base, err := logscan.BaseNear(ctx, t.timeline.Log, position)
		if err == nil {
			err = t.findSavingsAfter(ctx, base, left, last)
		}
		if err != nil {
			return err
		}
		maps.Copy(wanted, left)
		if base.Head.Position == 0 || base.Head.Position > position {
			break
		}
		maps.DeleteFunc(left, func(r revision, s *saving) bool {
			return s.event != nil && (r.kind != "game" || s.install.event != nil)
		})
		// Steps that grow keep the bases that are read few, and the events that are read again too.
		position = base.Head.Position - min(base.Head.Position, 1+(last-min(last, base.Head.Position))/4)
	}
	return nil
}

// findSavingsAfter fills in each of wanted, from the states of a base and the events up to
// the position last. The event that saves a definition has no revision, so those are counted.
func (t *tree) findSavingsAfter(ctx context.Context, base events.Base, wanted map[revision]*saving, last uint64) error {
	states := statesIn(base)
	lineages, left := map[definition]*lineage{}, 0
	for r := range wanted {
		if lineages[r.definition] == nil {
			lineages[r.definition] = recall(r.definition, states["world/"+r.room].Get("State"), wanted)
		}
		if lineages[r.definition].count < r.number {
			left++
		}
	}
	if left == 0 {
		return nil
	}
	for e, err := range t.log.Read(ctx, base.Head.Position+1) {
		if err != nil || e.Position > last || left == 0 {
			return err
		}
		kind, verb, _ := strings.Cut(e.Type, ".")
		if verb != "saved" && verb != "removed" {
			continue
		}
		of := definition{coreevent.StreamRoom(e.Stream), kind, gjson.GetBytes(e.Data, "key").Str}
		switch l := lineages[of]; {
		case l == nil:
		case verb == "removed":
			l.latest = nil
		default:
			l.count++
			s := l.add(&saving{data: gjson.ParseBytes(e.Data), by: e.By, at: e.Time, event: &e})
			if r := (revision{of, l.count}); wanted[r] != nil {
				wanted[r] = s
				left--
			}
		}
	}
	return nil
}

// recall fills in what a base's state of the world remembers of d's wanted revisions, and
// returns d's lineage as far as it was pruned.
func recall(d definition, world gjson.Result, wanted map[revision]*saving) *lineage {
	l := &lineage{}
	keep := func(number int64, s *saving) {
		if r := (revision{d, number}); wanted[r] != nil {
			wanted[r] = s
		}
	}
	isOurs := func(edit gjson.Result) bool { return edit.Get("kind").Str == d.kind && edit.Get("key").Str == d.key }
	for _, edit := range world.Get("history").Array() {
		if !isOurs(edit) {
			continue
		}
		if before := edit.Get("before"); l.latest == nil && before.Exists() {
			l.add(&saving{data: before})
		}
		if after := edit.Get("after"); after.Exists() {
			keep(edit.Get("revision").Int(), l.add(&saving{data: after, by: edit.Get("by").Str, at: edit.Get("at").Time()}))
		} else {
			l.latest = nil
		}
	}
	for _, entry := range world.Get("definitions." + d.kind).Array() {
		if entry.Get("key").Str != d.key {
			continue
		}
		l.count = entry.Get("revision").Int()
		if data := entry.Get("data"); l.latest == nil && data.Exists() {
			keep(l.count, l.add(&saving{data: data}))
		}
	}
	// A large change takes effect before its events follow, and the base may end in between.
	for _, edit := range world.Get("unannounced").Array() {
		if isOurs(edit) && edit.Get("definition").Exists() {
			l.count--
		}
	}
	return l
}
