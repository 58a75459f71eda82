package api

import (
	"bufio"
	"context"
	"log/slog"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/projections"
)

func TestTheDocumentIsWhole(t *testing.T) {
	ids := map[string]bool{}
	for path, methods := range gjson.GetBytes(document, "paths").Map() {
		for method, op := range methods.Map() {
			if id := op.Get("operationId").Str; ids[id] {
				t.Errorf("%s %s repeats the ID %s", method, path, id)
			}
			ids[op.Get("operationId").Str] = true
			for _, p := range op.Get("parameters").Array() {
				if p.Get("description").Str == "" {
					t.Errorf("%s %s does not describe %s", method, path, p.Get("name"))
				}
			}
		}
	}
	for _, ref := range regexp.MustCompile(`"\$ref":"#/([^"]*)"`).FindAllSubmatch(document, -1) {
		if !spot(strings.Split(string(ref[1]), "/")).get().Exists() {
			t.Errorf("there is no %s", ref[1])
		}
	}
}

// TestEveryOperation fails unless its scenarios draw every success that the
// document lists. One kind of each shape stands for the others.
func TestEveryOperation(t *testing.T) {
	succeeded := map[string]bool{}
	for name, scenario := range map[string]func(*testing.T, *actortest.Town, *client){
		"reading": reading, "painting": painting, "planning": planning, "queueing": queueing, "past rooms": pastRooms,
		"credits": credits, "around the API": aroundTheAPI, "doing": doing, "waiting": waiting, "naming": naming,
		"defining": defining, "setting": setting, "building": building,
		"surveying": surveying, "undoing": undoingChanges, "uploading": uploading, "installing": installing,
		"journal": journalRows, "visitors": visitors, "qualifying": qualifying,
	} {
		t.Run(name, func(t *testing.T) {
			tn, c := newTown(t)
			scenario(t, tn, c)
			maps.Copy(succeeded, c.succeeded)
		})
	}
	paths := gjson.GetBytes(document, "paths").Map()
	for _, f := range actors.Features() {
		for _, k := range f.Kinds {
			if !slices.Contains([]string{"locations", "doors", "motd"}, k.Section) {
				path := prefix + "/rooms/{room}/" + k.Section
				delete(paths, path)
				delete(paths, path+"/{key}")
			}
		}
	}
	for _, methods := range paths {
		for _, op := range methods.Map() {
			for status := range op.Get("responses").Map() {
				if name := op.Get("operationId").Str + " " + status; status[0] == '2' && !succeeded[name] {
					t.Errorf("no scenario draws %s", name)
				}
			}
		}
	}
}

func reading(t *testing.T, tn *actortest.Town, c *client) {
	tn.Enter(3)
	tn.Command(1, "door add vault xy:10,10")
	tn.Command(1, "door code vault guest hunter2")
	tn.Wait(5 * time.Second)
	c.get(prefix+"/openapi.json").want("openapi", `"3.1.0"`)
	c.get(prefix+"/session").want("name", `"planner"`, "role", `"admin"`)
	c.get(prefix+"/status").want("qualified", "true", "log.first", "1", "log.head", strconv.Itoa(len(tn.Events())))
	c.get(prefix+"/rooms").want("items.0.key", `"plaza"`, "items.0.members", "4")
	room := c.get(plaza).want("members.#.tile|0", "[0,0]", "members.2.tile", "null", "members.#.admin", "[true,false,false,true]")
	c.get(plaza+"/map").want("tiles.#", "1600", "generation", room.Get("map_generation").Raw, "facts.tiles.#", "1")
	c.get(plaza+"/members/2").want("tile", "[3,5]")
	c.do(404, "GET", plaza+"/members/9", "")
	if got := c.all(plaza+"/members?limit=3", "@this", "number"); !slices.Equal(got, []string{"1", "2", "3", "1000"}) {
		t.Errorf("the members are %v", got)
	}
	doors := c.get(plaza+"/doors").want("items.0.tile", "[10,10]", "items.0.keypad.#", "8")
	log := c.get(prefix + "/events?limit=1000")
	if !strings.Contains(log.Raw, "door.code_set") {
		t.Error("no code was set")
	}
	for _, a := range []answer{room, doors, log, c.get(prefix + "/journal"), c.get(prefix + "/status")} {
		if strings.Contains(a.Raw, "hunter2") || strings.Contains(a.Raw, actortest.Password) {
			t.Errorf("a secret is in %s", a.Raw)
		}
	}
	c.do(200, "POST", plaza+"/resync", "").want("in_room", "true")

	tn.Command(1, "feature disable locations")
	c.get(plaza).want("locations", "[]")
	c.do(409, "GET", plaza+"/locations", "").want("code", `"feature_off"`)
}

