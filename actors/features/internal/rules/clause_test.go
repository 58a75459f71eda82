package rules_test

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
)

// read gives a command as a read-only token does.
func (s *stage) read(command string, args map[string]any) gjson.Result {
	s.t.Helper()
	r, err := s.Actors().Do(s.t.Context(), actors.Request{Room: actortest.Room, Command: command, Args: args, ReadOnly: command != "rule runs", Wait: time.Minute})
	if err != nil {
		s.t.Fatalf("%s %v: %v", command, args, err)
	}
	return gjson.ParseBytes(r.Value)
}

func (s *stage) parse(sort, line string) gjson.Result {
	s.t.Helper()
	return s.read("rule parse", map[string]any{"sort": sort, "lines": []string{line}}).Get("items.0")
}

func (s *stage) print(sort, form, values string, not bool) (line, problem string) {
	s.t.Helper()
	r := s.read("rule print", map[string]any{"sort": sort, "form": form, "values": json.RawMessage(values), "not": not})
	return r.Get("line").Str, r.Get("problem").Str
}

// Each is written as "rule print" writes it. Every built-in form must have one.
var clauses = map[string][]string{
	"trigger": {
		"enter a", "leave a", "stay a 1h 30m", "door gate", "arrive", "depart", "command buy cn:购买", `chat "open sesame"`, "chat",
		`emote search bin cn:"翻 垃圾桶"`, "activity Nod Wave", "item Hat/Beret1", "pose Kneel", "expression Eyes/Closed", "dice 2d6 7",
		"var finds", "every 5m", "at 0 20 * * FRI Europe/Berlin", "at */5 1,2 * * *",
	},
	"condition": {
		"admin", "not owner", "lover", "consents", "group:vip", "in:a", "not key:gold", "title:Magician", "pose:Kneel", "reputation:Dominant>=-50",
		"arousal<30", "credits>=10", "expression:Eyes/Closed", "wears:Hat", "wears:Hat/Beret1", "lock", "timer:ItemArms", "finds<3", "not lit",
		`motto!="be kind"`, `motto=""`, "not occupied:a", "count:a>=3", "open:gate", "time:22:00-06:00", "chance:30",
	},
	"step": {
		`say It's "{member}": a, b.`, `say en:"Hello" cn:"你好"`, `tell {member} de:"Hallo" fr:"Salut"`, "tell @12 to xy:1,1", "wait 1m 30s",
		"map teleport {member} to key:a", "map teleport @12 to name:Old Dock", "map walk {member} to xy:1,1 via key:a xy:2,2 noreplan",
		"map back {member}", "map step {member} north", "map route {member} 1 1 1 2", "map follow {member} @2 for 5m", "map gather all to key:a",
		"map gather @1 {member} to key:a", "map cancel {member}", "credits charge {member} 5", "credits grant {member} {finds}", "credits forfeit {member}",
		"key give {member} gold", "key take {member} gold,silver", "door open gate", "door close", "door group vip add {member} @2",
		"var add finds {member} -1", `var set motto ""`, `var set motto "{member} won"`, "var set motto be kind", "var reset finds",
		"var show finds {member} aloud", "var top finds 3 lowest to:{member}", "itemset apply {member} hats", "itemset takeoff {member} hats",
		`outfit add {member} Hat Beret1 type=Flowers color:#112233 text:"Two words"`, "outfit remove {member} Hat", "outfit recolor {member} Hat #112233",
		"outfit configure {member} Hat type=Flowers", "tile set rect:1,1,2,2 floor:Grass object:none", "tile reset key:a", "room set description A, b.",
		"room kick {member}", "game send race go {member}", "helper task porter whisper {member} Hello there", "helper cancel porter all",
		"patrol start night", "patrol stop", "patrol pause night", "patrol resume night", "note own", "slow", "fumble",
	},
}

