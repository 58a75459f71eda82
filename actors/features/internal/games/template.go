package games

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// One call can give so many commands, of so many bytes together, and a game can have so many that have not ended.
const maxOrders, maxOrderBytes, maxBacklog = 100, 100 << 10, 500

// A value is what a script has put into a template of g.do.
type value struct {
	Text string
	// Member is set for a member, whose Text is their name, and for a number that could be one's.
	Member   bc.MemberNumber
	IsMember bool
}

// A template becomes a line with a slot for each value, so that no value is ever read as words.
// A member's slot has an "@" before it, by which some commands tell a member from a text.
var slot = regexp.MustCompile(`\{\{|@\{m\d+\}|\{v\d+\}`)

func lineOf(words []string, values []value) string {
	var line strings.Builder
	for i, word := range words {
		line.WriteString(strings.ReplaceAll(word, "{", "{{"))
		startsWord := strings.TrimRightFunc(word, unicode.IsSpace) != word
		switch {
		case i >= len(values):
		case values[i].IsMember && startsWord:
			fmt.Fprintf(&line, "@{m%d}", i)
		default:
			fmt.Fprintf(&line, "{v%d}", i)
		}
	}
	return line.String()
}

// filler returns what puts values into the slots of an argument.
func filler(values []value) func(feature.Parameter, string) string {
	return func(p feature.Parameter, text string) string {
		return slot.ReplaceAllStringFunc(text, func(found string) string {
			i, err := strconv.Atoi(strings.Trim(found, "@{mv}"))
			switch {
			case err != nil || i >= len(values):
				return found[1:]
			case p.Type == "member" && values[i].Member != 0:
				return strconv.Itoa(int(values[i].Member))
			}
			return values[i].Text
		})
	}
}

// do adds the command of a template, and returns its number.
func (t *turn) do(q question) (any, error) {
	size := 0
	for _, word := range q.Words {
		size += len(word) + 1
	}
	if size > maxOrderBytes {
		return nil, faultf(overLimit, "the commands of one call can take %d KiB", maxOrderBytes>>10)
	}
	o, err := t.read(q.Words, q.Values)
	// Where a member may be left out, as in "var set", a number is one only if it fits no other way.
	if i := slices.IndexFunc(q.Values, func(v value) bool { return v.Member != 0 }); err != nil && i >= 0 && !q.Values[i].IsMember {
		q.Values[i].IsMember = true
		if again, againErr := t.read(q.Words, q.Values); againErr == nil {
			o, err = again, nil
		}
	}
	if err != nil {
		return nil, err
	}
	o.Watched = t.outline.has(onDone) && t.call != onStop
	return t.add(o)
}

func (t *turn) read(words []string, values []value) (*order, error) {
	line, err := feature.ParseLine(t.own, lineOf(words, values))
	if refusal, refused := errors.AsType[*feature.Refusal](err); refused {
		text := filler(values)(feature.Parameter{}, refusal.Text)
		if refusal.Reason == "not_scriptable" {
			return nil, faultf(notAllowed, "%s", strings.Replace(text, "can't be a step", "can't be given by a game", 1))
		}
		return nil, errors.New(text)
	}
	if !t.game.Allows(line.Command) {
		return nil, forbidden(line.Command)
	}
	fill := filler(values)
	if err := line.Check(t.own, func(p feature.Parameter, text string) (string, bool) { return fill(p, text), true }); err != nil {
		return nil, fmt.Errorf("%w Write it like: %s %s", err, line.Command, line.Usage)
	}
	if err := t.checkLogged(line, values); err != nil {
		return nil, err
	}
	o := &order{Order: Order{Command: line.Command, Repeatable: line.Traits&feature.Repeatable != 0}}
	o.Urgent = line.Traits&feature.Urgent != 0
	o.Values = line.Args(func(p feature.Parameter, text string) string {
		text = fill(p, text)
		if n, err := strconv.Atoi(strings.TrimLeft(text, "@#")); err == nil && p.Type == "member" {
			o.Member = cmp.Or(o.Member, bc.MemberNumber(n))
		}
		return text
	})
	return o, nil
}

