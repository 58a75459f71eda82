package feature

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A Variant is a text in one language, written like "cn:你好".
//
// A command whose last words are a text can have a list of them, as the option "variants".
// A line fills that list if its text is written as [SplitVariants] reads it. A value from
// a program or a placeholder never does.
type Variant struct{ Language, Text string }

var (
	variantForm = regexp.MustCompile(`(?s)^([A-Za-z]{2,3})[:：](.*)$`)
	// variantStart matches a language's label and opening quote, with the quote that ends the text before it.
	variantStart = regexp.MustCompile(`(?:^|["“”」][\s,，]*)([A-Za-z]{2,3})[:：] ?["“”「]`)
	variantEnd   = regexp.MustCompile(`["“”」]$`)

	gameLanguages = []string{"en", "cn", "tw", "de", "fr", "es", "ru", "ua"}
	// usualCodes has the game's code for those that people know by another.
	usualCodes = map[string]string{"zh": "cn", "uk": "ua"}
)

func newVariant(code, text string) Variant {
	code = strings.ToLower(code)
	return Variant{cmp.Or(usualCodes[code], code), text}
}

func (v Variant) String() string { return v.Language + ":" + v.Text }

// InGameLanguage reports whether v's code is that of one of the game's languages.
func (v Variant) InGameLanguage() bool { return slices.Contains(gameLanguages, v.Language) }

// MarshalText returns the written form.
func (v Variant) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText reads the written form.
func (v *Variant) UnmarshalText(text []byte) error {
	found := variantForm.FindStringSubmatch(string(text))
	if found == nil {
		return Mistakef("%s does not begin with a language. Write its code and a colon first, such as cn:.", Quote(string(text)))
	}
	*v = newVariant(found[1], found[2])
	return nil
}

// SplitVariants reads a text that is written like `en:"Hello" cn:"你好"`: two or more, one of them
// in a language of the game's, and nothing else. For any other text it returns nil.
func SplitVariants(text string) (all []Variant) {
	text = strings.TrimSpace(text)
	starts, last := variantStart.FindAllStringSubmatchIndex(text, -1), variantEnd.FindStringIndex(text)
	if len(starts) < 2 || starts[0][2] != 0 || last == nil || last[0] < starts[len(starts)-1][1] {
		return nil
	}
	for i, start := range starts {
		end := last[0]
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		all = append(all, newVariant(text[start[2]:start[3]], text[start[1]:end]))
	}
	if !slices.ContainsFunc(all, Variant.InGameLanguage) {
		return nil
	}
	return all
}

// VariantsOf returns the texts of list. Unless plain is one of them, it stands for a missing English one.
func VariantsOf(plain string, list []Variant) Variants {
	all := Variants{}
	for _, v := range list {
		all[v.Language] = v.Text
	}
	if all["en"] == "" && !slices.ContainsFunc(list, func(v Variant) bool { return v.Text == plain }) {
		all["en"] = plain
	}
	return all
}

// CheckVariants refuses a list that has a language twice.
func CheckVariants(list []Variant) error {
	for i, v := range list {
		if slices.ContainsFunc(list[:i], func(other Variant) bool { return other.Language == v.Language }) {
			return Mistakef("There are two texts for %s. Give each language once.", v.Language)
		}
	}
	return nil
}

// takeVariants gives p's text to the parameter "variants", if there is one and the text is written so.
func (t *sorting) takeVariants(p *parameter) {
	list := t.find(func(p *parameter) bool { return p.Name == "variants" && p.List })
	if list == nil {
		return
	}
	for _, v := range SplitVariants(t.given[p][0]) {
		t.given[list], t.given[p] = append(t.given[list], v.String()), []string{v.Text}
	}
}

// InLanguages returns an offered command, and a copy of it for each other word that a language has
// for it. Everyone can give each of them, and "!help" lists the one in its reader's language.
func (c Command) InLanguages(words Variants) []Command {
	words = maps.Collect(maps.All(words))
	words["en"] = cmp.Or(words["en"], c.Name)
	names := []string{c.Name}
	for _, word := range slices.Sorted(maps.Values(words)) {
		if word != "" && !slices.Contains(names, word) {
			names = append(names, word)
		}
	}
	all := slices.Repeat([]Command{c}, len(names))
	for i, name := range names {
		all[i].Name = name
		all[i].Relevant = func(ctx Context, by Caller) bool {
			return ctx.RenderFor(by.Member, Textf("%s", words)) == name && (c.Relevant == nil || c.Relevant(ctx, by))
		}
	}
	return all
}

// SummaryText returns what "!help" says of c.
func (c Command) SummaryText() Text {
	if len(c.Summaries) > 0 {
		return Textf("%s", c.Summaries)
	}
	return Listed(Plain(c.Summary))
}