func painting(t *testing.T, tn *actortest.Town, c *client) {
	const dock = plaza + "/locations/dock"
	c.do(201, "PUT", dock, "\ufeff"+`{"name":" Old  <b>Dock ","tiles":[[3,5],[4,5]],"marks":["Avoid"]}`).
		want("region", `"rect:3,5,4,5"`, "name", string(jsonOf("Old <b>Dock")), "marks", `["avoid"]`)
	c.do(200, "PUT", dock, c.get(dock).Raw)
	c.get(prefix+"/events?type=location.saved,location.entered").want("items.#.type", `["location.saved","location.entered"]`, "items.0.by", `"token:planner"`)
	c.do(200, "PUT", dock, `{"region":"XY:1,1","disabled":true}`).want("name", `"dock"`, "marks", "[]")
	c.get(plaza+"/locations").want("items.#.tiles", "[[[1,1]]]")

	before := len(tn.Events())
	c.do(422, "PUT", dock, `{"tiles":[[1,1],[40,1]]}`).want("tile", "[40,1]", "index", "1")
	for _, body := range []string{`{}`, `{"region":"circle"}`, `{"region":"xy:1,1","tiles":[[2,2]]}`, `{"region":"xy:1,1","marks":["x"]}`, `{"key":"b","region":"xy:1,1"}`} {
		c.do(422, "PUT", dock, body).want("code", `"invalid"`)
	}
	c.do(422, "PUT", plaza+"/locations/a%20b", `{"region":"xy:1,1"}`)
	tn.LogDown(true)
	c.do(503, "PUT", plaza+"/locations/late", `{"region":"xy:1,1"}`).want("code", `"log_down"`, "pending", "true")
	c.do(503, "PUT", plaza+"/locations/later", `{"region":"xy:1,1"}`).want("code", `"log_down"`, "pending", "")
	c.get(plaza).want("in_room", "true")
	wantNoChange(t, tn, before)
	tn.LogDown(false)
	tn.Wait(time.Minute)
	c.get(plaza + "/locations/late")
	c.do(404, "GET", plaza+"/locations/later", "")
	c.do(204, "DELETE", dock, "")
	c.do(404, "DELETE", dock, "")
	c.do(404, "GET", dock, "")
}

func planning(t *testing.T, tn *actortest.Town, c *client) {
	const route = plaza + "/members/2/route"
	p := c.do(200, "POST", plaza+"/preview", `{"kind":"walk","member":2,"to":[6,5]}`).want("steps", "3", "from", "[3,5]")
	on := `{"map_generation":` + p.Get("map_generation").Raw + `,"tiles":`
	c.do(409, "PUT", route, `{"map_generation":1,"tiles":[[3,5]]}`).want("code", `"stale_map"`, "expected_map", "1", "actual_map", p.Get("map_generation").Raw)
	c.do(409, "PUT", route, on+`[[3,6]]}`).want("expected_position", "[3,6]", "actual_position", "[3,5]")
	bad := c.do(422, "PUT", route, on+`[[3,5],[4,5],[5,6]]}`).want("tile", "[5,6]", "index", "2")
	c.get(plaza+"/commands/"+bad.Get("command").Str).want("state", `"rejected"`, "rejection.code", `"not_adjacent"`)
	c.do(404, "GET", route, "")

	tn.Obey(200 * time.Millisecond)
	first := c.do(202, "PUT", route, on+`[[3,5],[4,5],[4,6]]}`, keyHeader, "a").want("by", `"token:planner"`)
	c.do(200, "PUT", route, on+`[[3,5],[4,5],[4,6]]}`, keyHeader, `"a"`).want("id", first.Get("id").Raw)
	c.do(422, "PUT", route, on+`[[3,5]]}`, keyHeader, "a").want("code", `"key_reused"`)
	c.get(route).want("tiles", "[[4,5],[4,6]]", "command", first.Get("id").Raw)
	c.get(plaza+"/routes").want("items.#.member", "[2]")
	tn.Wait(5 * time.Second)
	c.get(first.header.Get("Location")).want("state", `"finished"`, "endings.0.reason", `"completed"`, "endings.0.at", "[4,6]")
	c.get(prefix+"/journal?kind=map&correlation="+first.Get("id").Str).want("items.#.status", `["observed","observed"]`)
	c.get(prefix+"/explain/"+first.Get("id").Str).want("open", "false", "nodes.0.event.by", `"token:planner"`)
	c.do(404, "GET", prefix+"/explain/99999", "")

	for _, move := range []string{
		`{"kind":"teleport","member":2,"to":"xy:9,9"}`, `{"kind":"back","member":2}`, `{"kind":"step","member":2,"direction":"east"}`,
		`{"kind":"walk","member":2,"to":[7,7],"via":[[5,7]],"replan":true}`, `{"kind":"follow","member":2,"leader":1,"limit_seconds":2}`,
		`{"kind":"gather","members":[1,2],"to":"rect:3,3,4,4"}`,
	} {
		at := c.do(202, "POST", plaza+"/commands", move).header.Get("Location")
		tn.Wait(15 * time.Second)
		c.get(at).want("state", `"finished"`, "endings.0.reason", `"completed"`)
	}
}

