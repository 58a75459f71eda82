package feature

import (
	"cmp"
	"reflect"
	"slices"
)

const listSize = 25

// Stored is the result of a command about one definition.
type Stored struct {
	Definition Definition `json:"definition"`
	// Revision is 0 once it is removed.
	Revision int `json:"revision"`
	text     Text
}

// Text implements [Result].
func (s Stored) Text() Text { return s.text }

type listing struct {
	Items []Stored `json:"items"`
	text  Text
}

func (l listing) Text() Text { return l.text }

// target is the arguments of a command that names one definition.
type target struct {
	Key      string `arg:"key"`
	Revision *int   `arg:"revision,option" usage:"-" help:"The revision that you saw. If there is a newer one, nothing changes."`
}

// Commands returns the admins' commands for k, with these verbs or else all that apply:
// add, edit, remove, enable, disable, list and show.
func (k Kind) Commands(verbs ...string) []Command {
	if verbs == nil {
		verbs = []string{"add", "edit", "remove", "enable", "disable", "list", "show"}
		if _, ok := reflect.TypeOf(k.Of).FieldByName("Disabled"); !ok {
			verbs = slices.Delete(verbs, 3, 5)
		}
	}
	var all []Command
	for _, verb := range verbs {
		name := k.word() + " " + verb
		switch verb {
		case "add":
			all = append(all, define(name, "Add a new one.", signatureOf(reflect.TypeOf(k.Of)), Stored{}, []Trait{Admin}, k.add))
		case "edit":
			all = append(all, define(name, "Change one.", k.editSignature(), Stored{}, []Trait{Admin}, k.edit))
		case "remove":
			all = append(all, Define(name, "Delete one. !undo brings it back.", k.remove, Admin))
		case "enable":
			all = append(all, Define(name, "Let one work again.", k.setDisabled(false), Admin))
		case "disable":
			all = append(all, Define(name, "Keep one, but don't let it work.", k.setDisabled(true), Admin))
		case "list":
			all = append(all, Define(name, "List them all.", k.list, Admin|ReadOnly))
		case "show":
			all = append(all, Define(name, "Show one.", k.show, Admin|ReadOnly))
		default:
			panic("a kind has no command " + verb)
		}
	}
	return all
}

func (k Kind) word() string   { return cmp.Or(k.Word, k.Of.Kind()) }
func (k Kind) title() capital { return capital(k.noun()) }

func (k Kind) describe(ctx Context, verb string, d Definition) Text {
	if k.Describe != nil {
		return k.Describe(ctx, verb, d)
	} else if verb == "list" {
		return Textf("%s", d)
	}
	return Textf("%s.", d)
}

// Save saves d, and returns the result of a command that has added or changed it. Seen is as in an [Edit].
func (k Kind) Save(ctx Context, d Definition, seen *int) (Stored, error) {
	edit := Save(d)
	edit.Seen = seen
	_, before := ctx.Definitions().Find(edit.Kind, edit.Key)
	if _, err := ctx.Change(edit); err != nil {
		return Stored{}, err
	}
	var s Stored
	s.Definition, s.Revision = ctx.Definitions().Find(edit.Kind, edit.Key)
	switch before {
	case 0:
		s.text = Textf("Added %s %s", k.noun(), k.describe(ctx, "add", s.Definition))
	case s.Revision:
		s.text = Textf("Nothing changed: %s %s", k.noun(), k.describe(ctx, "edit", s.Definition))
	default:
		s.text = Textf("Changed %s %s", k.noun(), k.describe(ctx, "edit", s.Definition))
	}
	s.text = s.text.Add("%s", Warnings(ctx.Definitions(), s.Definition))
	return s, nil
}

// Warnings says what keeps d from working, each sentence after a space.
func Warnings(in Definitions, d Definition) (text Text) {
	if named, ok := d.(interface{ References() []Reference }); ok {
		for _, r := range named.References() {
			if found, _ := in.Find(r.Kind, r.Key); found == nil {
				text = text.Add(" Warning: there is no %s %s.", Listed(r.Kind), r.Key)
			}
		}
	}
	if checked, ok := d.(interface{ Check(Definitions) error }); ok {
		if err := checked.Check(in); err != nil {
			text = text.Add(" Warning: it can't work. %v", err)
		}
	}
	return text
}

func (k Kind) add(ctx Context, call Call, s signature) error {
	given, err := s.sort(call)
	if err != nil {
		return err
	}
	key := s.find(func(p *parameter) bool { return p.Name == "key" })
	if len(given[key]) > 0 {
		given[key] = []string{bareKey(given[key][0])}
		if old, _ := ctx.Definitions().Find(k.Of.Kind(), given[key][0]); old != nil {
			return Refuse("exists", "%s %s exists already. !%s edit changes it.", k.title(), keyOf(old), k.word())
		}
	}
	d := reflect.New(reflect.TypeOf(k.Of)).Elem()
	if err := s.read(ctx, call.caller(), given, d); err != nil {
		return err
	}
	return k.finish(ctx, call, d, nil)
}