func TestEveryFormIsParsedAndPrintedBack(t *testing.T) {
	s := newStage(t, "")
	forms := s.read("rule forms", nil)
	for path, want := range map[string]string{
		`step.#(name=="door open").fields.0.type`:     "key:door",
		`step.#(name=="map walk").fields.2.type`:      "place",
		`step.#(name=="map step").fields.1.choices.0`: "north",
		`trigger.#(name=="enter").fields.0.label`:     "Location",
	} {
		if got := forms.Get(path).Str; got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	for sort, lines := range clauses {
		var seen []string
		for _, line := range lines {
			c := s.parse(sort, line)
			seen = append(seen, c.Get("form").Str)
			if c.Get("form").Str == "" {
				t.Errorf("%s: %s", line, c)
			} else if got, problem := s.print(sort, c.Get("form").Str, cmp.Or(c.Get("values").Raw, "{}"), c.Get("not").Bool()); got != line {
				t.Errorf("%s came back as %q (%s) from %s", line, got, problem, c)
			}
		}
		for _, f := range forms.Get(sort).Array() {
			name := f.Get("name").Str
			if !slices.Contains(seen, name) {
				t.Errorf("no example of the %s %s", sort, name)
			}
			if own := slices.Contains([]string{"note", "slow", "fumble"}, name); own != (f.Get("group").Str == "Other") {
				t.Errorf("the %s %s has no wording", sort, name)
			}
			for _, slot := range regexp.MustCompile(`\{(\w+)\}`).FindAllStringSubmatch(f.Get("reads").Str+f.Get("negated").Str, -1) {
				if !f.Get(`fields.#(name=="` + slot[1] + `")`).Exists() {
					t.Errorf("the %s %s has no field %s", sort, name, slot[1])
				}
			}
		}
	}
}

func TestPrintingKeepsEachValueInItsField(t *testing.T) {
	s := newStage(t, "")
	for _, c := range []struct{ sort, form, values, line, problem string }{
		{"step", "tell", `{"text":["@2 hello"]}`, "", "Member"},
		{"step", "tell", `{"member":["@Ann Lee"],"text":[" Hello "]}`, `tell "@Ann Lee" Hello`, "no member that I know"},
		{"step", "var set", `{"key":["motto"],"value":["@2 won"]}`, `var set motto "@2 won"`, ""},
		{"step", "say", `{"text":["{nope}"]}`, "say {nope}", "There is no {nope}"},
		{"step", "map teleport", `{"member":["{member}"],"to":["key:nowhere"]}`, "map teleport {member} to key:nowhere", "Not found"},
		{"step", "door group", `{"verb":["add"]}`, "", "read as something else"},
		{"step", "wait", `{"time":["soon"]}`, "wait soon", "no length of time"},
		{"trigger", "at", `{"minute":["0 1"],"hour":["1"],"day":["*"],"month":["*"],"weekday":["UTC"]}`, "", "read as something else"},
		{"trigger", "command", `{"word":["help"]}`, "command help", "Choose another word"},
		{"condition", "variable", `{"name":["admin"]}`, "", "read as something else"},
		{"condition", "variable", `{"name":["motto"],"value":["be kind"]}`, `motto="be kind"`, ""},
		{"condition", "credits", `{"relation":[">="],"number":["many"]}`, "", "Write it like"},
	} {
		line, problem := s.print(c.sort, c.form, c.values, false)
		if line != c.line || !strings.Contains(problem, c.problem) || c.problem == "" && problem != "" {
			t.Errorf("%s %s: got %q and %q, want %q and %q", c.form, c.values, line, problem, c.line, c.problem)
		}
	}
	if got := s.parse("step", "map telport"); !strings.Contains(got.Get("problem").Str, "map teleport") || got.Get("text").Str != "map telport" {
		t.Errorf("got %s", got)
	}
}

func TestRunsAndMissesAreListed(t *testing.T) {
	s := newStage(t, `{"key":"r","on":"command pay","if":["not admin"],"do":["slow","var add finds {member} {text}"]}`)
	s.Command(1, "pay 1")
	s.Command(2, "pay 1")
	s.Wait(3 * time.Second)
	s.Command(2, "pay swordfish")
	s.Wait(3 * time.Second)
	s.Command(3, "pay 1")
	got := s.read("rule runs", map[string]any{"key": "r"})
	if states := got.Get("runs.#.state").Raw; states != `["running","failed","done"]` || !strings.Contains(got.Get("runs.1.what").Str, "swordfish") {
		t.Errorf("got %s", got)
	}
	if miss := got.Get("misses.0"); miss.Get("member").Int() != 1 || !strings.Contains(miss.Get("what").Str, "not admin") {
		t.Errorf("got %s", got)
	}
	s.Expect(1, "rule why r", "swordfish")
}
