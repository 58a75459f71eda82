package gamekit

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/events/memlog"
)

const typingsFile = "veratown.d.ts"

// commonTypings is the part of the typings that is the same for all games, but for two lists.
//
//go:embed typings.d.ts
var commonTypings string

// A Town says what kind of town a game is for. The zero value suits a game that you trust.
type Town struct {
	// Engine runs scripts. The default runs them in this process.
	Engine script.Engine
	// Features are the town's, besides the built-in ones.
	Features []func() feature.Feature
}

// importsTypings matches a JSDoc import of the typings.
var importsTypings = regexp.MustCompile(`["'][./]+veratown(\.js|\.d\.ts)?["']`)

// Refresh brings a folder's veratown.d.ts up to date, if it has one or its script names one.
// It leaves them alone while the script can't be read.
func (t Town) Refresh(ctx context.Context, g *gamefile.Game) (changed bool, err error) {
	if g.Dir == "" {
		return false, nil
	}
	path := filepath.Join(g.Dir, typingsFile)
	old, missing := os.ReadFile(path)
	if missing != nil && !slices.ContainsFunc(slices.Collect(maps.Values(g.Definition.Files)), importsTypings.MatchString) {
		return false, nil
	}
	text, err := t.typings(ctx, g.Definition)
	if _, broken := errors.AsType[*feature.Refusal](err); broken {
		return false, nil
	} else if err != nil || text == strings.ReplaceAll(string(old), "\r\n", "\n") {
		return false, err
	}
	return true, os.WriteFile(path, []byte(text), 0o666)
}

// An outline is what a script offers.
type outline struct {
	Commands []struct {
		Name string
		Args []string
	}
	On, Timers []string
}

// check has a town without a room check a game that has only a key and these files.
func (t Town) check(ctx context.Context, key string, files map[string]string) (outline, error) {
	var offer struct{ Outline outline }
	town, err := actors.Start(ctx, actors.Config{Log: memlog.New(), Scripts: t.Engine, Features: t.Features})
	if err != nil {
		return offer.Outline, err
	}
	defer func() {
		town.Stop()
		<-town.Done()
	}()
	args := map[string]any{"game": world.Game{Key: key, Name: key, Version: "1", Files: files}, "dry_run": true}
	result, err := town.Do(ctx, actors.Request{Room: "room", Command: "game add", Args: args, Wait: time.Minute})
	if err == nil {
		err = json.Unmarshal(result.Value, &offer)
	}
	return offer.Outline, err
}

func (t Town) typings(ctx context.Context, g world.Game) (string, error) {
	o, err := t.check(ctx, "script", g.Files)
	if err != nil {
		return "", err
	}
	features := actors.Features(t.Features...)
	var commands, conditions []string
	for _, c := range scriptable(features) {
		commands = append(commands, item(c.Name+" "+c.Usage, c.Summary))
	}
	for _, c := range gameConditions() {
		conditions = append(conditions, item(c.Usage, c.Summary))
	}
	var text strings.Builder
	text.WriteString(strings.NewReplacer(
		"{{commands}}", "All but `say`, `tell`, `var` and `game send` must be under `may` in game.yaml.\n   *\n   * "+strings.Join(commands, "\n   * "),
		"{{conditions}}", strings.Join(conditions, "\n   * "),
	).Replace(commonTypings))
	writeHandlers(&text, features)
	writeKeys(&text, g)
	writeOutline(&text, o)
	return text.String(), nil
}

// gameConditions lists the conditions that member.is can decide.
func gameConditions() []world.ConditionForm {
	return slices.DeleteFunc(world.ConditionForms(), func(c world.ConditionForm) bool { return c.Name == "chance" })
}

// item returns one of a list in a comment.
func item(usage, summary string) string {
	return comment("- `" + strings.TrimSpace(usage) + "` " + summary)
}

// comment returns text in a form that can't end a comment.
func comment(text string) string { return strings.ReplaceAll(feature.Plain(text), "*/", "* /") }