// editArguments returns a struct with a [target] and then a definition.
func (k Kind) editArguments() reflect.Type {
	return reflect.StructOf([]reflect.StructField{
		{Name: "Target", Type: reflect.TypeFor[target](), Tag: `arg:",inline"`},
		{Name: "Definition", Type: reflect.TypeOf(k.Of), Tag: `arg:",inline"`},
	})
}

// editSignature has the key, and makes all other arguments of "add" optional.
func (k Kind) editSignature() signature {
	all := parametersOf(k.editArguments(), nil)
	for _, p := range all[1:] {
		p.Required = false
	}
	return newSignature(slices.DeleteFunc(all, func(p *parameter) bool { return p.Name == "key" && p.index[0] == 1 }))
}

func (k Kind) edit(ctx Context, call Call, s signature) error {
	given, err := s.sort(call)
	if err != nil {
		return err
	}
	args := reflect.New(k.editArguments()).Elem()
	if key := given[s.all[0]]; len(key) > 0 {
		old, err := k.find(ctx, target{Key: key[0]})
		if err != nil {
			return err
		}
		args.Field(1).Set(reflect.ValueOf(old))
	}
	if err := s.read(ctx, call.caller(), given, args); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.all, func(p *parameter) bool { return p.index[0] == 1 && len(given[p]) > 0 }) {
		return Mistakef("Say what to change.")
	}
	return k.finish(ctx, call, args.Field(1), args.Field(0).Interface().(target).Revision)
}

func (k Kind) finish(ctx Context, call Call, d reflect.Value, seen *int) error {
	stored, err := k.Save(ctx, d.Interface().(Definition), seen)
	if err == nil {
		call.Finish(stored)
	}
	return err
}

func (k Kind) find(ctx Context, t target) (Definition, error) {
	return lookUp(ctx.Definitions(), k.Of.Kind(), bareKey(t.Key))
}

func (k Kind) remove(ctx Context, _ Caller, t target) (Stored, error) {
	d, err := k.find(ctx, t)
	if err != nil {
		return Stored{}, err
	}
	edit := Remove(d)
	edit.Seen = t.Revision
	warnings, err := ctx.Change(edit)
	return Stored{Definition: d, text: Textf("Removed %s %s%s", k.noun(), k.describe(ctx, "remove", d), warnings)}, err
}

func (k Kind) setDisabled(disabled bool) func(Context, Caller, target) (Stored, error) {
	state := Textf("enabled")
	if disabled {
		state = Textf("disabled")
	}
	return func(ctx Context, _ Caller, t target) (Stored, error) {
		old, err := k.find(ctx, t)
		if err != nil {
			return Stored{}, err
		}
		d := reflect.New(reflect.TypeOf(old)).Elem()
		d.Set(reflect.ValueOf(old))
		text := Textf("%s %s is now %s.", k.title(), keyOf(old), state)
		if d.FieldByName("Disabled").Bool() == disabled {
			text = Textf("%s %s is %s already.", k.title(), keyOf(old), state)
		}
		d.FieldByName("Disabled").SetBool(disabled)
		stored, err := k.Save(ctx, d.Interface().(Definition), t.Revision)
		stored.text = text
		return stored, err
	}
}

func (k Kind) list(ctx Context, _ Caller, page Page) (all listing, err error) {
	all.Items = []Stored{}
	var lines []Text
	for d := range ctx.Definitions().List(k.Of.Kind()) {
		_, revision := ctx.Definitions().Find(d.Kind(), keyOf(d))
		all.Items, lines = append(all.Items, Stored{Definition: d, Revision: revision}), append(lines, k.describe(ctx, "list", d))
	}
	none := Textf("There are no %ss yet.", k.noun())
	if k.Example != "" {
		none = none.Add(" Try !%s add %s", k.word(), k.Example)
	}
	all.text, err = page.Of(Textf("%ss", k.title()), lines, listSize, none)
	return all, err
}

func (k Kind) show(ctx Context, _ Caller, t struct {
	Key string `arg:"key"`
}) (Stored, error) {
	d, err := k.find(ctx, target{Key: t.Key})
	if err != nil {
		return Stored{}, err
	}
	_, revision := ctx.Definitions().Find(d.Kind(), keyOf(d))
	return Stored{d, revision, Textf("%s %s%s", k.title(), k.describe(ctx, "show", d), Warnings(ctx.Definitions(), d))}, nil
}
