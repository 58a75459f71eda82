package api

import (
	"context"
	"fmt"
	"io"
	"mime"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events/memlog"
)

const (
	history, dependents = plaza + "/history?section=", plaza + "/dependents?section="
	gown                = `{"pieces":[{"group":"Cloth","asset":"TShirt1","craft":{"Name":"hunter3"}}]}`
)

// item returns the first of a list's items that has that value in a field.
func (a answer) item(field, value string) answer {
	a.Result = a.Get(fmt.Sprintf("items.#(%s==%q)", field, value))
	return a
}

func surveying(t *testing.T, tn *actortest.Town, c *client) {
	kinds := c.auditor().get(prefix + "/kinds")
	kinds.item("section", "x-signs").want("title", `"Signs"`, "schema.required", `["key","text"]`, "schema.properties.@keys", `["key","text","every","disabled"]`,
		"schema.properties.every.x-type", `"duration"`, "schema.properties.text.description", `"What it says."`)
	kinds.item("section", "doors").want("schema.properties.tile.x-type", `"tile"`, "schema.properties.time.default", `"10s"`, "schema.properties.access.items.x-section", `"groups"`)
	kinds.item("section", "locations").want("schema.required", `["key","region"]`, "schema.properties.marks.x-choices", `["no-travel","avoid"]`)
	kinds.item("section", "rules").want("schema.properties.do.items.x-type", `"step"`, "schema.properties.grant.x-choices", `["bronze","silver","gold"]`)
	kinds.item("section", "motd").want("single", "true", "schema.x-type", `"text"`)
	commands := c.get(prefix + "/commands")
	commands.item("name", "credits grant").want("arguments.properties.amount.x-type", `"amount"`, "arguments.properties.amount.minimum", "1")
	commands.item("name", "door code").want("arguments.properties.code.x-type", `"secret"`, "arguments.properties.key.x-section", `"doors"`)
	commands.item("name", "map walk").want("arguments.properties.to.x-type", `"place"`)

	for _, put := range [][2]string{
		{"locations/dock", `{"region":"rect:1,1,2,1"}`}, {"locations/cell", `{"region":"xy:8,8"}`}, {"groups/vip", `{}`},
		{"doors/vault", `{"tile":"xy:10,10","access":["group:vip"]}`}, {"destinations/pier", `{"location":"dock","if":["in:cell"]}`},
		{"rules/trap", `{"on":"enter dock","do":["map teleport {member} to key:cell"]}`}, {"rules/bell", `{"on":"door vault","do":["say Ding"]}`},
		{"rules/spare", `{"on":"command jail","do":["map teleport {member} to key:cell"],"disabled":true}`},
		{"patrols/round", `{"helper":"guard","waypoints":[{"tile":"xy:9,9"},{"location":"cell"},{"tile":"xy:2,2"}]}`},
		{"games/race", `{"name":"Race","version":"1.0.0","at":"20,20","locations":[{"key":"goal","name":"Goal","region":"xy:1,1"}]}`},
		{"rules/cheer", `{"location":"race.goal","whisper":"Well done"}`}, {"x-signs/exit", `{"text":"Out"}`},
	} {
		c.do(201, "PUT", plaza+"/"+put[0], put[1])
	}
	all := c.auditor().get(plaza + "/definitions")
	all.item("key", "trap").want("tiles", "[[1,1],[2,1]]", "uses.#.key", `["dock","cell"]`, "revision", "1", "problem", "")
	all.item("key", "bell").want("tiles", "[[10,10]]", "uses.#.section", `["doors"]`)
	all.item("key", "pier").want("tiles", "[[1,1],[2,1]]")
	all.item("key", "round").want("tiles", "[[9,9],[8,8],[2,2]]")
	all.item("key", "race").want("tiles", "[[21,21]]")
	all.item("key", "race.goal").want("game", `"race"`, "tiles", "[[21,21]]")
	all.item("key", "exit").want("summary", `"exit saying \"Out\""`, "definition.text", `"Out"`)

	before := len(tn.Events())
	c.auditor().get(dependents+"locations&key=cell").want("items.#", "4", "refusal", "").item("key", "spare").want("section", `"rules"`)
	c.get(dependents+"groups&key=vip").want("items.#.key", `["vault"]`, "refusal", `"The door vault uses group vip. Change that first."`)
	c.get(dependents+"games&key=race").want("items.#.key", `["cheer"]`, "parts.#.key", `["race.goal"]`)
	c.do(404, "GET", dependents+"doors&key=none", "")
	c.do(400, "GET", dependents+"doors", "").want("parameter", `"key"`)
	c.do(400, "GET", dependents+"cats&key=tom", "").want("parameter", `"section"`)
	wantNoChange(t, tn, before)

	warnings := c.do(204, "DELETE", plaza+"/locations/cell", "").header.Values(warningHeader)
	if !slices.ContainsFunc(warnings, func(w string) bool { return strings.Contains(w, "rule trap can't work now") }) {
		t.Errorf("the removal warns of %q", warnings)
	}
	c.do(201, "PUT", plaza+"/features/x-signs", `{"enabled":false}`)
	c.get(plaza+"/definitions").want(`off.#(=="x-signs")`, `"x-signs"`).item("key", "trap").want("problem", `"Step do.1: Not found: no location has the key \"cell\"."`)
	header := c.do(201, "PUT", plaza+"/rules/门", `{"location":"dock","itemset":"gown"}`).header.Get(warningHeader)
	if got, _ := new(mime.WordDecoder).DecodeHeader(header); !strings.Contains(got, "rule 门 uses") {
		t.Errorf("the write warns of %q", header)
	}
}

