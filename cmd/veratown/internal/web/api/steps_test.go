package api

import (
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func TestTheDocumentDescribesARulesSteps(t *testing.T) {
	const steps = `["say Hi",{"one_of":["wait 2s",["say A","say B"],[]]},{"each":"hall","do":["tell {member} Hi"]}]`
	tn, c := newTown(t)
	tn.Expect(1, "location add hall xy:5,5", "Added")
	c.do(201, "PUT", plaza+"/rules/a", `{"on":"enter hall","do":`+steps+`,"else":"say No"}`).want("do", steps, "else", `["say No"]`)
	c.do(422, "PUT", plaza+"/rules/a", `{"on":"enter hall","do":["say Hi","sya Hi"]}`).want("path", `"do/1"`)

	all, err := compiler()
	must(t, err)
	schema, err := all.Compile("urn:openapi#/components/schemas/rules.Step")
	must(t, err)
	for _, wrong := range []string{`5`, `["say Hi"]`, `{"oneof":["say Hi"]}`, `{"one_of":[[7]]}`, `{"each":"hall","do":[{"Line":"say Hi"}]}`} {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(wrong))
		must(t, err)
		if schema.Validate(value) == nil {
			t.Errorf("%s passes for a step", wrong)
		}
	}
}
