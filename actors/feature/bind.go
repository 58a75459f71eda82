package feature

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/internal/typing"
)

// Arguments are bound in two stages. The first sorts a line's words, or a program's JSON,
// into values for each parameter. The second reads each value, whichever way it came. So no
// value can become another argument, or a command.

type values map[*parameter][]string

// bind sets the fields of args that call gives, and leaves the others as they are.
func (s signature) bind(ctx Context, call Call, args reflect.Value) error {
	given, err := s.sort(call)
	if err != nil {
		return err
	}
	return s.read(ctx, call.caller(), given, args)
}

func (s signature) sort(call Call) (values, error) {
	if call.Values != nil {
		return s.sortJSON(call.Values)
	}
	return s.sortWords(call.Args, call.Text)
}

func (s signature) read(ctx Context, by Caller, given values, args reflect.Value) error {
	for _, p := range s.all {
		if len(given[p]) == 0 {
			if p.Required {
				return Mistakef("The %s is missing.", Listed(p.noun()))
			}
			continue
		}
		field := args.FieldByIndex(p.index)
		field.SetZero()
		for _, value := range p.separate(given[p]) {
			if err := p.read(ctx, by, value, p.slot(field)); err != nil {
				return err
			}
		}
	}
	return nil
}

// slot returns where in field the next value goes.
func (p *parameter) slot(field reflect.Value) reflect.Value {
	switch {
	case field.Type() == p.of:
		return field
	case p.List:
		field.Set(reflect.Append(field, reflect.Zero(p.of)))
		return field.Index(field.Len() - 1)
	}
	field.Set(reflect.New(p.of))
	return field.Elem()
}

func (p *parameter) separate(given []string) []string {
	if !p.commas {
		return given
	}
	return strings.FieldsFunc(strings.Join(given, ","), func(r rune) bool { return r == ',' || r == ';' })
}

func (s signature) find(matches func(*parameter) bool) *parameter {
	if i := slices.IndexFunc(s.all, matches); i >= 0 {
		return s.all[i]
	}
	return nil
}

func (s signature) sortJSON(args map[string]json.RawMessage) (values, error) {
	given := values{}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		p, value := s.find(func(p *parameter) bool { return p.Name == name }), gjson.ParseBytes(args[name])
		switch {
		case p == nil:
			return nil, Mistakef("There is no argument %s.", Quote(name))
		case value.Type == gjson.Null:
		case p.Type == "json":
			given[p] = []string{value.Raw}
		case p.List:
			for _, one := range value.Array() {
				given[p] = append(given[p], wordOf(one))
			}
		default:
			given[p] = []string{wordOf(value)}
		}
	}
	return given, nil
}

// wordOf returns a JSON value as it would be typed.
func wordOf(v gjson.Result) string {
	if pair := v.Array(); len(pair) == 2 && pair[0].Type == gjson.Number && pair[1].Type == gjson.Number {
		return pair[0].Raw + "," + pair[1].Raw
	} else if v.Type == gjson.String {
		return v.Str
	}
	return v.Raw
}

// A sorting holds the work in progress while a line's words are assigned to parameters.
type sorting struct {
	signature
	// text is the line as it was typed.
	text  string
	given values
	// loose are the words that can be assigned only by their position.
	loose []string
	// led is the parameter whose leading word came last.
	led *parameter
}

func (s signature) sortWords(words []string, text string) (values, error) {
	t := &sorting{signature: s, text: text, given: values{}}
	for i := 0; i < len(words); {
		if p := t.next(func(p *parameter) bool { return p.rest }); p != nil {
			t.takeRest(p, typing.Split(text)[i:])
			break
		}
		used, err := t.take(words[i:])
		if err != nil {
			return nil, err
		}
		i += used
	}
	if t.led != nil && len(t.given[t.led]) == 0 {
		if t.led.after == "" {
			return nil, Mistakef("The %s is missing after its name.", t.led.noun())
		}
		return nil, Mistakef("The %s is missing after %s.", t.led.noun(), t.led.after)
	}
	return t.given, t.placeLoose()
}

// takeRest gives p the rest of the line. An optional member may come before that, known by
// its "@" or as a rule's "{member}". So that a text can begin like one, it may then be in quotes.
func (t *sorting) takeRest(p *parameter, words []typing.Word) {
	member := t.find(func(p *parameter) bool { return p.Type == "member" && p.positional() && !p.Required })
	if first := words[0].Text; member != nil && len(words) > 1 && (strings.HasPrefix(first, "@") || strings.EqualFold(first, "{member}")) {
		t.given[member], words = []string{first}, words[1:]
	}
	t.given[p] = []string{words[0].Rest}
	if member != nil && len(words) == 1 && quoted.MatchString(words[0].Rest) {
		t.given[p] = []string{words[0].Text}
	}
	t.takeVariants(p)
}