func TestEveryFieldOfAFormHasHelp(t *testing.T) {
	_, c := newTown(t)
	var check func(where string, schema gjson.Result)
	check = func(where string, schema gjson.Result) {
		for name, field := range schema.Get("properties").Map() {
			if field.Get("title").Str == "" || field.Get("description").Str == "" {
				t.Errorf("%s: %s lacks a title or help", where, name)
			}
			if section := field.Get("x-section"); section.Exists() && section.Str == "" {
				t.Errorf("%s: %s is the key of no section", where, name)
			}
			check(where+" "+name, field)
			check(where+" "+name, field.Get("items"))
		}
	}
	for _, k := range c.get(prefix + "/kinds").Get(`items.#(feature!="x-signs")#`).Array() {
		check(k.Get("section").Str, k.Get("schema"))
	}
	for _, command := range c.get(prefix + "/commands").Get("items.#(scriptable==true)#").Array() {
		check(command.Get("name").Str, command.Get("arguments"))
	}
}

func TestARefusedWriteNamesItsField(t *testing.T) {
	_, c := newTown(t)
	c.do(201, "PUT", plaza+"/locations/dock", `{"region":"xy:1,1"}`)
	for _, tt := range [][4]string{
		{"locations", "dock", `{"key":"dock","region":"xy:2,2"}`, "key"},
		{"locations", "a b", `{"key":"a b","region":"xy:2,2"}`, "key"},
		{"locations", "a", `{"key":"a"}`, "region"},
		{"locations", "a", `{"key":"a","region":"xy:99,2"}`, "region"},
		{"doors", "a", `{"key":"a","tile":"xy:2,2","time":"2h"}`, "time"},
		{"doors", "a", `{"key":"a","tile":"xy:2,2","open":"Nothing"}`, "open"},
		{"doors", "a", `{"key":"a","tile":"xy:2,2","access":["admin","group:vip"]}`, "access/1"},
		{"destinations", "a", `{"key":"a","location":"pier"}`, "location"},
		{"destinations", "a", `{"key":"a","location":"dock","if":["admin","credits>many"]}`, "if/1"},
		{"patrols", "a", `{"key":"a","helper":"h","waypoints":[{"tile":"xy:1,1"},{"location":"pier"}]}`, "waypoints/1/location"},
		{"patrols", "a", `{"key":"a","helper":"h","waypoints":[{"tile":"xy:1,1"},{"dwell":"long"}]}`, "waypoints/1/dwell"},
		{"patrols", "a", `{"key":"a","helper":"h","waypoints":[{}]}`, "waypoints/0"},
		{"rules", "a", `{"key":"a","on":"enter dock","do":["say Hi","fly"]}`, "do/1"},
		{"itemsets", "a", `{"key":"a","pieces":[{"group":"Hat","asset":"Nothing"}]}`, "pieces/0"},
		{"voice", "", `{"label_color":"red"}`, "label_color"},
		{"x-signs", "a", `{"key":"a","text":5}`, "text"},
		{"x-signs", "a", `{"key":"a","text":"A","evrey":"1s"}`, "evrey"},
	} {
		section, key, body, want := tt[0], tt[1], tt[2], tt[3]
		put := c.try("PUT", strings.TrimSuffix(plaza+"/"+section+"/"+strings.ReplaceAll(key, " ", "%20"), "/"), body, "If-None-Match", "*")
		save := c.try("POST", do, fmt.Sprintf(`{"command":"world save","args":{"kind":%q,"revision":0,"definition":%s}}`, section, body))
		for _, got := range []string{put.Body.String(), save.Body.String()} {
			if gjson.Get(got, "path").Str != want {
				t.Errorf("%s %s gave %s, want the path %s", section, body, got, want)
			}
		}
	}
}

