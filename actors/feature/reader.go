package feature

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Reader is whom a [Text] is put together for. The zero Reader reads English, with members as numbers.
type Reader struct {
	// Name, if set, says how to show a member.
	Name func(bc.MemberNumber) string
	// Language is the reader's, and RoomLanguage the one to try next among [Variants].
	Language, RoomLanguage string
	// Wording, if set, returns what stands for an English text, such as "Granted {1} to {2}.", or "".
	Wording func(source string) string
}

// For returns the text as r reads it.
func (t Text) For(r Reader) string {
	var text strings.Builder
	for _, p := range t.parts {
		template := phrase.Parse(p.format)
		values := make([]string, len(template.Slots))
		for i, slot := range template.Slots {
			values[i] = r.show(slot.Verb, p.arg(slot))
		}
		words := template.Source
		if template.Worded && r.Wording != nil {
			words = cmp.Or(r.Wording(words), words)
		}
		// Chinese puts no space after its own punctuation.
		if template.Before != " " || strings.TrimRight(text.String(), "。！？，：；") == text.String() {
			text.WriteString(template.Before)
		}
		text.WriteString(phrase.Fill(words, values))
		text.WriteString(template.After)
	}
	return text.String()
}

// arg returns the argument for a slot, as a Text if it has words of its own.
func (p part) arg(slot phrase.Slot) any {
	if slot.Arg >= len(p.args) {
		return "(missing)"
	}
	if strings.HasSuffix(slot.Verb, "d") {
		return p.args[slot.Arg]
	}
	switch arg := p.args[slot.Arg].(type) {
	case []bc.MemberNumber:
		return commas(arg)
	case []Text:
		return commas(arg)
	case *phrase.Error:
		return Text{[]part{{arg.Format, arg.Args}}}
	case Result:
		return arg.Text()
	case *Refusal:
		if !arg.words.IsZero() {
			return arg.words
		}
	}
	return p.args[slot.Arg]
}

func commas[T any](all []T) (list Text) {
	for i, one := range all {
		if i > 0 {
			list.parts = append(list.parts, part{format: ", "})
		}
		list.parts = append(list.parts, part{"%s", []any{one}})
	}
	return list
}

// A capital is a noun that begins a sentence.
type capital Text

func (c capital) String() string { return Reader{}.show("%s", c) }

func (r Reader) show(verb string, arg any) string {
	switch value := arg.(type) {
	case Text:
		arg = value.For(r)
	case Seconds:
		return r.show(verb, value.Duration)
	case Duration:
		if !strings.HasSuffix(verb, "d") {
			arg = value.wordsFor(r)
		}
	case capital:
		text := Text(value).For(r)
		first, size := utf8.DecodeRuneInString(text)
		arg = string(unicode.ToUpper(first)) + text[size:]
	case Variants:
		languages := slices.Concat([]string{r.Language, r.RoomLanguage, "en"}, slices.Sorted(maps.Keys(value)))
		arg = ""
		if i := slices.IndexFunc(languages, func(language string) bool { return value[language] != "" }); i >= 0 {
			arg = value[languages[i]]
		}
	case bc.MemberNumber:
		if r.Name != nil && !strings.HasSuffix(verb, "d") {
			arg = r.Name(value)
		}
	}
	return fmt.Sprintf(verb, arg)
}

// A storedPart is a part of a Text in JSON.
type storedPart struct {
	Format string      `json:"format"`
	Args   []storedArg `json:"args,omitempty"`
}

type storedArg struct {
	Plain    string          `json:"plain,omitempty"`
	Member   bc.MemberNumber `json:"member,omitempty"`
	Text     Text            `json:"text,omitzero"`
	Variants Variants        `json:"variants,omitempty"`
}

// MarshalJSON returns a form that an event can hold, so that the text can be told later in
// its reader's language. It has members' numbers, and never their names.
func (t Text) MarshalJSON() ([]byte, error) {
	stored := []storedPart{}
	for _, p := range t.parts {
		template := phrase.Parse(p.format)
		verbs := slices.Repeat([]string{"%s"}, len(template.Slots))
		s := storedPart{Format: template.Before + phrase.Fill(strings.ReplaceAll(template.Source, "%", "%%"), verbs) + template.After}
		for _, slot := range template.Slots {
			s.Args = append(s.Args, storeArg(slot.Verb, p.arg(slot)))
		}
		stored = append(stored, s)
	}
	return json.Marshal(stored)
}

func storeArg(verb string, arg any) storedArg {
	switch arg := arg.(type) {
	case Text:
		return storedArg{Text: arg}
	case Variants:
		return storedArg{Variants: arg}
	case bc.MemberNumber:
		if !strings.HasSuffix(verb, "d") {
			return storedArg{Member: arg}
		}
	}
	return storedArg{Plain: fmt.Sprintf(verb, arg)}
}

// UnmarshalJSON reads what MarshalJSON has made.
func (t *Text) UnmarshalJSON(data []byte) error {
	var stored []storedPart
	err := json.Unmarshal(data, &stored)
	*t = Text{}
	for _, s := range stored {
		p := part{format: s.Format}
		for _, arg := range s.Args {
			switch {
			case arg.Member != 0:
				p.args = append(p.args, arg.Member)
			case !arg.Text.IsZero():
				p.args = append(p.args, arg.Text)
			case arg.Variants != nil:
				p.args = append(p.args, arg.Variants)
			default:
				p.args = append(p.args, arg.Plain)
			}
		}
		t.parts = append(t.parts, p)
	}
	return err
}
