package rules

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/phrase"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	maxSteps, maxLine, maxNesting = 200, 1000, 4
	maxWait                       = maxCooldown
)

// The three lists of a rule's steps. Each begins the labels of its own.
const (
	partDo      = "do"
	partElse    = "else"
	partFinally = "finally"
)

// A program is a rule, ready to run. Its nested steps are laid out in one list, with jumps.
type program struct {
	rule
	revision int
	trigger  trigger
	// hasMember is set if its runs are about a member.
	hasMember bool
	code      []instruction
	// index finds a step's instruction by its label, and a list's first by the list's name.
	index map[string]int
	// usesText is set if a step has {text}.
	usesText bool
}

type operation int

const (
	opCommand operation = iota
	opWait
	opJump // to one of its targets, at random
	opEach // lists the members in a location, and jumps to its opNext
	opNext // jumps back to the loop's first step for the next member, if there is one
	opEnd
)

type instruction struct {
	op operation
	// label names a step for people and in the log, such as "do.2". Path is its place in a file.
	label, path string
	// text is a step's line, or the location of an opEach.
	text    string
	line    feature.Line
	wait    time.Duration
	targets []int
	// loop is the index of the opNext that ends the "each" around it, or 0.
	loop int
}

// A compiler lays out one rule.
type compiler struct {
	*program
	in    feature.Definitions
	count int
}

// compile checks a rule's form. What its words name is left to [program.check].
func compile(in feature.Definitions, def rule) (*program, error) {
	c := compiler{program: &program{rule: def, index: map[string]int{}}, in: in}
	var err error
	if c.trigger, err = triggerOf(in, def); err != nil {
		return nil, fault("on", "", err)
	}
	for i, list := range []steps{def.Do, def.Else, def.Finally} {
		part := []string{partDo, partElse, partFinally}[i]
		c.index[part] = len(c.code)
		if err := c.list(list, part, part, false); err != nil {
			return nil, err
		}
		c.add(instruction{op: opEnd, label: part})
	}
	return c.program, nil
}

// fault says where in a rule err is.
func fault(path, label string, err error) error {
	text := feature.Textf("%v", err)
	if label != "" {
		text = feature.Textf("Step %s: %v", label, err)
	}
	placed, _ := errors.AsType[*feature.Refusal](feature.Refuse("bad_rule", "%s", text))
	placed.Details = map[string]any{"path": path}
	return placed
}

func (c *compiler) add(in instruction) int {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

func (c *compiler) list(all steps, label, path string, inEach bool) error {
	for i, s := range all {
		at := instruction{label: label + "." + strconv.Itoa(i+1), path: path + "/" + strconv.Itoa(i)}
		c.index[at.label] = len(c.code)
		c.count++
		var err error
		switch {
		case c.count > maxSteps:
			err = phrase.Errorf("a rule can have %d steps", maxSteps)
		case strings.Count(path, "one_of") > maxNesting:
			err = phrase.Errorf("one_of can be nested %d deep", maxNesting)
		case s.Line != "":
			err = c.line(at, s.Line)
		case len(s.OneOf) > 0 && s.Each == "" && s.Do == nil:
			if err := c.oneOf(at, s.OneOf, inEach); err != nil {
				return err
			}
		case s.OneOf != nil || s.Each == "" || len(s.Do) == 0:
			err = phrase.Errorf(`write a command, "wait 5s", "one_of:" with a list, or "each:" with a location and "do:"`)
		case inEach:
			err = phrase.Errorf("one each can't be inside another")
		default:
			if err := c.each(at, s); err != nil {
				return err
			}
		}
		if err != nil {
			return fault(at.path, at.label, err)
		}
	}
	return nil
}

func (c *compiler) line(at instruction, text string) (err error) {
	word, rest := typing.Head(typing.Bare(text))
	switch {
	case utf8.RuneCountInString(text) > maxLine:
		return phrase.Errorf("a step has at most %d characters", maxLine)
	case word == wait:
		at.op = opWait
		at.wait, err = waitOf(rest)
	default:
		at.line, err = feature.ParseLine(c.in, text)
	}
	at.text = text
	c.usesText = c.usesText || strings.Contains(strings.ToLower(typing.Fold(text)), "{text}")
	c.add(at)
	return err
}

// wait is the one step that is a line and no command.
const wait = "wait"

func waitOf(text string) (time.Duration, error) {
	length, ok := typing.Duration(text)
	if !ok || length <= 0 || length > time.Duration(maxWait) {
		return 0, feature.Mistakef("%s is no length of time up to %s. Write it like wait 5s.", feature.Quote(text), maxWait)
	}
	return length, nil
}

func (c *compiler) oneOf(at instruction, choices []steps, inEach bool) error {
	pick := c.add(instruction{op: opJump})
	var exits []int
	for i, choice := range choices {
		c.code[pick].targets = append(c.code[pick].targets, len(c.code))
		if err := c.list(choice, at.label+"."+strconv.Itoa(i+1), at.path+"/one_of/"+strconv.Itoa(i), inEach); err != nil {
			return err
		}
		exits = append(exits, c.add(instruction{op: opJump}))
	}
	for _, exit := range exits {
		c.code[exit].targets = []int{len(c.code)}
	}
	return nil
}

func (c *compiler) each(at instruction, s step) error {
	at.op, at.text = opEach, s.Each
	start := c.add(at)
	if err := c.list(s.Do, at.label, at.path+"/do", true); err != nil {
		return err
	}
	next := c.add(instruction{op: opNext, label: at.label, targets: []int{start + 1}})
	c.code[start].targets = []int{next}
	for i := start + 1; i < next; i++ {
		c.code[i].loop = next
	}
	return nil
}

// check refuses a program that names what the room lacks, or gives a command what it won't take.
func (p *program) check(in feature.Definitions) error {
	hasMember, scope := p.trigger.hasMember(in, p.rule), scopeOf(in, p.Key)
	if err := cmp.Or(p.trigger.check(in, feature.SeenBy(scope) != ""), p.checkWords(in)); err != nil {
		return fault("on", "", err)
	}
	if !hasMember && p.If.NeedsMember(in) {
		return fault("if", "", phrase.Errorf("this rule's trigger has no member, so its conditions can only be about the room"))
	}
	for _, at := range p.code {
		var err error
		switch at.op {
		case opEach:
			_, err = feature.Get[world.Location](in, at.text)
		case opCommand:
			err = cmp.Or(mayGive(scope, at.line.Command), checkLine(scope, at.line, hasMember || at.loop != 0, hasMember))
		}
		if err != nil {
			return fault(at.path, at.label, err)
		}
	}
	return nil
}