func undoingChanges(_ *testing.T, tn *actortest.Town, c *client) {
	const dock, undo = history + "locations&key=dock", plaza + "/undo"
	of := func(change gjson.Result) string { return `{"change":` + change.Raw + `}` }
	tn.Command(1, "location add dock xy:1,1")
	tn.Command(1, "location edit dock xy:2,2")
	past := c.auditor().get(dock).want("items.#.verb", `["change","add"]`, "items.0.by", `"member:1"`, "items.1.definition.region", `"xy:1,1"`, "items.0.others", "0")
	c.get(dock+"&limit=1").want("items.#.revision", "[2]")

	c.auditor().do(403, "POST", undo, of(past.Get("items.0.change")))
	c.do(409, "POST", undo, of(past.Get("items.1.change"))).want("code", `"changed_since"`)
	c.do(404, "POST", undo, `{"change":"none"}`)
	c.do(422, "POST", undo, `{}`)
	undone := c.do(200, "POST", undo, of(past.Get("items.0.change"))).want("changes.#.what", `["location dock"]`)
	c.get(plaza+"/locations/dock").want("region", `"xy:1,1"`)
	c.get(dock).want("items.#.undo", "[true,false,false]", "items.#.undone", "[false,true,false]")
	c.do(200, "POST", undo, of(undone.Get("change")))
	c.get(dock).want("items.0.definition.region", `"xy:2,2"`, "items.#.undone", "[false,true,false,false]")

	c.get(history+"motd").want("items", "[]")
	c.do(201, "PUT", plaza+"/motd", `"Hello"`)
	c.get(history+"motd").want("items.#.definition", `["Hello"]`)
}

// uploadInTurn sends two uploads while a first is being read. One runs out of time, and one gets its turn.
func uploadInTurn(t *testing.T, c *client, path, body string) {
	ctx := token.With(t.Context(), c.as)
	first, sender := io.Pipe()
	go c.handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, "POST", path, first))
	_, err := sender.Write([]byte("{"))
	must(t, err)

	late, cancel := context.WithCancel(ctx)
	cancel()
	w := httptest.NewRecorder()
	c.handler.ServeHTTP(w, httptest.NewRequestWithContext(late, "POST", path, strings.NewReader(body)))
	if w.Code != 503 || gjson.Get(w.Body.String(), "code").Str != "busy" {
		t.Errorf("an upload that got no turn gave %d: %s", w.Code, w.Body)
	}
	go func() { _ = sender.Close() }()
	c.do(200, "POST", path, body)
}