func queueing(_ *testing.T, tn *actortest.Town, c *client) {
	const walk = `{"kind":"walk","member":2,"to":[9,5]}`
	running := c.do(202, "POST", plaza+"/commands", walk, keyHeader, "w").header.Get("Location")
	c.do(200, "POST", plaza+"/commands", walk, keyHeader, "w")
	tn.Wait(time.Second)
	queued := c.do(202, "POST", plaza+"/commands", `{"kind":"walk","member":2,"to":[3,9]}`).want("state", `"queued"`)
	c.do(200, "DELETE", queued.header.Get("Location"), "").want("state", `"cancelled"`)
	c.do(409, "DELETE", running, "").want("code", `"not_queued"`)
	c.get(plaza+"/members/2/route").want("in_flight", "true")
	c.do(204, "DELETE", plaza+"/members/2/route", "")
	tn.Wait(10 * time.Second)
	c.get(running).want("endings.0.reason", `"cancelled"`)
	c.do(404, "DELETE", plaza+"/members/2/route", "")
	c.do(404, "GET", plaza+"/commands/nothing", "")
}

// pastRooms checks that a room, seen again later, is as it was when it was live.
func pastRooms(t *testing.T, tn *actortest.Town, c *client) {
	const same = "{name,in_room,settings,has_map,map_generation,doors,locations," +
		`"who":members.#.[number,tile,admin,bot],"routes":routes.#.[id,member,goal,at,tiles,generation]}`
	var seen []answer
	for _, line := range []string{
		"location add dock rect:1,1,2,2", "door add vault xy:1,0 time:1m", "door open", "map walk @2 to xy:9,5", "location remove dock", "door remove vault",
	} {
		tn.Command(1, line)
		tn.Wait(time.Second)
		seen = append(seen, c.get(plaza))
		tn.Wait(time.Second)
	}
	seen[1].want("doors.0.state", `"locked"`)
	seen[2].want("doors.0.state", `"open"`)
	seen[3].want("routes.#", "1")
	for _, live := range seen {
		for _, when := range []string{"position", "time"} {
			past := c.get(plaza+"/at/"+live.Get(when).String()).want("live", "false", "position", live.Get("position").Raw, "map.tiles.#", "1600")
			if got, want := past.Get(same).Raw, live.Get(same).Raw; got != want {
				t.Errorf("by %s the past is\n%s, want\n%s", when, got, want)
			}
		}
	}
	c.get(plaza+"/at/2001-01-01T00:00:00Z").want("position", "0", "in_room", "false")
	c.do(404, "GET", plaza+"/at/99999", "")
}

func credits(t *testing.T, tn *actortest.Town, c *client) {
	for _, n := range []string{"10", "20", "30"} {
		tn.Command(1, "credits grant @2 "+n)
		tn.Wait(2 * time.Second)
	}
	c.get(prefix+"/balances").want("items", `[{"member":2,"available":60,"reserved":0}]`)
	a := c.get(prefix+"/balances/2").want("available", "60", "history.items.#.available_change", "[30,20,10]")
	c.get(prefix+"/balances?at="+a.Get("history.items.1.position").Raw).want("items.0.available", "30")
	if got := c.all(prefix+"/balances/2?limit=1", "history", "available"); !slices.Equal(got, []string{"60", "30", "10"}) {
		t.Errorf("the balances were %v", got)
	}
	c.get(prefix+"/balances/7").want("available", "0", "history.items", "[]")
}

