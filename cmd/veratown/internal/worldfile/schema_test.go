package worldfile

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"
)

var update = flag.Bool("update", false, "rewrite docs/world.schema.json")

const repository = "../../../../"

func TestTheCommittedSchemaIsFresh(t *testing.T) {
	const path = repository + "docs/world.schema.json"
	want, err := Schema()
	if err == nil && *update {
		err = os.WriteFile(path, want, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if readText(t, path) != string(want) {
		t.Error("docs/world.schema.json is out of date: run go test ./cmd/veratown/internal/worldfile -run Fresh -update")
	}
}

// validator returns a function that checks a file against the schema, as an editor does.
func (tn town) validator() func(text string) error {
	text, err := Schema(signs)
	tn.must(err)
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	tn.must(err)
	compiler := jsonschema.NewCompiler()
	tn.must(compiler.AddResource("urn:world", doc))
	schema, err := compiler.Compile("urn:world")
	tn.must(err)
	return func(text string) error {
		var value any
		tn.must(yaml.Unmarshal([]byte(text), &value))
		data, err := json.Marshal(value)
		tn.must(err)
		value, err = jsonschema.UnmarshalJSON(bytes.NewReader(data))
		tn.must(err)
		return schema.Validate(value)
	}
}

func TestFilesAndTheirExportsPassTheSchema(t *testing.T) {
	validate := newTown(t, 0).validator()
	files := map[string]string{
		"as typed": ruleHead + "      - wait: 2s\n      - say Score: 5\n      - '!Say Hi'\n    if: not admin\n    else: say No\n    cooldown: 0\n    disabled: yes\n",
		"outside":  `x-signs: [{key: 7, Words: Stop, size: [3, 4], seal: "AQI=", hung: "2026-01-02T03:04:05Z", weight: 0.5, painter: 7}]`,
	}
	for _, pattern := range []string{repository + "games/*.yaml", "testdata/*.yaml", "../cli/testdata/world.yaml", "../archive/testdata/release1/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		if paths == nil {
			t.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			files[path] = readText(t, path)
		}
	}
	for name, text := range files {
		tn := newTown(t, 0)
		tn.apply(text)
		for _, text := range []string{text, tn.export()} {
			if err := validate(text); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestTheSchemaFindsTypos(t *testing.T) {
	validate, text := newTown(t, 0).validator(), readText(t, "testdata/rules.yaml")
	if err := validate(text); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{"rules:", "rulez:"}, {"cooldown:", "cooldwon:"}, {"cooldown: 10s", "cooldown: 10"}, {"per: member", "per: members"},
		{"on: emote", "on: emoet"}, {"in:bin", "inn:bin"}, {"one_of:", "oneof:"}, {"each:", "eahc:"},
		{"- wait 2s", "- wiat 2s"}, {"- wait 2s", "- wiat: 2s"}, {"- wait 2s", "- waiter"}, {"map teleport", "map telport"},
		{"credits grant", "credits give"}, {"door open", "door remove"}, {"key: vault, ", ""}, {"    on: emote search bin\n", ""},
		{"rules:", "format: 1\nrules:"},
	} {
		if validate(strings.Replace(text, c[0], c[1], 1)) == nil {
			t.Errorf("%q passes in place of %q", c[1], c[0])
		}
	}
}
