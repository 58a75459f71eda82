package gamefile

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/worldfile"
)

// notForAuthors has the fields of a game's definition that game.yaml can't have, and why.
var notForAuthors = map[string]string{
	"set":      `an owner sets the inputs, with "veratown game add --set"; here an input can have a "default"`,
	"files":    "a game's modules are the .js files in its folder, and need no list",
	"disabled": `an owner disables a game, with "!game disable"`,
}

const roomWide = "this is for the whole room, so a game can't have it; its owner can, in a world file"

// newManifest returns a struct with the fields of game.yaml, and the keys that it refuses.
func newManifest(extra []func() feature.Feature) (manifest reflect.Value, refused map[string]string) {
	refused = map[string]string{}
	for _, f := range actors.Features(extra...) {
		for _, k := range f.Kinds {
			refused[k.Section] = roomWide
		}
	}
	var fields []reflect.StructField
	for _, field := range worldfile.GameFields(extra...) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		refused[key] = notForAuthors[key]
		if refused[key] == "" {
			fields = append(fields, field)
		}
	}
	return reflect.New(reflect.StructOf(fields)), refused
}

func (g *Game) readManifest(extra []func() feature.Feature) error {
	manifest, refused := newManifest(extra)
	g.doc = config.ParseDocument("game", g.pathOf(manifestFile), g.files[manifestFile], manifest.Interface(), refused)
	if err := g.doc.Err(); err != nil {
		return err
	}
	for field, value := range manifest.Elem().Fields() {
		if field.Name != "Rules" {
			reflect.ValueOf(&g.Definition).Elem().FieldByName(field.Name).Set(value)
		}
	}
	rules, err := json.Marshal(manifest.Elem().FieldByName("Rules").Interface())
	if err != nil {
		return err
	}
	if err := json.Unmarshal(rules, &g.Definition.Rules); err != nil {
		return err
	}
	worldfile.RequireTriggers(g.doc, rules)
	for i, row := range g.Definition.Map.Rows {
		if strings.Contains(row, "\n") {
			g.doc.Problemf("map/rows/"+strconv.Itoa(i), `rows: write each as an item in "quotes", or put them in %s`, mapFile)
		}
	}
	return g.doc.Err()
}