func writeHandlers(w *strings.Builder, features []feature.Feature) {
	w.WriteString("\n/** What a game can have under `on`. */\nexport interface Handlers<S, M> {\n")
	for _, h := range handlers(features) {
		fmt.Fprintf(w, "  /** %s */\n  %s?: Handler<S, M, %s>;\n", comment(h.doc), property(h.name), object(h.event))
	}
	w.WriteString("  /** A rule's step `game send <game> <name> [@<member>]` calls any other, with `{ member }`, which may be `null`. */\n")
	w.WriteString("  [name: string]: Handler<S, M, any> | undefined;\n}\n")
}

func writeKeys(w *strings.Builder, g world.Game) {
	keys := map[string][]string{}
	for _, l := range g.Locations {
		keys["location"] = append(keys["location"], literal(l.Key))
	}
	for _, d := range g.Doors {
		keys["door"] = append(keys["door"], literal(d.Key))
	}
	for _, texts := range g.Texts {
		for key := range texts {
			keys["text"] = append(keys["text"], literal(key))
		}
	}
	w.WriteString("\n/** The `inputs` of game.yaml. */\nexport interface Inputs {\n")
	for _, in := range g.Inputs {
		if in.Help != "" {
			fmt.Fprintf(w, "  /** %s */\n", comment(in.Help))
		}
		fmt.Fprintf(w, "  readonly %s: %s;\n", property(in.Key), cmp.Or(valueTypes[in.Type], "string"))
		if keyTypes[in.Type] != "" { // the owner chooses the key
			keys[in.Type] = append(keys[in.Type], literal(in.Key), "Other")
		}
	}
	w.WriteString("}\n\n/** Its `variables`. */\nexport interface Variables {\n")
	for _, v := range g.Variables {
		fmt.Fprintf(w, "  %s: %s;\n", property(v.Key), cmp.Or(valueTypes[cmp.Or(v.Type, "number")], "string"))
	}
	fmt.Fprintf(w, "}\n\n/** The keys of its `locations`. */\nexport type LocationKey =%s;\n", union(keys["location"]))
	fmt.Fprintf(w, "/** The keys of its `doors`. */\nexport type DoorKey =%s;\n", union(keys["door"]))
	fmt.Fprintf(w, "/** The keys of its `texts`. */\nexport type TextKey =%s;\n", union(keys["text"]))
}

// valueTypes has the types of inputs, variables and arguments that are not strings.
var valueTypes = map[string]string{"number": "number", "time": "number", "flag": "boolean", "member": "Member"}

func writeOutline(w *strings.Builder, o outline) {
	var timers []string
	for _, name := range o.Timers {
		timers = append(timers, literal(name))
	}
	fmt.Fprintf(w, "/** The names of the `timers` in game.js. */\nexport type TimerName =%s;\n", union(timers))
	w.WriteString("\n/** Its `commands`, with the types that their `args` give. */\nexport interface Commands<S, M> {\n")
	for _, c := range o.Commands {
		var fields []string
		for _, arg := range c.Args {
			name, kind, _ := strings.Cut(strings.NewReplacer("?", "", " ", "").Replace(arg), ":")
			if strings.Contains(arg, "?") {
				name += "?"
			}
			fields = append(fields, name+": "+cmp.Or(valueTypes[kind], "string"))
		}
		fmt.Fprintf(w, "  %s?: Command<S, M, %s>;\n", property(c.Name), object(strings.Join(fields, "; ")))
	}
	w.WriteString("  [word: string]: Command<S, M, Record<string, any>> | undefined;\n}\n")
}

func object(fields string) string {
	if fields == "" {
		return "{}"
	}
	return "{ " + fields + " }"
}

// union returns the type of one of these, to follow a "=". Of none, that is any string.
func union(types []string) string {
	if types == nil {
		return " string"
	}
	return "\n  | " + strings.Join(slices.Compact(slices.Sorted(slices.Values(types))), "\n  | ")
}

// literal returns text in quotes, for TypeScript or YAML.
func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return string(quoted)
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func property(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return literal(name)
}