func uploading(t *testing.T, tn *actortest.Town, c *client) {
	const file, preview = plaza + "/world", plaza + "/world/preview"
	with := func(text string, seen gjson.Result) string {
		return string(jsonOf(upload{Text: text, Fingerprint: seen.Str}))
	}
	none := gjson.Result{}
	tn.Command(1, "location add dock xy:1,1")
	c.do(201, "PUT", plaza+"/itemsets/gown", gown)
	sealed, open := c.auditor().try("GET", file+"?map=true", "").Body.String(), c.try("POST", file+"/export", "").Body.String()
	if strings.Contains(sealed, "hunter3") || !strings.Contains(open, "hunter3") || !strings.Contains(sealed, "\nmap: ") {
		t.Errorf("the sealed file is\n%s\nand the open one\n%s", sealed, open)
	}
	for _, text := range []string{sealed, open, "\ufeff" + strings.ReplaceAll(open, "\n", "\r\n")} {
		c.do(200, "POST", preview, with(text, none)).want("changes", "[]")
	}

	const pier = "locations:\n  - key: pier\n    region: xy:3,3\n"
	before := len(tn.Events())
	shown := c.do(200, "POST", preview, with(pier, none)).want("changes.#.verb", `["add","remove"]`, "change", "")
	c.do(200, "POST", preview, string(jsonOf(upload{Text: pier, Add: true}))).want("changes.#.verb", `["add"]`)
	c.do(422, "PUT", file, with(pier, none)).want("parameter", `"fingerprint"`)
	c.do(409, "PUT", file, with(strings.ReplaceAll(pier, "3,3", "4,4"), shown.Get("fingerprint")))
	c.do(422, "POST", preview, with(pier+"    colour: red\n", none)).want("code", `"bad_world"`, "problems.#.line", "[4]")
	c.do(422, "POST", preview, with("destinations:\n  - key: a\n    location: none\n", none)).want("problems.#.line", "[3]")
	c.do(422, "POST", preview, with("", none))
	uploadInTurn(t, c, preview, with(pier, none))
	c.auditor().do(403, "PUT", file, with(pier, shown.Get("fingerprint")))
	c.auditor().do(403, "POST", file+"/export", "")
	wantNoChange(t, tn, before)

	tn.Command(1, "location edit dock xy:2,2") // the difference reads the same, but would remove another dock
	c.do(409, "PUT", file, with(pier, shown.Get("fingerprint"))).want("code", `"stale_revision"`)
	shown = c.do(200, "POST", preview, with(pier, none))
	tn.Command(1, "group add vip") // this is no part of it
	applied := c.do(200, "PUT", file, with(pier, shown.Get("fingerprint")))
	c.get(plaza+"/locations").want("items.#.key", `["pier"]`)
	c.get(history+"locations&key=pier").want("items.0.others", "1")
	c.do(200, "POST", plaza+"/undo", `{"change":`+applied.Get("change").Raw+`}`)
	c.get(plaza+"/locations").want("items.#.key", `["dock"]`)

	at := grid.Point{X: 20, Y: 20}
	withFloor := func(id uint16) string {
		return fmt.Sprintf("map: %q\n", tn.Actors().Room(actortest.Room).Map.With(grid.Change{At: at, Tile: id, Object: grid.NoObject}).Export())
	}
	apply := func(text string) {
		c.do(200, "PUT", file, with(text, c.do(200, "POST", preview, with(text, none)).Get("fingerprint")))
	}
	mapFile := withFloor(110)
	shown = c.do(200, "POST", preview, with(mapFile, none)).want("changes.#.what", `["the map"]`)
	apply(withFloor(120))
	c.do(409, "PUT", file, with(mapFile, shown.Get("fingerprint"))).want("code", `"stale_revision"`)
	apply(mapFile)
	if got := tn.Actors().Room(actortest.Room).Map.Cell(at).Tile; got != 110 {
		t.Errorf("the map has floor %d", got)
	}
}

