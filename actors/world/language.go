package world

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/phrase"
	"github.com/veratown-bot/veratown/internal/typing"
)

// English is the language of the texts in the code.
const English = "en"

const (
	maxLanguageName = 40
	maxWording      = 2000
	maxCommandWords = 300
	maxCommandWord  = 20
	maxCommandLine  = 120
)

var languageKey = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{1,8})?$`)

// A Language holds texts that stand for the bot's English ones. With the key of a language
// that is built in, it rewords only those that it lists.
type Language struct {
	// Key is its code, such as "cn". A room's is that of the game, in lower case.
	Key  string `json:"key" yaml:"key" help:"The language's code, such as en, cn or de."`
	Name string `json:"name,omitempty" yaml:"name" help:"What its readers call it."`
	// Commands work for every member, whatever language they read.
	Commands map[string]string `json:"commands,omitempty" yaml:"commands" help:"Its words for commands, each with the command that it stands for."`
	Texts    map[string]string `json:"texts,omitempty" yaml:"texts" help:"Its texts, each under the English one. {1} and {2} are the same values in both."`
	Disabled bool              `json:"disabled,omitempty" yaml:"disabled"`
}

func (Language) Kind() string     { return "language" }
func (l Language) String() string { return l.Text().String() }

// Text describes it in one line.
func (l Language) Text() feature.Text {
	text := feature.Textf("%s, with %s", l.Key, feature.Count(len(l.Texts), "%d text", "%d texts"))
	if l.Disabled {
		return feature.Textf("%s, disabled", text)
	}
	return text
}

// Tidy drops the texts and words that say what the bot would say without them. So a file
// with all texts keeps only its changes, and gains from later updates.
func (l Language) Tidy() feature.Definition {
	texts, commands := map[string]string{}, map[string]string{}
	builtIn := builtInTexts(l.Key)
	for source, text := range l.Texts {
		if text = PlainLines(text); text != "" && text != PlainLines(cmp.Or(builtIn[source], source)) {
			texts[source] = text
		}
	}
	for _, typed := range slices.Sorted(maps.Keys(l.Commands)) {
		word, line := strings.ToLower(typing.Fold(typing.Bare(typed))), typing.Plain(typing.Bare(l.Commands[typed]))
		if line == "" || builtInHeads()[l.Key].Commands[word] != line {
			commands[word] = line
		}
	}
	l.Name, l.Texts, l.Commands = typing.Plain(l.Name), texts, commands
	return l
}

// Validate refuses a text that the bot could never say.
func (l Language) Validate() error {
	switch {
	case !languageKey.MatchString(l.Key):
		return feature.At("key", feature.Mistakef("%s is not the code of a language, such as en, de or pt-br.", feature.Quote(l.Key)))
	case utf8.RuneCountInString(l.Name) > maxLanguageName:
		return feature.At("name", feature.Refuse("too_long", "A language's name has at most %d characters.", maxLanguageName))
	case len(l.Commands) > maxCommandWords:
		return feature.At("commands", feature.Refuse("too_many", "A language has at most %d words for commands.", maxCommandWords))
	}
	for _, word := range slices.Sorted(maps.Keys(l.Commands)) {
		if err := validateCommandWord(word, l.Commands[word]); err != nil {
			return feature.At("commands/"+word, err)
		}
	}
	for _, source := range slices.Sorted(maps.Keys(l.Texts)) {
		if err := validateWording(source, l.Texts[source]); err != nil {
			return feature.At("texts/"+source, err)
		}
	}
	return nil
}

func validateCommandWord(word, line string) error {
	switch {
	case !typing.IsKey(word) || utf8.RuneCountInString(word) > maxCommandWord:
		return feature.Mistakef("%s is not one word of up to %d letters and digits.", feature.Quote(word), maxCommandWord)
	case utf8.RuneCountInString(line) > maxCommandLine:
		return feature.Refuse("too_long", "A word can stand for at most %d characters.", maxCommandLine)
	case line != stopCommand && (word == stopCommand || CommandWords(nil)[word] == stopCommand):
		return feature.Mistakef("!%s stops the bot, so it can't stand for anything else.", word)
	}
	return nil
}

func validateWording(source, text string) error {
	if _, known := builtInTexts(completeLanguage)[source]; !known {
		if meant := nearestSource(source); meant != "" {
			return feature.Refuse("unknown_text", "The bot has no text %s. Did you mean %q?", feature.Quote(source), meant)
		}
		return feature.Refuse("unknown_text", `The bot has no text %s. "veratown texts" lists them all.`, feature.Quote(source))
	}
	if utf8.RuneCountInString(text) > maxWording {
		return feature.Refuse("too_long", "A text has at most %d characters.", maxWording)
	}
	has, needs := phrase.Placeholders(text), phrase.Placeholders(source)
	for _, placeholder := range slices.Concat(has, namedPlaceholder.FindAllString(text, -1)) {
		if !strings.Contains(source, placeholder) {
			return feature.Refuse("bad_placeholder", "The text for %s can't use %s, since the English one has no such value.", feature.Quote(source), placeholder)
		}
	}
	for _, placeholder := range needs {
		if !slices.Contains(has, placeholder) {
			return feature.Refuse("bad_placeholder", "The text for %s lacks %s.", feature.Quote(source), placeholder)
		}
	}
	return nil
}

// namedPlaceholder finds such as "{member}", which works in a rule but not here.
var namedPlaceholder = regexp.MustCompile(`\{[a-z_]+\}`)

// nearestSource returns the English text that is most like typed, or "" if none is near.
func nearestSource(typed string) (best string) {
	least := len(typed)/2 + 1
	for _, source := range Sources() {
		if max(len(source)-len(typed), len(typed)-len(source)) >= least {
			continue
		}
		if d := levenshtein.ComputeDistance(source, typed); d < least {
			best, least = source, d
		}
	}
	return best
}

// Check repeats nothing of a command line that it refuses: it may hold a secret.
func (l Language) Check(in feature.Definitions) error {
	for _, word := range slices.Sorted(maps.Keys(l.Commands)) {
		if err := checkCommandWord(in, word, l.Commands[word]); err != nil {
			return feature.At("commands/"+word, err)
		}
	}
	return nil
}

func checkCommandWord(in feature.Definitions, word, line string) error {
	var found feature.Command
	secrets := map[string]bool{}
	for _, f := range in.Features() {
		for _, c := range f.Commands {
			first, _, _ := strings.Cut(c.Name, " ")
			secrets[first] = secrets[first] || c.Secret
			if c.Traits&feature.NoChat == 0 && strings.HasPrefix(line+" ", c.Name+" ") && len(c.Name) > len(found.Name) {
				found = c
			}
		}
	}
	switch first, _, _ := strings.Cut(found.Name, " "); {
	case found.Name == "":
		return feature.Refuse("unknown_command", "!%s must stand for a whole command, such as credits give.", word)
	case line != found.Name && (found.Secret || found.Name == first && secrets[first]):
		return feature.Refuse("secret_command", "!%s carries secrets, so a word for it can't hold arguments.", found.Name)
	}
	return nil
}

// Difference counts the texts that differ from those of an earlier form, since there may be thousands.
func (l Language) Difference(field string, earlier feature.Definition) string {
	if field != "texts" {
		return ""
	}
	before, _ := earlier.(Language)
	var added, changed int
	for source, text := range l.Texts {
		if old, had := before.Texts[source]; !had {
			added++
		} else if old != text {
			changed++
		}
	}
	return fmt.Sprintf("%d added, %d changed, %d removed", added, changed, len(before.Texts)+added-len(l.Texts))
}
