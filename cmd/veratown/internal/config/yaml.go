package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// The file is read as a tree of nodes and not into structs, so that every
// value keeps its line and its spelling: the account 007 is not the number 7.

const (
	maxFileSize = 256 << 10
	// maxValues bounds what aliases can make of a small file. A larger one may have as
	// many more as could be written out in it.
	maxValues = 200_000
)

// A setter stores one key's value, or says what is wrong with it.
type setter func(*yaml.Node) error

// fields are the keys that one mapping takes.
type fields map[string]setter

// readFile fills d from its file. It returns an error only if it could not get
// to the keys; what is wrong with those goes to d.problems.
func (d *draft) readFile() error {
	text, err := ReadText(d.file, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%s: %w; "veratown init" writes a configuration`, d.file, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.file, err)
	}
	root, ok := d.parse(text)
	if !ok {
		return d.report()
	}
	d.given = d.readMapping(root, d.townFields())
	return nil
}

func (d *draft) parse(text string) (root *yaml.Node, ok bool) {
	// Text copied from a web page comes with no-break spaces.
	text = strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(text)
	lines := strings.Split(text, "\n")
	if i := slices.IndexFunc(lines, func(s string) bool { return !utf8.ValidString(s) || strings.Contains(s, "\x00") }); i >= 0 {
		d.problemf(i+1, "this is not UTF-8 text; save the file as UTF-8")
		return nil, false
	}
	// YAML also ends a line at these.
	lines = strings.Split(strings.NewReplacer("\u0085", "\n", "\u2028", "\n", "\u2029", "\n").Replace(text), "\n")
	root, d.source = new(yaml.Node), lines
	budget := maxValues + len(text)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, true
		case err != nil:
			d.syntaxProblem(err, lines)
			return nil, false
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root.Kind != 0:
			d.problemf(doc.Line, `a second document starts here; remove the "---"`)
			return nil, false
		case doc.Content[0].Kind != yaml.MappingNode:
			d.problemf(doc.Content[0].Line, `want lines of "key: value", with a space after the colon`)
			return nil, false
		case budgetAfter(doc.Content[0], budget) < 0:
			d.problemf(doc.Content[0].Line, "there are over %d values, or aliases repeat too much", budget)
			return nil, false
		default:
			root = doc.Content[0]
		}
	}
}

// budgetAfter takes one from budget for each value under n, with aliases expanded,
// and more for a long text. It stops as soon as the result is negative.
func budgetAfter(n *yaml.Node, budget int) int {
	n = follow(n)
	budget -= len(n.Value) / 8
	for i := 0; i < len(n.Content) && budget >= 0; i++ {
		if n.Kind == yaml.MappingNode && i%2 == 0 {
			budget -= len(n.Content[i].Value) / 8 // a key, which is never followed
		} else {
			budget = budgetAfter(n.Content[i], budget-1)
		}
	}
	return budget
}

var quotedStart = regexp.MustCompile(`^\s*- +("[^"]*"|'[^']*') *[^ #:]`)

// syntaxProblem reports err with its likeliest cure. It quotes nothing from
// the file, where a password may have been typed.
func (d *draft) syntaxProblem(err error, lines []string) {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		d.problemf(1, "not valid YAML: %v", err)
		return
	}
	line, message := e.Mark.Line, e.Message
	if strings.Contains(e.ContextMsg, "scanning") || strings.Contains(e.ContextMsg, "flow") {
		line = cmp.Or(e.ContextMark.Line, line) // where the unfinished thing began
	}
	line = min(max(line, 1), len(lines))
	cure := `check the indentation and the space after each colon, and put text with punctuation in "quotes"`
	switch near := lines[line-1] + lines[min(max(e.Mark.Line, 1), len(lines))-1]; {
	case strings.HasPrefix(message, "unknown anchor"):
		message, cure = "unknown anchor", `put text that starts with * in "quotes"`
	case strings.HasPrefix(near, "```"):
		cure = "remove the ``` lines that were copied with the text"
	case strings.Contains(near, "\t"):
		cure = "indent with spaces, not tabs"
	case strings.ContainsAny(near, "“”„‘’"):
		cure = `use straight "quotes"`
	case strings.Contains(near, `\`):
		cure = "put text with a backslash in 'single quotes'"
	case d.kind != "" && quotedStart.MatchString(lines[line-1]):
		cure = "text that begins with a quote must end with it; put all of it in the other kind of quotes"
	case d.kind != "" && strings.Contains(near, "[") && strings.Contains(near, "{"):
		cure = `within [brackets], put text that has {braces} in "quotes"`
	case strings.Contains(near, "[#"):
		cure = "write member numbers without the #, which starts a comment"
	}
	d.problemf(line, "not valid YAML (%s); %s", message, cure)
}

// readMapping hands each value of n to its setter.
func (d *draft) readMapping(n *yaml.Node, known fields) lines {
	given, seen := lines{}, lines{}
	for queue, i := []*yaml.Node{n}, 0; i < len(queue); i++ { // n, then what it merges with "<<"
		own := lines{}
		for pair := range slices.Chunk(queue[i].Content, 2) {
			line, value := pair[0].Line, follow(pair[1])
			key := strings.ToLower(Unquote(pair[0].Value))
			switch {
			case key == "<<":
				queue = d.merge(queue, value, line)
			case known[key] == nil:
				// One slip is one problem: the key that was meant isn't missing.
				if meant := d.unknownKey(key, line, known); meant != "" {
					given[meant] = line
				}
			case own[key] > 0:
				d.problemf(line, "%q is already set on line %d; keep one of the two", key, own[key])
			case seen[key] == 0:
				own[key], seen[key] = line, line
				if isNull(value) && !cutOffNumber.MatchString(pair[0].LineComment) {
					continue // left out, unlike the value of "admins: #12"
				}
				given[key] = line
				if err := known[key](value); err != nil {
					d.valueProblem(key, line, err)
				}
			}
		}
	}
	return given
}

func (d *draft) merge(queue []*yaml.Node, value *yaml.Node, line int) []*yaml.Node {
	for _, n := range items(value) {
		if n = follow(n); n.Kind != yaml.MappingNode {
			d.problemf(line, `"<<" takes the alias of a mapping, as in "<<: *first"`)
		} else {
			queue = append(queue, n)
		}
	}
	return queue
}

var passwordKey = regexp.MustCompile(`^(pas+(w(or)?d)?|pwd)\b`)

// unknownKey reports key, and returns the known key that it is a slip for.
func (d *draft) unknownKey(key string, line int, known fields) (meant string) {
	names := slices.Sorted(maps.Keys(known))
	meant, near := nearest(key, names)
	switch home := d.misplaced(key); {
	case d.kind == "" && home != "":
		d.problemf(line, "%q belongs %s", key, home)
	case d.kind == "" && passwordKey.MatchString(key):
		d.problemf(line, `a password does not go in this file; remove the line, and set %s or give the room a "password_file"`, DefaultPasswordEnv)
	case key == "true" && known["on"] != nil:
		d.problemf(line, `unknown key "true"; did you mean "on"? Some programs rewrite that key unless it is in quotes`)
		return "on"
	case near:
		d.problemf(line, "unknown key %.40q; did you mean %q?", key, meant)
		return meant
	default:
		d.problemf(line, "unknown key %.40q; the keys here are %s", key, strings.Join(names, ", "))
	}
	return ""
}

// itemErrors is the error of a list, whose items have lines of their own.
type itemErrors []problem

func (itemErrors) Error() string { return "bad items" }

func (d *draft) valueProblem(key string, line int, err error) {
	for _, p := range problemsOf(line, err) {
		d.problemf(p.line, "%s: %s", key, p.text)
	}
}

func (d *draft) section(known fields) setter {
	return func(n *yaml.Node) error {
		if n.Kind != yaml.MappingNode {
			return fmt.Errorf("want indented keys on the lines below: %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		d.readMapping(n, known)
		return nil
	}
}

func scalar[T any](dst *T, parse func(string) (T, error)) setter {
	return func(n *yaml.Node) error {
		s, err := textOf(n)
		if err != nil {
			return err
		}
		v, err := parse(s)
		if err == nil {
			*dst = v
		}
		return err
	}
}

func optional[T any](dst **T, parse func(string) (T, error)) setter {
	return scalar(dst, func(s string) (*T, error) {
		v, err := parse(s)
		return &v, err
	})
}

// list takes one value for a list of one, and drops repeats.
func list[T comparable](dst *[]T, parse func(string) (T, error)) setter {
	return func(n *yaml.Node) error {
		*dst = []T{}
		seen := map[T]bool{}
		var problems itemErrors
		for _, item := range items(n) {
			var v T
			if err := scalar(&v, parse)(follow(item)); err != nil {
				problems = append(problems, problem{item.Line, err.Error()})
			} else if !seen[v] {
				seen[v] = true
				*dst = append(*dst, v)
			}
		}
		if problems != nil {
			return problems
		}
		return nil
	}
}

var cutOffNumber = regexp.MustCompile(`^#\d`)

func textOf(n *yaml.Node) (string, error) {
	switch {
	case n.Kind != yaml.ScalarNode:
		return "", errors.New(`want a single value; put text with a colon or brackets in "quotes"`)
	case n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!"):
		return "", errBang
	case n.Style != 0:
		return strings.TrimSpace(n.Value), nil
	case n.Value == "":
		return "", errors.New("a value is missing; mind that # starts a comment")
	case cutOffNumber.MatchString(n.LineComment), strings.HasPrefix(n.Value, "“") && !strings.Contains(n.Value, "”"):
		return "", errCutOff
	}
	return Unquote(n.Value), nil
}

func items(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

func follow(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