// checkLogged keeps members' words and names out of an argument that the log will show, as for
// a rule. A script's values could be anything, so each must be a number or stand in the game itself.
func (t *turn) checkLogged(line feature.Line, values []value) (err error) {
	line.Args(func(p feature.Parameter, text string) string {
		if !p.Logged {
			return ""
		}
		for _, piece := range slices.Concat(slot.Split(text, -1), slot.FindAllString(text, -1)) {
			piece = filler(values)(p, piece)
			if _, notNumber := strconv.ParseFloat(piece, 64); notNumber != nil && !t.isWritten(piece) {
				err = fmt.Errorf("the log would show the %s of %s, and it keeps no member's words or name. Use only numbers, and texts that stand in the game's files or inputs", p.Name, line.Command)
			}
		}
		return ""
	})
	return err
}

// isWritten reports whether text is somewhere in the game's code, its texts or its inputs.
func (t *turn) isWritten(text string) bool {
	all := slices.Collect(maps.Values(t.game.Files))
	for _, texts := range t.game.Texts {
		all = slices.AppendSeq(all, maps.Values(texts))
	}
	for _, input := range t.game.Inputs {
		all = append(all, t.game.Value(input))
	}
	return slices.ContainsFunc(all, func(source string) bool { return strings.Contains(source, text) })
}

// say adds the command for g.say, or with a member for g.tell.
func (t *turn) say(q question) (any, error) {
	text := t.textIn(t.language(q.Member), q)
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	o, err := t.message(q.Member, text)
	if err != nil {
		return nil, err
	}
	if q.Member == 0 {
		if err := t.addVariants(o, q); err != nil {
			return nil, err
		}
	}
	return t.add(o)
}

// textIn returns a message as a reader of that language gets it.
func (t *turn) textIn(language string, q question) string {
	if len(q.Texts) == 0 {
		return q.Text
	}
	first := slices.Min(slices.Collect(maps.Keys(q.Texts)))
	return cmp.Or(q.Texts[language], q.Texts[t.language(0)], q.Texts[world.English], q.Texts[first])
}

func (t *turn) message(to bc.MemberNumber, text string) (*order, error) {
	if to == 0 {
		return t.read([]string{"say ", ""}, []value{{Text: text}})
	}
	return t.read([]string{"tell ", " ", ""}, []value{{Member: to, IsMember: true}, {Text: text}})
}

// addVariants gives a "say" its text in each language that is read here, if those differ.
func (t *turn) addVariants(o *order, q question) error {
	own, variants := t.textIn(t.language(0), q), map[string]bool{}
	for _, p := range t.people {
		if text := t.textIn(p.language, q); text != own && strings.TrimSpace(text) != "" {
			if _, err := t.message(0, text); err != nil {
				return err
			}
			variants[p.language+":"+text] = true
		}
	}
	if len(variants) > 0 {
		o.Values["variants"] = append(slices.Sorted(maps.Keys(variants)), t.language(0)+":"+own)
	}
	return nil
}

func (t *turn) add(o *order) (any, error) {
	o.ID, o.Secret = t.lastOrder+len(t.orders)+1, t.outline.hasSecrets()
	t.orderBytes += len(encode(o.Values))
	switch {
	case len(t.orders) >= maxOrders:
		return nil, faultf(overLimit, "one call can give %d commands and messages", maxOrders)
	case t.orderBytes > maxOrderBytes:
		return nil, faultf(overLimit, "the commands of one call can take %d KiB", maxOrderBytes>>10)
	case t.backlog+len(t.orders) >= maxBacklog:
		return nil, faultf(overLimit, "a game can have %d commands and messages that wait", maxBacklog)
	}
	t.orders = append(t.orders, o)
	return o.ID, nil
}
