package world

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	// maxGameKey leaves about half of a key's 40 characters to the game's parts.
	maxGameKey             = 20
	maxVersion, maxHelp    = 40, 1000
	maxRights              = 100
	maxLanguages, maxTexts = 20, 1000
	maxFiles, maxPath      = 50, 100
	// maxSource leaves room for the rest of a game, in the 512 KiB that one definition can take.
	maxSource = 256 << 10
)

// faultAt says where in a definition err is, by a path such as "inputs/2". A path that err has is kept within that.
func faultAt(path string, err error) error {
	placed, _ := errors.AsType[*feature.Refusal](feature.Mistakef("%v", err))
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		placed.Reason = refusal.Reason
		if inner, _ := refusal.Details["path"].(string); inner != "" {
			path += "/" + inner
		}
	}
	placed.Details = map[string]any{"path": path}
	return placed
}

// languageCodes has BC's code for those that people know by another.
var languageCodes = map[string]string{"zh": "cn", "zh-cn": "cn", "zh-tw": "tw", "uk": "ua"}

// Tidy names a game after its key unless it has a name, and puts its rights, inputs and languages in their usual form.
func (g Game) Tidy() feature.Definition {
	g.Name, g.Version = cmp.Or(feature.Plain(g.Name), g.Key), feature.Plain(g.Version)
	g.Help = strings.TrimSpace(strings.Join(textsOf(strings.Split(g.Help, "\n"), feature.Plain), "\n"))
	g.May = textsOf(g.May, func(name string) string { return strings.ToLower(feature.Plain(typing.Bare(name))) })
	g.tidyInputs()
	texts := map[string]map[string]string{}
	for _, written := range slices.Sorted(maps.Keys(g.Texts)) {
		code := strings.ToLower(strings.ReplaceAll(written, "_", "-"))
		if code = cmp.Or(languageCodes[code], code); code != written && (g.Texts[code] != nil || texts[code] != nil) {
			code = written // Validate reports it
		}
		texts[code] = g.Texts[written]
	}
	g.Texts = texts
	g.Map.Rows = textsOf(g.Map.Rows, func(row string) string {
		return strings.TrimRightFunc(strings.TrimPrefix(row, "\uFEFF"), unicode.IsSpace)
	})
	if len(g.Map.Rows)+len(g.Map.Legend) == 0 {
		g.Map = Layout{}
	}
	g.ItemSets = slices.Clone(g.ItemSets)
	for i := range g.ItemSets {
		g.ItemSets[i].Revision = 0 // one that was copied from an export has the room's
	}
	return g
}

// Validate checks all but the parts, which the room checks as it does its own.
func (g Game) Validate() error {
	switch {
	case !typing.IsKey(g.Key) || g.Key != strings.ToLower(g.Key) || strings.Contains(g.Key, ".") || utf8.RuneCountInString(g.Key) > maxGameKey:
		return faultAt("key", feature.Mistakef("%s is no key for a game. That is one lower-case word of up to %d letters, digits, dashes and underscores.", feature.Quote(g.Key), maxGameKey))
	case utf8.RuneCountInString(g.Name) > maxName:
		return faultAt("name", feature.Mistakef("A name has at most %d characters.", maxName))
	case g.Version == "" || strings.Contains(g.Version, " ") || utf8.RuneCountInString(g.Version) > maxVersion:
		return faultAt("version", feature.Mistakef("A game needs a version, such as 1.0.0. That is one word of up to %d characters.", maxVersion))
	case utf8.RuneCountInString(g.Help) > maxHelp:
		return faultAt("help", feature.Mistakef("A game's help has at most %d characters.", maxHelp))
	case len(g.May) > maxRights:
		return faultAt("may", feature.Mistakef("A game can list %d commands under may.", maxRights))
	}
	return cmp.Or(g.validateFiles(), g.validateTexts(), g.validateInputs())
}

func (g Game) validateFiles() error {
	size := 0
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		if !fs.ValidPath(name) || !strings.HasSuffix(name, ".js") || strings.ContainsAny(name, `\:`) || name != feature.Plain(name) || len(name) > maxPath {
			return faultAt("files/"+name, feature.Mistakef("%s is no path for a game's file. Write it like lib/cards.js, in up to %d characters.", feature.Quote(name), maxPath))
		}
		size += len(g.Files[name])
	}
	switch _, hasMain := g.Files["game.js"]; {
	case len(g.Files) > 0 && !hasMain:
		return faultAt("files", feature.Mistakef("A game with JavaScript needs game.js, which imports the rest."))
	case len(g.Files) > maxFiles:
		return faultAt("files", feature.Refuse("too_many", "A game can have %d files of JavaScript, not %d.", maxFiles, len(g.Files)))
	case size > maxSource:
		return faultAt("files", feature.Refuse("too_large", "A game can have %d KiB of JavaScript, not %d.", maxSource>>10, (size+1023)>>10))
	}
	return nil
}

