package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc/grid"
)

// maxProblems keeps the report on a file that is no configuration readable.
const maxProblems = 30

// A draft is a configuration on its way: the file fills it, flags override it,
// and finish checks what only the whole can tell.
type draft struct {
	Config
	file     string   // "" if there is none
	kind     string   // of a [Document]; "" for the configuration
	source   []string // the file's lines
	given    lines
	rooms    []*roomDraft
	helpers  []*helperDraft
	problems []problem

	storageOnly bool // the rooms are skipped
}

type roomDraft struct {
	Room
	line  int
	given lines
}

// lines says where in the file each key of a mapping stands. It also holds the
// keys with a bad value, which must not be reported again as missing.
type lines map[string]int

type problem struct {
	line int
	text string
}

func newDraft(file string) *draft {
	data, http := defaultsFor(file)
	return &draft{file: file, Config: Config{
		Data:     data,
		HTTP:     http,
		Town:     DefaultTown,
		Movement: Movement{StepTimeout: defaultStepTimeout},
	}}
}

func (d *draft) addRoom(line int) *roomDraft {
	r := &roomDraft{line: line, Room: Room{Password: passwordFromEnv(DefaultPasswordEnv)}}
	d.rooms = append(d.rooms, r)
	return r
}

func (d *draft) problemf(line int, format string, args ...any) {
	p := problem{max(line, 1), fmt.Sprintf(format, args...)}
	if len(d.problems) <= maxProblems && !slices.Contains(d.problems, p) { // an alias repeats its anchor's
		d.problems = append(d.problems, p)
	}
}

func (d *draft) finish() (*Config, error) {
	d.Origin = cmp.Or(d.Origin, DefaultOrigin(d.Server))
	if d.Log == "" && d.given["retention"] == 0 {
		d.Retention = DefaultRetention
	}
	if d.Server == "" && d.given["server"] == 0 {
		d.problemf(1, `"server" is missing; "veratown init" writes a file with the game's address`)
	}
	if d.Server != "" && d.Origin == "" && d.given["origin"] == 0 {
		d.problemf(d.given["server"], `"origin" is missing; give the address of the page that the room's visitors play on`)
	}
	if len(d.rooms) == 0 && d.given["rooms"] == 0 {
		d.problemf(1, `"rooms" is missing; list at least one, with its "name" and "account"`)
	}
	for i, r := range d.rooms {
		d.finishRoom(r)
		d.checkUnique(r, d.rooms[:i])
		d.Rooms = append(d.Rooms, r.Room)
	}
	d.finishHelpers()
	if len(d.problems) > 0 {
		return nil, d.report()
	}
	return &d.Config, nil
}

func (d *draft) finishRoom(r *roomDraft) {
	if r.Name == "" && r.given["name"] == 0 {
		d.problemf(r.line, `this room has no "name"; give its name in the game`)
	}
	if r.Account == "" && r.given["account"] == 0 {
		d.problemf(r.line, `this room has no "account"; give the name that its bot logs in with`)
	}
	if r.given["password_env"] > 0 && r.given["password_file"] > 0 {
		d.problemf(r.given["password_file"], `"password_env" is set too; keep one of the two`)
	}
	if r.Key == "" && r.Name != "" {
		r.Key = KeyFor(r.Name)
	}
	if s := &r.Settings; s.Map != nil && s.MapMode != "" {
		var err error
		if s.Map, err = inMode(s.Map, s.MapMode); err != nil {
			d.problemf(r.given["map_mode"], "map_mode: %v", err)
		}
	}
}

func same(a, b string) bool { return a != "" && strings.EqualFold(a, b) }

func (d *draft) checkUnique(r *roomDraft, earlier []*roomDraft) {
	for _, e := range earlier {
		if same(r.Name, e.Name) {
			d.problemf(r.given["name"], "the room on line %d is also named %q; the game ignores case, and allows a name once", e.line, e.Name)
		} else if same(r.Key, e.Key) {
			d.problemf(cmp.Or(r.given["key"], r.line), `the room on line %d also has the key %q; give this one another "key"`, e.line, r.Key)
		}
		if same(r.Account, e.Account) {
			d.problemf(r.given["account"], "the room on line %d also uses the account %q; each room needs its own", e.line, e.Account)
		}
	}
}

func (d *draft) report() error {
	slices.SortStableFunc(d.problems, func(a, b problem) int { return a.line - b.line })
	var b strings.Builder
	b.WriteString("bad " + cmp.Or(d.kind, "configuration") + ":")
	for i, p := range d.problems {
		if i == maxProblems {
			b.WriteString("\nand more")
			break
		}
		fmt.Fprintf(&b, "\n%s:%d: %s", d.file, p.line, p.text)
	}
	return errors.New(b.String())
}

func inMode(m *grid.Map, mode grid.Mode) (*grid.Map, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(m.MapData(), &fields); err != nil {
		return nil, err
	}
	fields["Type"] = json.RawMessage(`"` + mode + `"`)
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	return grid.ParseMapData(data)
}