var quoted = regexp.MustCompile(`^["'\p{Pi}„「].*["'\p{Pi}\p{Pf}」]$`)

// next returns the first parameter that matches, of those whose turn has come. A word
// is never taken for an option or a flag while a key before them is still missing.
func (t *sorting) next(matches func(*parameter) bool) *parameter {
	needed := 0
	for _, p := range t.all {
		if needed > len(t.loose) {
			break
		}
		if matches(p) {
			return p
		}
		if p.positional() && p.Required && len(t.given[p]) == 0 && p.after == "" && !p.isPhrase() {
			needed++
		}
	}
	return nil
}

// take sorts the first of words, and returns how many it has used.
func (t *sorting) take(words []string) (int, error) {
	word := words[0]
	label, value := typing.Option(word)
	open := func(p *parameter) bool { return p.List || len(t.given[p]) == 0 }
	if p := t.next(func(p *parameter) bool { return open(p) && p.after != "" && strings.EqualFold(p.after, word) }); p != nil {
		t.led = p
		return 1, nil
	}
	if p := t.next(func(p *parameter) bool { return p.flagValue(word) != "" }); p != nil {
		return 1, t.add(p, p.flagValue(word), word)
	}
	if p := t.led; p != nil && open(p) {
		return t.addPhrase(p, words[:max(1, p.claims(words))])
	}
	if p := t.next(func(p *parameter) bool { return open(p) && (p.after == "" || p.Required) && p.claims(words) > 0 }); p != nil {
		return t.addPhrase(p, words[:p.claims(words)])
	}
	given := value != "" || strings.Contains(strings.ToLower(t.text), label+`:""`)
	if p := t.next(func(p *parameter) bool { return p.option && given && slices.Contains(p.labels, label) }); p != nil {
		// Outside quotes, the spaces beside a comma or a colon have been dropped.
		if typing.IntroducesText(label) && !strings.Contains(t.text, value) {
			return 0, Mistakef("I did not expect %s. Put the text in quotes.", Quote(word))
		}
		n := 1
		for ; p.Type == "duration" && n < len(words) && isDuration(value+" "+words[n]); n++ {
			value += " " + words[n] // as in "cooldown:1h 30m"
		}
		return n, t.add(p, value, word)
	}
	label, value, _ = strings.Cut(strings.ToLower(word), "=")
	if p := t.next(func(p *parameter) bool { return open(p) && p.spaced && slices.Contains(p.labels, label) }); p != nil {
		t.led = p
		if value == "" {
			return 1, nil
		}
		return 1, t.add(p, value, word)
	}
	t.loose = append(t.loose, word)
	return 1, nil
}

func isDuration(text string) bool {
	_, ok := typing.Duration(text)
	return ok
}

func (t *sorting) addPhrase(p *parameter, words []string) (int, error) {
	return len(words), t.add(p, strings.Join(words, " "), words[0])
}

func (t *sorting) add(p *parameter, value, word string) error {
	if len(t.given[p]) > 0 && !p.List {
		return Mistakef("I did not expect %s. Give each option once.", Quote(word))
	}
	t.given[p] = append(t.given[p], value)
	return nil
}

// flagValue returns "true" or "false" if word sets p, and otherwise "".
func (p *parameter) flagValue(word string) string {
	bare := strings.NewReplacer("-", "", "_", "").Replace
	for _, label := range p.labels {
		switch {
		case !p.flag:
		case strings.EqualFold(bare(word), bare(label)):
			return "true"
		case strings.EqualFold(bare(word), "no"+bare(label)):
			return "false"
		}
	}
	return ""
}

// placeLoose gives the loose words to the parameters in their order. An optional one
// gets a word only if the required ones leave it over.
func (t *sorting) placeLoose() error {
	waiting := slices.DeleteFunc(slices.Clone(t.all), func(p *parameter) bool { return !p.positional() || len(t.given[p]) > 0 })
	spare := len(t.loose)
	for _, p := range waiting {
		if p.Required {
			spare--
		}
	}
	for _, p := range waiting {
		n := 0
		if p.Required {
			n = min(1, len(t.loose))
		}
		extra := max(spare, 0)
		if !p.List {
			extra = min(extra, 1-n)
		}
		t.given[p], t.loose, spare = t.loose[:n+extra], t.loose[n+extra:], spare-extra
	}
	if len(t.loose) == 0 {
		return nil
	}
	var hint Text
	if t.find(func(p *parameter) bool { return p.option && p.of.Kind() == reflect.String && len(t.given[p]) > 0 }) != nil {
		hint = Textf(" Put a text with spaces in quotes.")
	}
	return Mistakef("I did not expect %s.%s", Quote(strings.Join(t.loose, " ")), hint)
}
