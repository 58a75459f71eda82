package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A step is a struct that a file has either as one line of text or as a mapping of its
// fields, such as a rule's step. People type that line as they would in chat, where a colon,
// a # or a ! means nothing special. So it is read as typed, or else refused.
type step interface{ SetLine(string) }

// IsStep reports whether a value of type t is written as one line of text or as a mapping of its fields.
func IsStep(t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[step]()) }

var errManyLines = errors.New(`this reads as one step of several lines; begin each step with "- ", lined up with the others, or put a long step in "quotes"`)

func (doc *Document) setSteps(v reflect.Value, n *yaml.Node, path string) error {
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		return errManyLines
	}
	return doc.setList(v, n, path)
}

func (doc *Document) setStep(v reflect.Value, n *yaml.Node, path string) error {
	if n.Kind == yaml.MappingNode && !isLine(n, members(v)) {
		return doc.d.section(doc.fields(v, path))(n)
	}
	line, err := doc.lineOf(n)
	v.Addr().Interface().(step).SetLine(line)
	return err
}

// isLine reports whether a mapping is really a line that has a colon, such as "say Score: 5".
func isLine(n *yaml.Node, known map[string]reflect.Value) bool {
	if len(n.Content) != 2 || n.Style&yaml.FlowStyle != 0 || n.Content[1].Line > n.Content[0].Line && !isNull(n.Content[1]) {
		return false
	}
	// A slip for a field's name is reported as that.
	key := strings.ToLower(n.Content[0].Value)
	meant, near := nearest(key, slices.Sorted(maps.Keys(known)))
	return key != meant && !near && key != "<<"
}

var (
	// commentInText matches a comment that is likelier the end of a text, such as "#1" or "# 1".
	commentInText = regexp.MustCompile(`^#([^\s#]|\s*\d+\W*$)`)
	commentStart  = regexp.MustCompile(`[ \t]#`)
)

// lineOf returns a step's line.
func (doc *Document) lineOf(n *yaml.Node) (string, error) {
	const quoted = yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle
	switch n.Kind {
	case yaml.SequenceNode:
		return "", errors.New(`want a step, not a list; remove a dash, or put a step that begins with [ in "quotes"`)
	case yaml.ScalarNode:
		if n.Style&quoted != 0 && n.Style&yaml.TaggedStyle == 0 {
			return n.Value, nil
		}
		return doc.typedLine(n, n)
	}
	key, value := n.Content[0], n.Content[1]
	if key.Style&quoted != 0 {
		return "", errors.New(`put the whole step in "quotes", and not only a part`)
	}
	// In "wait: 2s" and "say: Hello", the colon is no part of the text.
	command := !strings.Contains(key.Value, " ") && key.Style == 0
	if command && value.Style&quoted != 0 && value.Style&yaml.TaggedStyle == 0 {
		return key.Value + " " + value.Value, nil
	}
	line, err := doc.typedLine(key, value)
	if command {
		line = strings.Replace(line, ":", "", 1)
	}
	return line, err
}

// typedLine returns the file's own text from the node first to the end of the node last.
func (doc *Document) typedLine(first, last *yaml.Node) (string, error) {
	const margin = 2000 // for what is no part of their values, such as a comment
	text, comment := doc.textFrom(first, len(first.Value)+len(last.Value)+margin), ""
	if at := commentStart.FindStringIndex(text); at != nil {
		text, comment = text[:at[0]], text[at[0]+1:]
	}
	if first.Anchor != "" {
		text = strings.TrimPrefix(text, "&"+first.Anchor)
	}
	text = strings.TrimSpace(text)
	switch {
	case first == last && first.Value == "" && first.Style == 0:
		return "", errors.New("a step is missing; mind that # starts a comment")
	case first == last && first.Style == 0 && strings.HasPrefix(text, first.Value) && text != first.Value:
		return Unquote(first.Value), nil // it is within brackets, and the line goes on with others
	case commentInText.MatchString(comment), comment != "" && strings.Count(text, `"`)%2+strings.Count(text, "“") > strings.Count(text, "”"):
		return "", fmt.Errorf("a # starts a comment, which would cut this step short; write it as %.200q, or put a space after the # of a comment", text+" "+comment)
	case last.Kind == yaml.ScalarNode && last.Style&^yaml.TaggedStyle == 0 && strings.HasSuffix(text, last.Value):
	case last.Kind == yaml.ScalarNode && last.Style&^yaml.TaggedStyle == 0 && !strings.Contains(text, last.Value):
		return "", errManyLines
	case last.Style&yaml.FlowStyle != 0 && (strings.HasSuffix(text, "}") || strings.HasSuffix(text, "]")):
	default:
		return "", errors.New(`YAML would take this step apart; put all of it in 'single quotes'`)
	}
	return Unquote(text), nil
}

// textFrom returns at most so many characters of the file's line, from where n begins.
func (doc *Document) textFrom(n *yaml.Node, most int) string {
	if n.Line < 1 || n.Line > len(doc.d.source) {
		return ""
	}
	if doc.lastLine != n.Line { // a whole file may be on one line
		doc.lastLine, doc.lastText = n.Line, []rune(doc.d.source[n.Line-1])
	}
	rest := doc.lastText[min(max(n.Column-1, 0), len(doc.lastText)):]
	return string(rest[:min(most, len(rest))])
}
