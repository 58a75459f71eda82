package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

// Sealed returns the same definitions, to be exported and described with their private parts as the log has them.
func (d *Definitions) Sealed() *Definitions {
	same := *d
	same.sealed = true
	return &same
}

// open returns def as a file has it, or as it is stored if the key can't open it.
func (d *Definitions) open(def feature.Definition) (feature.Definition, error) {
	def = withField(tidy(def), "Revision", 0)
	private, ok := def.(sealable)
	if !ok || d.sealed {
		return def, nil
	}
	opened, err := private.Open(d.Rules.Key)
	if err != nil {
		return def, err
	}
	return opened, nil
}

// exported returns def as an export has it. One that can't work is disabled, so that the file applies.
func (d *Definitions) exported(def feature.Definition) (feature.Definition, error) {
	if d.fault(def) != nil {
		def = withField(def, "Disabled", true)
	}
	return d.open(def)
}

// Export returns the named sections of the room's world file, or else all. Parts are only in their wholes.
func (d *Definitions) Export(sections ...string) (world.File, error) {
	file := world.File{}
	for _, k := range d.Rules.Kinds {
		if sections != nil && !slices.Contains(sections, k.Section) {
			continue
		}
		list := []feature.Definition{}
		for _, key := range d.ownKeys(k.Name()) {
			def, err := d.exported(d.entry(k.Name(), key).value)
			if err != nil {
				return nil, fmt.Errorf("the private parts of %s can't be read: %w", k.name(key), err)
			}
			list = append(list, def)
		}
		if k.Single {
			file[k.Section] = encode(append(list, k.Of)[0])
		} else {
			file[k.Section] = encode(list)
		}
	}
	return file, nil
}

// A plan is the edits that a file asks for, with the path of each.
type plan struct {
	world.Diff
	edits []feature.Edit
	paths []string
}

func (p *plan) problemf(path, format string, args ...any) {
	p.Problems = append(p.Problems, world.Problem{Path: path, Text: fmt.Sprintf(format, args...)})
}

// Plan returns the difference between d and a file, and the edits that remove it. A section
// that the file lacks is left alone, and with add so is all that a section lacks.
func (d *Definitions) Plan(file world.File, add bool) (world.Diff, []feature.Edit) {
	var p plan
	for _, section := range slices.Sorted(maps.Keys(file)) {
		if k, known := d.Rules.Kind(section); !known || k.Section != section {
			p.problemf(section, "there is no section %.40q", section)
		}
	}
	for _, k := range d.Rules.Kinds {
		if data, given := file[k.Section]; given {
			d.planSection(&p, k, data, add)
		}
	}
	if p.Problems != nil {
		return p.Diff, nil
	}
	v := d.Judge(p.edits)
	for _, problem := range v.Problems {
		if problem.Index < 0 {
			p.problemf("", "%v", problem.Err)
			continue
		}
		edit := p.edits[problem.Index]
		k, _ := d.Rules.Kind(edit.Kind)
		p.problemf(path.Join(p.paths[problem.Index], problem.within()), "%.60s: %v", k.name(edit.Key), problem.Err)
	}
	diff := d.Diff(v)
	p.Changes, p.Warnings = diff.Changes, diff.Warnings
	return p.Diff, v.Edits
}

func (d *Definitions) planSection(p *plan, k Kind, data json.RawMessage, add bool) {
	list := []json.RawMessage{data}
	if !k.Single {
		list = nil
		if json.Unmarshal(data, &list) != nil || list == nil {
			p.problemf(k.Section, "%s must be a list", k.Section)
			return
		}
		if len(list) > k.Limit {
			p.problemf(k.Section, "a room can have %d %ss, not %d", k.Limit, k.noun(), len(list))
			return
		}
	}
	listed := map[string]bool{}
	for i, item := range list {
		path := k.Section
		if !k.Single {
			path += "/" + strconv.Itoa(i)
		}
		def, err := k.Read(item)
		edit := feature.Save(def)
		switch {
		case err != nil:
			p.problemf(path, "%v", err)
		case edit.Key == "" && !k.Single:
			p.problemf(path, `this %s has no "key"`, k.noun())
		case listed[edit.Key]:
			p.problemf(path, "%s is listed twice; keep one of the two", k.name(edit.Key))
		case d.exportsAs(def), add && k.Single && bytes.Equal(encode(def), encode(k.Of)):
		default:
			p.edits, p.paths = append(p.edits, edit), append(p.paths, path)
		}
		listed[edit.Key] = true
	}
	for _, key := range d.ownKeys(k.Name()) {
		if !listed[key] && !add {
			p.edits, p.paths = append(p.edits, feature.Edit{Kind: k.Name(), Key: key}), append(p.paths, k.Section)
		}
	}
}

// exportsAs reports whether def is the form in which an export has a stored definition that
// today's checks would refuse. Applying an export changes nothing.
func (d *Definitions) exportsAs(def feature.Definition) bool {
	edit := feature.Save(def)
	old, _ := d.Find(edit.Kind, edit.Key)
	if old == nil {
		return false
	} else if d.fault(old) != nil && isDisabled(def) {
		return d.differences(withField(old, "Disabled", true), def) == nil
	}
	_, _, err := d.prepare(edit)
	return err != nil && d.differences(old, def) == nil && bytes.Equal(encode(tidy(def)), encode(withField(tidy(old), "Revision", 0)))
}

// Describe says what each edit does to d.
func (d *Definitions) Describe(edits []feature.Edit) (changes []world.Change) {
	for _, edit := range edits {
		k, _ := d.Rules.Kind(edit.Kind)
		change := world.Change{Verb: "add", What: k.name(edit.Key)}
		if edit.Definition == nil {
			change.Verb = "remove"
		} else if old, _ := d.Find(edit.Kind, edit.Key); old != nil {
			change.Verb, change.Details = "change", d.differences(old, edit.Definition)
		}
		changes = append(changes, change)
	}
	return changes
}

// A summarizer has fields that are too long to show.
type summarizer interface {
	// Difference says how a field differs from that of an earlier form, or returns "" to have both shown.
	Difference(field string, earlier feature.Definition) string
}

// differences has a line for each field in which a and b differ.
func (d *Definitions) differences(a, b feature.Definition) (lines []string) {
	before, after := d.fields(a), d.fields(b)
	names := maps.Clone(before)
	maps.Copy(names, after)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if bytes.Equal(before[name], after[name]) {
			continue
		}
		how := ""
		if long, ok := b.(summarizer); ok {
			how = long.Difference(name, a)
		}
		if how == "" {
			how = cmp.Or(string(before[name]), "(none)") + " -> " + cmp.Or(string(after[name]), "(none)")
		}
		lines = append(lines, name+": "+how)
	}
	return lines
}

func (d *Definitions) fields(def feature.Definition) (fields map[string]json.RawMessage) {
	def, _ = d.open(def) // what can't be opened is compared as it is stored
	if m, ok := def.(interface{ Meaning() feature.Definition }); ok {
		def = m.Meaning()
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(def) // events hold these very values
	if json.Unmarshal([]byte(text.String()), &fields) != nil {
		return map[string]json.RawMessage{"value": []byte(strings.TrimSpace(text.String()))}
	}
	return fields
}

// Diff says in English what a verdict's edits would do, and its warnings.
func (d *Definitions) Diff(v Verdict) world.Diff {
	diff := world.Diff{Changes: d.Describe(v.Edits)}
	for _, warning := range v.Warnings {
		diff.Warnings = append(diff.Warnings, warning.String())
	}
	return diff
}
