package host

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/jsonplace"
)

const historyPage = 10

// pastTense maps each verb of a [world.Change] to its past tense.
var pastTense = map[string]feature.Text{"add": feature.Textf("added"), "change": feature.Textf("changed"), "remove": feature.Textf("removed")}

func (h *core) worldCommands() []feature.Command {
	const program = feature.Admin | feature.NoChat
	return []feature.Command{
		feature.DefineLater("undo", "Take back your last change of definitions. Say it again for the one before.", h.undo, feature.Admin),
		feature.Define("history", "Show who changed a definition.", h.showHistory, feature.Admin|feature.ReadOnly),
		feature.DefineLater("world apply", "Make the room's definitions those of a world file, all or nothing.", h.apply, program),
		feature.DefineLater("world save", "Save one definition of any kind, whole.", h.save, program),
		feature.DefineLater("world remove", "Remove one definition of any kind.", h.remove, program),
	}
}

// difference is the result of a command that changes several definitions.
type difference struct {
	world.Diff
	text feature.Text
}

func (d difference) Text() feature.Text { return d.text }

// differenceOf returns the result of a command that only programs give. Its text is English.
func differenceOf(title string, diff world.Diff) difference {
	var changes, notes []feature.Text
	for _, c := range diff.Changes {
		changes = append(changes, feature.Textf("%s %s", pastTense[c.Verb], c.What))
	}
	for _, p := range diff.Problems {
		notes = append(notes, feature.Textf("%s", p.Text))
	}
	for _, warning := range diff.Warnings {
		notes = append(notes, feature.Textf("%s", warning))
	}
	return difference{diff, summarize(feature.Textf("%s", title), changes, notes)}
}

// summarize lists the first changes after a title, and the first notes below it.
func summarize(title feature.Text, changes, notes []feature.Text) feature.Text {
	const most = 10
	if more := len(changes) - most; more > 0 {
		changes = append(changes[:most], feature.Textf("and %d more", more))
	} else if changes == nil {
		changes = append(changes, feature.Textf("nothing changed"))
	}
	return feature.Lines(feature.Textf("%s: %s.", title, changes), feature.Lines(notes[:min(len(notes), most)]...))
}

func (h *core) undo(ctx feature.Context, by feature.Caller, args struct {
	Change string `arg:"change,option" usage:"-" help:"The ID of anyone's change, in place of your last."`
}, done func(difference, error)) error {
	h.whenSettled(func() {
		u, conflict, err := h.world.Undo(cmp.Or(args.Change, h.world.LastChange(by.By)))
		if conflict != nil {
			err = feature.Refuse("changed_since", "I took nothing back, since %s has been changed since, by %s, %s.",
				h.Rules.Label(conflict.Kind, conflict.Key), author(conflict.By), feature.When(conflict.At, ctx.Now()))
		}
		if err != nil {
			done(difference{}, err)
			return
		}
		diff := h.world.Definitions.Diff(u.Verdict)
		var changes []feature.Text
		for i, edit := range u.Edits {
			changes = append(changes, feature.Textf("%s %s", pastTense[diff.Changes[i].Verb], h.Rules.Label(edit.Kind, edit.Key)))
		}
		h.commit(u.Edits, store.Undone{Change: u.Change})
		done(difference{diff, summarize(feature.Textf("Undone"), changes, u.Warnings)}, nil)
	})
	return nil
}

// author returns who an event is by, for a text.
func author(by string) any {
	if n, err := strconv.Atoi(strings.TrimPrefix(by, "member:")); err == nil {
		return bc.MemberNumber(n)
	} else if by == events.ByCLI {
		return feature.Textf("the command line")
	} else if kind, key, _ := strings.Cut(by, ":"); kind == "rule" || kind == "game" {
		return feature.Textf("%s %s", feature.Listed(kind), key)
	}
	return by
}

type revision struct {
	By       string    `json:"by"`
	At       time.Time `json:"at"`
	Revision int       `json:"revision"`
	// Command is the correlation of the command that made it.
	Command string `json:"command"`
	world.Change
	// Definition is as the change left it, with its private parts sealed.
	Definition json.RawMessage `json:"definition,omitempty"`
	Undo       bool            `json:"undo,omitempty"`
	Undone     bool            `json:"undone,omitempty"`
	// Others counts the further edits of that command.
	Others int `json:"others,omitempty"`
}

type revisions struct {
	Items []revision `json:"items"`
	text  feature.Text
}

func (r revisions) Text() feature.Text { return r.text }

func (h *core) kind(name string) (store.Kind, error) {
	var all []string
	for _, k := range h.Rules.Kinds {
		if slices.Contains([]string{k.Name(), k.Section, k.Word}, strings.ToLower(name)) && name != "" {
			return k, nil
		}
		all = append(all, k.Name())
	}
	return store.Kind{}, feature.Refuse("unknown_kind", "%s is no kind. There are: %s.", feature.Quote(name), strings.Join(all, ", "))
}