// aroundTheAPI draws the operations that package web serves.
func aroundTheAPI(t *testing.T, tn *actortest.Town, c *client) {
	tokens, err := token.Open(t.TempDir(), nil)
	must(t, err)
	auditor, err := tokens.Add("checker", true)
	must(t, err)
	l, err := web.Listen("127.0.0.1:0")
	must(t, err)
	server, err := web.Serve(t.Context(), l, web.Config{
		Tokens: tokens, API: c.handler, Town: tn.Actors(), Rooms: []string{actortest.Room}, Log: c.cfg.Log, Logger: slog.New(slog.DiscardHandler),
		Render:   func(e events.Event) ([]byte, error) { return EventJSON(c.cfg.Catalog, e) },
		Progress: func(context.Context) ([]projections.Progress, error) { return nil, nil },
	})
	must(t, err)
	defer server.Close(t.Context())
	c.handler = server
	bearer := "Bearer " + auditor.Secret
	c.get("/healthz")
	c.get("/readyz")
	c.do(200, "GET", "/metrics", "", "Authorization", bearer)
	c.do(200, "GET", prefix+"/session", "", "Authorization", bearer).want("role", `"read_only"`)
	c.do(401, "GET", prefix+"/session", "")

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+l.Addr().String()+prefix+"/stream?after=0", nil)
	must(t, err)
	r.Header.Set("Authorization", bearer)
	stream, err := http.DefaultClient.Do(r)
	must(t, err)
	defer stream.Body.Close()
	for lines := bufio.NewScanner(stream.Body); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			c.check(r, "", stream.StatusCode, stream.Header, data)
			c.do(200, "GET", prefix+"/events?limit=1", "", "Authorization", bearer).want("items.0", data)
			return
		}
	}
	t.Error("the stream gave no event")
}

func TestBadRequests(t *testing.T) {
	tn, c := newTown(t)
	before := len(tn.Events())
	for _, tc := range []struct {
		status     int
		body, says string
	}{
		{400, ``, "not JSON"},
		{400, `{"kind":"back"} {}`, "not JSON"},
		{400, `[]`, "JSON object"},
		{400, `{"kind":"back","memebr":2}`, `no field "memebr"`},
		{400, `{"kind":"back","member":2,"member":1}`, "twice"},
		{400, `{"kind":"back","member":"2"}`, "member: it must be a whole number"},
		{400, `{"kind":"walk","member":2,"to":[1,null]}`, "to: it must be a tile"},
		{400, `{"kind":"route","member":2,"tiles":[null]}`, "each item a tile"},
		{422, `{"member":2}`, "kind: it must be one of"},
		{422, `{"kind":"walk","member":2,"to":null}`, "to: a walk needs it"},
		{422, `{"kind":"back","member":2,"leader":1}`, "takes only"},
		{422, `{"kind":"gather","members":[],"to":[1,1]}`, "empty"},
		{422, `{"kind":"follow","member":2,"leader":1,"limit_seconds":9223372037}`, "from 1 to"},
		{422, `{"kind":"step","member":2,"direction":"sideways"}`, "no direction"},
	} {
		if got := c.do(tc.status, "POST", plaza+"/commands", tc.body).Get("detail").Str; !strings.Contains(got, tc.says) {
			t.Errorf("%s: %q lacks %q", tc.body, got, tc.says)
		}
	}
	for _, query := range []string{"limit=0", "limit=1001", "member=", "member=x", "order=up", "after=-1", "cursor=x", "since=noon", "status=fine", "by=a&by=b", "type=%5B", "typo=1"} {
		name, _, _ := strings.Cut(query, "=")
		c.do(400, "GET", prefix+"/events?"+query, "").want("parameter", strconv.Quote(name))
	}
	c.do(400, "POST", plaza+"/commands", `{"kind":"back","member":2}`, keyHeader, "")
	c.do(400, "GET", plaza+"/at/noon", "")
	c.do(404, "PUT", prefix+"/rooms/other/locations/a", `{"region":"xy:1,1"}`)
	c.do(404, "GET", prefix+"/nothing", "")
	if got := c.do(405, "POST", plaza, "").header.Get("Allow"); got != "GET, HEAD" {
		t.Errorf("Allow is %q", got)
	}
	wantNoChange(t, tn, before)
}