func TestAHistoryShowsNothingOfPrivateDetails(t *testing.T) {
	tn, c := newTown(t)
	c.do(201, "PUT", plaza+"/itemsets/gown", gown)
	c.do(200, "PUT", plaza+"/itemsets/gown", strings.ReplaceAll(gown, "hunter3", "hunter4"))
	auditor := c.auditor()
	text := auditor.do(200, "POST", do, `{"command":"history itemset gown"}`).Get("text").Str
	if !strings.Contains(text, "(private)") || strings.Contains(text, "box") {
		t.Errorf("the history says %s", text)
	}
	tn.Command(1, "door add vault xy:10,10")
	tn.Command(1, "door code vault guest hunter2")
	for _, path := range []string{history + "itemsets&key=gown", history + "doors&key=vault", plaza + "/definitions", plaza + "/world"} {
		if got := auditor.try("GET", path, ""); got.Code != 200 || strings.Contains(got.Body.String(), "hunter") {
			t.Errorf("%s gave %s", path, got.Body)
		}
	}
}

func TestNewDetailsJoinThoseThatAreSealed(t *testing.T) {
	_, c := newTown(t)
	const path = plaza + "/itemsets/gown"
	with := func(saved answer, craft string) string {
		return `{"pieces":[{"group":"Cloth","asset":"TShirt1","craft":` + craft + `,"sealed":` + saved.Get("pieces.0.sealed").Raw + `}]}`
	}
	saved := c.do(200, "PUT", path, with(c.do(201, "PUT", path, gown), `{"Description":"Blue"}`))
	if got := c.try("POST", plaza+"/world/export", "").Body.String(); !strings.Contains(got, "hunter3") || !strings.Contains(got, "Blue") {
		t.Errorf("the file is\n%s", got)
	}
	c.do(422, "PUT", path, with(saved, `{"Note":"`+strings.Repeat("x", 4060)+`"}`)).want("path", `"pieces/0"`)
}

func TestAPlaceThatIsGivenByNameIsUsed(t *testing.T) {
	_, c := newTown(t)
	c.do(201, "PUT", plaza+"/locations/dock", `{"name":"Old Dock","region":"xy:1,1"}`)
	c.do(201, "PUT", plaza+"/rules/ferry", `{"on":"command ferry","do":["map teleport {member} to name:\"Old Dock\""]}`)
	c.get(dependents+"locations&key=dock").want("items.#.key", `["ferry"]`)
}

// BenchmarkSurvey describes 500 locations and 500 rules, as the first read after each change does.
func BenchmarkSurvey(b *testing.B) {
	var locations, rules []object
	for i := range 500 {
		key, x, y := fmt.Sprint("place", i), i%35, i/35*2
		locations = append(locations, object{"key": key, "region": fmt.Sprintf("rect:%d,%d,%d,%d", x, y, x+4, y+4)})
		rules = append(rules, object{"key": key, "on": []string{"enter ", "command "}[i%2] + key, "do": []string{"tell {member} Hello", "wait 1s", "map teleport {member} to key:place0"}})
	}
	log := memlog.New()
	tn := actortest.New(b, actortest.Options{Log: log})
	s := &server{Config: Config{Town: tn.Actors()}, features: actors.Features()}
	_, err := s.Town.Do(b.Context(), actors.Request{
		Room: actortest.Room, Command: "world apply", Args: object{"world": object{"locations": locations, "rules": rules}}, Wait: patience,
	})
	must(b, err)
	for b.Loop() {
		s.surveys.Clear()
		b.ReportMetric(float64(len(jsonOf(s.survey(&request{}, s.Town.Snapshot(actortest.Room))))), "bytes")
	}
}