func (h *core) showHistory(ctx feature.Context, _ feature.Caller, args struct {
	Kind string `arg:"kind" help:"Such as door."`
	Key  string `arg:"key,optional"`
	feature.Page
}) (all revisions, err error) {
	kind, err := h.kind(args.Kind)
	if err != nil {
		return all, err
	}
	if kind.Single && args.Key != "" { // a setting has no key, so that is the page
		args.Page.Page, _ = strconv.Atoi(args.Key)
		args.Key = ""
	} else if !kind.Single && args.Key == "" {
		return all, feature.Mistakef("The key is missing.")
	}
	all.Items = []revision{}
	var lines []feature.Text
	tallies := h.world.Tallies()
	for _, r := range slices.Backward(h.world.Past(kind.Name(), args.Key)) {
		change, t := h.world.Explain(r), tallies[r.Change]
		all.Items = append(all.Items, revision{r.By, r.At.UTC(), r.Revision, r.Change, change, r.After, t.Undo, t.Undone, t.Edits - 1})
		line := feature.Textf("%s: %s by %s, at revision %d.", feature.When(r.At, ctx.Now()), pastTense[change.Verb], author(r.By), r.Revision)
		if change.Details != nil {
			line = line.Add(" %.300s", strings.Join(change.Details, "; "))
		}
		lines = append(lines, line)
	}
	name := feature.Listed(kind.Name())
	if args.Key != "" {
		name = name.Add(" %.60s", feature.Plain(args.Key))
	}
	all.text, err = args.Of(feature.Textf("Changes of %s, newest first", name), lines, historyPage, feature.Textf("I know of no change of %s.", name))
	return all, err
}

// planned is the result of applying a world file.
type planned struct {
	difference
	Fingerprint string `json:"fingerprint,omitempty" help:"Of a dry run. It stands for the file and for this difference."`
}

// fingerprint changes if the same request would have another effect, or would replace other revisions.
func (h *core) fingerprint(file world.File, diff world.Diff, edits []feature.Edit) string {
	revisions := make([]int, len(edits))
	for i, edit := range edits {
		_, revisions[i] = h.world.Definitions.Find(edit.Kind, edit.Key)
	}
	return h.digest(file, diff, revisions)
}

func (h *core) apply(_ feature.Context, _ feature.Caller, args struct {
	World  json.RawMessage `arg:"world" help:"The sections of a world file."`
	Add    bool            `arg:"add,flag" help:"Remove nothing that the sections lack."`
	DryRun bool            `arg:"dry_run,flag" help:"Only show the difference."`
	Seen   string          `arg:"fingerprint,option" usage:"-" help:"That of a dry run. If the difference is another by now, nothing changes."`
}, done func(planned, error)) error {
	var file world.File
	if json.Unmarshal(args.World, &file) != nil {
		return feature.Mistakef("The world must be an object of sections.")
	}
	h.whenSettled(func() {
		diff, edits := h.world.Definitions.Plan(file, args.Add)
		switch {
		case diff.Problems != nil:
			done(planned{}, &feature.Refusal{
				Reason: "bad_world", Text: differenceOf("The world has problems", diff).Text().String(), Details: map[string]any{"problems": diff.Problems},
			})
		case args.DryRun:
			done(planned{differenceOf("Dry run", diff), h.fingerprint(file, diff, edits)}, nil)
		case args.Seen != "" && args.Seen != h.fingerprint(file, diff, edits):
			done(planned{}, &feature.Refusal{Reason: store.Stale, Text: "The room has changed since that difference was shown, so nothing was applied."})
		default:
			h.commit(edits, nil)
			done(planned{difference: differenceOf("Applied", diff)}, nil)
		}
	})
	return nil
}

// A target is the arguments that name one definition of any kind.
type target struct {
	Kind     string `arg:"kind" help:"Such as door, or its section."`
	Key      string `arg:"key,optional"`
	Revision *int   `arg:"revision,option" help:"The revision that you saw, or 0 for none. If there is another, nothing changes."`
}

// written is the result of a command that saves or removes one definition.
type written struct {
	difference
	Definition feature.Definition `json:"definition,omitempty"`
	Revision   int                `json:"revision"`
}

func (h *core) save(_ feature.Context, _ feature.Caller, args struct {
	Target     target          `arg:",inline"`
	Definition json.RawMessage `arg:"definition" help:"As the world file has it."`
}, done func(written, error)) error {
	kind, err := h.kind(args.Target.Kind)
	if err != nil {
		return err
	}
	d, err := kind.Read(args.Definition)
	if err != nil {
		return feature.At(jsonplace.OfMistake(args.Definition, reflect.TypeOf(kind.Of)), feature.Mistakef("That is no %s: %v", kind.Name(), err))
	}
	edit := feature.Save(d)
	if args.Target.Key != "" && edit.Key != args.Target.Key {
		return feature.Mistakef("The definition has another key than %s.", feature.Quote(args.Target.Key))
	}
	edit.Seen = args.Target.Revision
	h.write(edit, done)
	return nil
}

func (h *core) remove(_ feature.Context, _ feature.Caller, args target, done func(written, error)) error {
	kind, err := h.kind(args.Kind)
	if err != nil {
		return err
	}
	if d, _ := h.world.Definitions.Find(kind.Name(), args.Key); d == nil && args.Revision == nil {
		return feature.Refuse("not_found", "Not found: no %s has the key %s.", kind.Name(), feature.Quote(args.Key))
	}
	h.write(feature.Edit{Kind: kind.Name(), Key: args.Key, Seen: args.Revision}, done)
	return nil
}

func (h *core) write(edit feature.Edit, done func(written, error)) {
	h.whenSettled(func() {
		verdict := h.world.Definitions.Judge([]feature.Edit{edit})
		if err := verdict.Err(); err != nil {
			done(written{}, err)
			return
		}
		w := written{difference: differenceOf("Done", h.world.Definitions.Diff(verdict))}
		h.commit(verdict.Edits, nil)
		w.Definition, w.Revision = h.world.Definitions.Find(edit.Kind, edit.Key)
		done(w, nil)
	})
}
