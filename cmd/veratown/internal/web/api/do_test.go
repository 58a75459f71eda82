package api

import (
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/veratown-bot/veratown/actors/actortest"
)

const do = plaza + "/do"

func doing(t *testing.T, tn *actortest.Town, c *client) {
	first := c.do(200, "POST", do, `{"command":"credits grant @2 5"}`, keyHeader, "k").
		want("done", "true", "result.available", "5", "text", `"Granted 5 credits to Member #2, who has 5 credits."`)
	c.do(200, "POST", do, `{"command":"credits grant @2 5"}`, keyHeader, "k").want("id", first.Get("id").Raw, "repeated", "true", "result.available", "5")
	c.do(422, "POST", do, `{"command":"credits grant @2 6"}`, keyHeader, "k").want("code", `"key_reused"`)
	c.do(200, "POST", do, `{"command":"credits grant","args":{"member":2,"amount":2}}`).want("result.available", "7")
	c.do(409, "POST", do, `{"command":"credits grant","args":{"member":"Member","amount":2}}`).want("code", `"ambiguous_member"`)
	c.get(prefix+"/explain/"+first.Get("id").Str).want("nodes.0.event.by", `"token:planner"`)
	c.do(200, "POST", do, `{"command":"!friend of mine"}`).want("text", `"Hello, of mine."`, "result", "")

	before := len(tn.Events())
	for _, tc := range []struct {
		status     int
		body, code string
	}{
		{422, `{}`, "invalid"},
		{422, `{"command":"dance"}`, "unknown_command"},
		{422, `{"command":"credits grant @2 lots"}`, "invalid"},
		{422, `{"command":"credits grant","args":{"member":2,"amuont":1}}`, "invalid"},
		{422, `{"command":"credits grant @2","args":{"amount":1}}`, "unknown_command"},
		{422, `{"command":"who","wait_seconds":31}`, "invalid"},
		{400, `{"command":"who","args":[]}`, "bad_json"},
		{400, `{"comand":"who"}`, "bad_json"},
		{403, `{"command":"credits daily"}`, "members_only"},
	} {
		c.do(tc.status, "POST", do, tc.body).want("code", `"`+tc.code+`"`)
	}
	wantNoChange(t, tn, before)

	before = len(tn.Events())
	c.auditor().do(200, "POST", do, `{"command":"credits @2"}`).want("result.available", "7", "id", "")
	c.auditor().do(403, "POST", do, `{"command":"credits grant @2 1"}`).want("code", `"read_only"`)
	c.auditor().do(403, "POST", do, `{"command":"friend"}`)
	if len(tn.Events()) != before {
		t.Error("a read-only token has added to the log")
	}

	all := c.get(prefix+"/commands").want(`items.#(name=="friend").feature`, `"x-signs"`, `items.#(name%"friend *")#`, "[]")
	grant := all.Get(`items.#(name=="credits grant")`)
	answer{grant, t, nil}.want("arguments.required", `["member","amount"]`, "result.properties.available.type", `"integer"`, "read_only", "false")
	for _, schema := range append(all.Get("items.#.result").Array(), all.Get("items.#.arguments").Array()...) {
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(schema.Raw))
		must(t, err)
		compiler := jsonschema.NewCompiler()
		must(t, compiler.AddResource("urn:schema", doc))
		_, err = compiler.Compile("urn:schema")
		must(t, err)
	}
}

func waiting(_ *testing.T, tn *actortest.Town, c *client) {
	later := c.do(202, "POST", do, `{"command":"sign paint"}`).want("done", "false").header.Get("Location")
	c.get(later).want("done", "false")
	c.auditor().do(404, "GET", later, "")
	c.get(later+"?wait_seconds=15").want("done", "true", "text", `"It is dry."`)
	c.do(400, "GET", later+"?wait_seconds=NaN", "")
	c.do(200, "POST", do, `{"command":"sign paint","wait_seconds":30}`).want("text", `"It is dry."`)

	const once = `{"command":"sign paint","wait_seconds":0}`
	began := tn.Now()
	c.do(202, "POST", do, once, keyHeader, "p")
	if waited := tn.Now().Sub(began); waited >= time.Second {
		c.t.Errorf("it waited %s", waited)
	}
	c.do(202, "POST", do, once, keyHeader, "p").want("repeated", "true")
	tn.Wait(time.Minute)
	c.do(200, "POST", do, once, keyHeader, "p").want("text", `"It is dry."`)
}

func naming(t *testing.T, tn *actortest.Town, c *client) {
	known := c.get(plaza + "/members/2").Get("name").Raw
	tn.Leave(2)
	c.auditor().get(prefix+"/names?members=2,77").want("items", `[{"member":2,"name":`+known+`}]`)
	_, err := tn.Actors().Forget(2)
	must(t, err)
	c.get(prefix+"/names?members=2").want("items", "[]")
	c.do(400, "GET", prefix+"/names", "")
	c.do(400, "GET", prefix+"/names?members=2,x", "")
}