var (
	languageForm = regexp.MustCompile(`^[a-z]{2,3}$`)
	// textBlank matches what g.text fills in. A doubled bracket keeps it as text.
	textBlank = regexp.MustCompile(`\{\{|\{\w+\}`)
)

func (g Game) validateTexts() error {
	if len(g.Texts) > maxLanguages {
		return faultAt("texts", feature.Refuse("too_many", "A game can have texts in %d languages.", maxLanguages))
	}
	// English comes first, since the others are most often its translations.
	languages := slices.Sorted(maps.Keys(g.Texts))
	if i := slices.Index(languages, "en"); i > 0 {
		languages[0], languages[i] = languages[i], languages[0]
	}
	first := map[string]string{} // the first language that has each key
	for _, language := range languages {
		path, texts := "texts/"+language, g.Texts[language]
		if !languageForm.MatchString(language) || languageCodes[language] != "" {
			return faultAt(path, feature.Mistakef("%s is no code of a language, or that language is listed twice. Write it like en, de or cn.", feature.Quote(language)))
		} else if len(texts) > maxTexts {
			return faultAt(path, feature.Refuse("too_many", "A game can have %d texts in each language.", maxTexts))
		}
		for _, key := range slices.Sorted(maps.Keys(texts)) {
			first[key] = cmp.Or(first[key], language)
			if err := g.validateText(key, language, first[key]); err != nil {
				return faultAt(path+"/"+key, err)
			}
		}
	}
	return nil
}

func (g Game) validateText(key, language, original string) error {
	text := g.Texts[language][key]
	switch has, want := blanksOf(text), blanksOf(g.Texts[original][key]); {
	case !typing.IsKey(key):
		return feature.Mistakef("%s is no key for a text. A key is one word of up to 40 letters, digits, dots, dashes and underscores.", feature.Quote(key))
	case utf8.RuneCountInString(text) > maxValueText:
		return feature.Mistakef("Text %s has over %d characters in %s.", key, maxValueText, language)
	case has.String() != want.String():
		return feature.Mistakef("Text %s has %.200s in %s, but %.200s in %s. Each language needs the same.", key, has, language, want, original)
	}
	return nil
}

func blanksOf(text string) feature.Text {
	found := slices.DeleteFunc(textBlank.FindAllString(text, -1), func(s string) bool { return s == "{{" })
	if len(found) == 0 {
		return feature.Textf("no placeholder")
	}
	slices.Sort(found)
	return feature.Textf("%s", strings.Join(slices.Compact(found), " "))
}

// CheckNew refuses a key that is a word of chat already, since it comes before the game's own commands.
// A command or an alias that comes later leaves an installed game working.
func (g Game) CheckNew(in feature.Definitions) error {
	if owner := WordOwner(in, g.Key); !owner.IsZero() {
		return faultAt("key", feature.Refuse("key_taken", "!%s is %s, so the game needs another key.", g.Key, owner))
	}
	return nil
}

// Check refuses a right that no game can have, an input that names nothing, and tiles that are taken.
func (g Game) Check(in feature.Definitions) error {
	return cmp.Or(g.checkRights(in), g.checkInputs(in), g.checkTiles(in))
}

func (g Game) checkRights(in feature.Definitions) error {
	var steps, others []string
	for _, f := range in.Features() {
		for _, c := range f.Commands {
			if c.Traits&feature.Scriptable != 0 {
				steps = append(steps, c.Name)
			} else {
				others = append(others, c.Name)
			}
		}
	}
	for i, name := range g.May {
		if slices.Contains(steps, name) {
			continue
		}
		hint := feature.Textf(" !help steps lists those that it can.")
		word, _, _ := strings.Cut(name, " ")
		if alike := slices.DeleteFunc(slices.Clone(steps), func(s string) bool { return !strings.HasPrefix(s, word+" ") }); len(alike) > 0 {
			hint = thereAre(alike)
		}
		what := feature.Textf("%s is no command", feature.Quote(name))
		if slices.Contains(others, name) {
			what = feature.Textf("No game can give !%s", name)
		}
		return faultAt("may/"+strconv.Itoa(i), feature.Refuse("not_scriptable", "%s, so may can't list it.%s", what, didYouMean(name, steps, hint)))
	}
	return nil
}
