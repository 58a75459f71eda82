package api

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
)

// zipped returns the body of a request to install a game with these two files.
func zipped(t *testing.T, manifest, script string, fields object) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range map[string]string{"game.yaml": "key: toy\n" + manifest, "game.js": script} {
		w, err := archive.Create(name)
		must(t, err)
		_, err = w.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	fields["zip"] = packed.Bytes()
	return string(jsonOf(fields))
}

func installing(_ *testing.T, _ *actortest.Town, c *client) {
	const install = plaza + "/install"
	c.get(prefix+"/games").want("items.#.key", `["cards","levers","race"]`, "items.0.footprint", "[]", "items.2.footprint.#", "336")
	c.do(200, "POST", install, `{"shipped":"race","dry_run":true}`).
		want("at", "[1,1]", "rights.3.text", `"move members"`, "inputs.3.value", `"race.crown"`, "problems", "")
	c.do(404, "GET", plaza+"/games/race/review", "")
	c.do(200, "POST", install, `{"shipped":"race","dry_run":true,"set":{"runners":"9"}}`).want("problems.#.path", `["set/runners"]`)
	c.do(200, "POST", install, `{"shipped":"race","dry_run":true,"at":[30,1]}`).want("problems.0.path", `"at"`, "problems.0.fits", "[19,1]")
	c.do(422, "POST", install, `{"shipped":"race","at":[30,1]}`).want("parameter", `"at"`)
	c.do(200, "POST", install, `{"shipped":"race","at":[10,10],"set":{"runners":"2"},"revision":0}`)
	c.do(409, "POST", install, `{"shipped":"race","revision":0}`).want("code", `"stale_revision"`)
	c.do(200, "POST", install, `{"installed":"race","set":{"wins":"5"},"revision":1}`)
	c.get(plaza+"/games/race/review").want("at", "[10,10]", "inputs.0.value", `"2"`, "inputs.2.value", `"5"`, "revision", "2")
	c.do(404, "POST", install, `{"shipped":"."}`)
	c.do(422, "POST", install, `{"shipped":"race","installed":"race"}`)
}

func TestAZipIsReviewedOrRefusedWithItsFileAndLine(t *testing.T) {
	const install = plaza + "/install"
	_, c := newTown(t)
	for body, want := range map[string]string{
		`{"zip":"AAAA","zip_name":"notes.zip"}`:                                "notes.zip: this is neither",
		zipped(t, "version: 1\n", "export default {\n(}", object{}):            "game.js:2",
		zipped(t, "version: 1\nmay: [dance]\n", "export default {}", object{}): "game.yaml:3",
	} {
		if got := c.do(422, "POST", install, body).want("code", `"bad_game"`).Get("detail").Str; !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
	c.do(200, "POST", install, zipped(t, "version: 1\ninputs: [{key: fee, type: number}]", "export default {}", object{"dry_run": true})).
		want("problems", `[{"path":"set/fee","detail":"Input fee has no value."}]`)
	c.do(200, "POST", install, zipped(t, "version: 1\nmay: [map teleport]", "export default {}", object{}))
	c.do(200, "POST", install, zipped(t, "version: 2\nmay: [map teleport, room kick]", "export default { on: { chat() {} } }", object{"dry_run": true})).
		want("replaces", `"1"`, "rights.#(new==true)#.text", `["read what members say aloud in the room","put members out of the room"]`)
}

func TestAReviewHasTheLastErrorsAndNoSecret(t *testing.T) {
	tn, c := newTown(t)
	c.do(200, "POST", plaza+"/install", zipped(t, "version: 1", `export default { commands: {
		trip: { run() { throw new Error("A" + "wolf") } },
		peek: { private: true, run() { throw new Error("A" + "seer") } },
		rest: { run(g, { member }) { g.tell(member, "Rested") } },
	} }`, object{}))
	tn.Expect(2, "trip", "went wrong")
	tn.Expect(2, "peek", "went wrong")
	tn.Expect(2, "rest", "Rested")
	tn.Expect(2, "trip", "went wrong")
	const show = `{"command":"game show toy"}`
	logged := len(tn.Events())
	c.do(200, "POST", do, show).want("result.errors.#.line", "[2,3,2]")
	c.auditor().do(403, "POST", do, show)
	if n := len(tn.Events()) - logged; n != 0 {
		t.Errorf("reading a game's errors logged %d events", n)
	}

	c.as.ReadOnly = true
	before := len(tn.Events())
	review := c.get(plaza+"/games/toy/review").want("errors.#.line", "[2,2]", "errors.0.file", `"game.js"`)
	if about := c.do(200, "POST", plaza+"/do", `{"command":"game about toy"}`); strings.Contains(review.Raw+about.Raw, "Awolf") {
		t.Error("an error's message can be read")
	}
	c.do(403, "POST", plaza+"/do", `{"command":"game state toy"}`)
	c.do(403, "POST", plaza+"/install", `{"shipped":"cards"}`)
	if len(tn.Events()) != before {
		t.Error("reading has added to the log")
	}
}
