package api

import (
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
)

func defining(t *testing.T, tn *actortest.Town, c *client) {
	const all, exit = plaza + "/x-signs", plaza + "/x-signs/exit"
	c.get(all).want("items", "[]")
	c.do(201, "PUT", exit, `{"text":"Out","every":"90s"}`, "If-None-Match", "*").want("key", `"exit"`, "every", `"1m30s"`, "revision", "1")
	seen := c.get(exit)
	c.do(200, "PUT", exit, seen.Raw).want("revision", "1")
	tn.Command(1, "sign edit exit Away")

	before := len(tn.Events())
	c.do(409, "PUT", exit, seen.Raw).want("code", `"stale_revision"`, "revision", "2")
	c.do(412, "PUT", exit, `{"text":"Out"}`, "If-Match", seen.header.Get("ETag")).want("code", `"stale_revision"`)
	c.do(412, "PUT", exit, `{"text":"Out"}`, "If-None-Match", "*")
	c.do(412, "DELETE", exit, "", "If-Match", `"1"`)
	c.do(400, "DELETE", exit, "", "If-Match", "soon").want("parameter", `"If-Match"`)
	c.do(400, "PUT", exit, `{"text":"Out","evrey":"1s"}`).want("parameter", `"evrey"`)
	c.do(400, "PUT", exit, `{"text":5}`).want("parameter", `"text"`)
	c.do(400, "PUT", exit, `{"text":"Out","revision":"2"}`).want("parameter", `"revision"`)
	for _, body := range []string{`{}`, `{"text":"Out","every":"often"}`, `{"key":"other","text":"Out"}`} {
		c.do(422, "PUT", exit, body).want("code", `"invalid"`)
	}
	c.auditor().do(403, "DELETE", exit, "")
	c.auditor().get(exit).want("text", `"Away"`)
	wantNoChange(t, tn, before)

	c.do(200, "PUT", exit, `{"text":"Gone"}`, "If-Match", `"2"`).want("revision", "3", "every", "")
	c.do(201, "PUT", all+"/b", `{"text":"B"}`, keyHeader, "b")
	c.do(201, "PUT", all+"/b", `{"text":"B"}`, keyHeader, "b").want("revision", "1")
	c.do(201, "PUT", all+"/a", `{"text":"A"}`)
	c.do(409, "PUT", all+"/c", `{"text":"C"}`).want("code", `"too_many"`)
	if got := c.all(all+"?limit=2", "@this", "key"); !slices.Equal(got, []string{"a", "b", "exit"}) {
		t.Errorf("the signs are %v", got)
	}
	c.do(204, "DELETE", exit, "", "If-Match", `"3"`)
	c.do(404, "GET", exit, "")
	c.do(200, "POST", do, `{"command":"undo"}`)
	c.get(exit).want("text", `"Gone"`, "revision", "4")

	c.do(201, "PUT", plaza+"/features/x-signs", `{"enabled":false}`)
	c.do(409, "PUT", exit, `{"text":"Out"}`).want("code", `"feature_off"`)
	c.do(204, "DELETE", plaza+"/features/x-signs", "")
	c.get(exit)
}

func setting(_ *testing.T, tn *actortest.Town, c *client) {
	const motd = plaza + "/motd"
	none := c.get(motd).want("@this", `""`)
	c.do(201, "PUT", motd, `"Hello"`, "If-Match", none.header.Get("ETag"))
	c.do(412, "PUT", motd, `"Late"`, "If-Match", none.header.Get("ETag"))
	c.do(200, "PUT", motd, `" Welcome "`).want("@this", `"Welcome"`)
	tn.Expect(2, "motd show", "Welcome")
	c.do(400, "PUT", motd, `{"text":"Hi"}`)
	c.do(400, "PUT", motd, `null`)
	c.do(204, "DELETE", motd, "")
	c.do(404, "DELETE", motd, "")
}

// building writes doors and locations both as the world file has them, and as they are read.
func building(_ *testing.T, _ *actortest.Town, c *client) {
	const vault = plaza + "/doors/vault"
	c.do(201, "PUT", plaza+"/locations/dock", `{"key":"dock","region":"xy:1,1","marks":"avoid,no-travel"}`).want("marks", `["no-travel","avoid"]`)
	c.do(409, "PUT", vault, `{"tile":"xy:10,10","access":["group:vip"]}`).want("code", `"unknown_group"`)
	c.do(201, "PUT", plaza+"/groups/vip", `{"members":[2]}`)
	c.do(201, "PUT", vault, `{"tile":"xy:10,10","time":"1m","inside":"rect:9,11,11,12","access":["group:vip"]}`).
		want("tile", "[10,10]", "open_seconds", "60", "keypad.#", "8")
	c.do(200, "PUT", vault, c.get(vault).Raw).want("revision", "1")
	c.do(409, "DELETE", plaza+"/groups/vip", "").want("code", `"in_use"`)
	c.do(200, "PUT", vault, `{"tile":[10,10],"keypad":[[9,10]],"open_seconds":1.5}`).want("keypad", "[[9,10]]", "open_seconds", "1.5", "revision", "2")
	for _, rest := range []string{`"access":[]`, `"keypad":[]`, `"keypad":[[40,0]]`, `"time":"5s","open_seconds":6`} {
		c.do(422, "PUT", vault, `{"tile":[10,10],`+rest+`}`)
	}
	c.get(plaza+"/doors").want("items.#.revision", "[2]")
	c.do(204, "DELETE", vault, "")
}

func TestEveryKindIsServed(t *testing.T) {
	_, c := newTown(t)
	for _, f := range actors.Features() {
		for _, k := range f.Kinds {
			c.do(200, "POST", do, `{"command":"feature enable `+f.Name+`"}`)
			c.get(plaza + "/" + k.Section)
		}
	}
}

func TestAReadOnlyTokenGetsNoCodeOrPrivateItemData(t *testing.T) {
	tn, c := newTown(t)
	tn.Command(1, "door add vault xy:10,10")
	tn.Command(1, "door code vault guest hunter2")
	const set = plaza + "/itemsets/gown"
	for _, text := range []string{"hunter3", "hunter4"} {
		c.do(200, "POST", do, `{"command":"world save","args":{"kind":"itemset","definition":
			{"key":"gown","pieces":[{"group":"Cloth","asset":"TShirt1","craft":{"Name":"`+text+`"}}]}}}`)
	}
	c.do(200, "PUT", set, c.get(set).Raw).want("revision", "2")

	auditor := c.auditor()
	answers := []string{auditor.get(set).Raw, auditor.get(plaza + "/doors/vault").Raw, auditor.get(prefix + "/events?limit=1000").Raw}
	for _, f := range actors.Features() {
		for _, command := range f.Commands {
			if command.Traits&feature.ReadOnly == 0 {
				continue
			}
			for _, args := range []string{"", " vault", " gown", " door vault", " itemset gown"} {
				answers = append(answers, auditor.try("POST", do, `{"command":"`+command.Name+args+`"}`).Body.String())
			}
		}
	}
	for _, a := range answers {
		if strings.Contains(a, "hunter") {
			t.Errorf("a secret is in %.600s", a)
		}
	}
}
