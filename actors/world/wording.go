package world

import (
	"bytes"
	"cmp"
	"embed"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/actors/feature"
)

const (
	// completeLanguage has every text, as a test makes sure. So its keys are the list of the English ones.
	completeLanguage = "cn"
	stopCommand      = "stop"
)

// The built-in languages are world files, each named after its key, with its texts last.
//
//go:embed languages/*.yaml
var languageFiles embed.FS

// readLanguages returns the languages in the files that match pattern, by key.
func readLanguages(pattern string, withTexts bool) map[string]Language {
	all := map[string]Language{}
	paths, _ := fs.Glob(languageFiles, "languages/"+pattern) // the pattern is well-formed
	for _, path := range paths {
		var file struct {
			Languages []Language `yaml:"languages"`
		}
		text, _ := languageFiles.ReadFile(path) // it is embedded
		if !withTexts {
			text, _, _ = bytes.Cut(text, []byte("\n    texts:"))
		}
		if err := yaml.Unmarshal(text, &file); err != nil {
			panic(path + ": " + err.Error()) // a test reads each
		}
		for _, l := range file.Languages {
			all[l.Key] = l
		}
	}
	return all
}

// with returns l, overlaid with what other has.
func (l Language) with(other Language) Language {
	both := Language{Key: cmp.Or(other.Key, l.Key), Name: cmp.Or(other.Name, l.Name)}
	both.Texts, both.Commands = maps.Collect(maps.All(l.Texts)), maps.Collect(maps.All(l.Commands))
	maps.Copy(both.Texts, other.Texts)
	maps.Copy(both.Commands, other.Commands)
	return both
}

// builtInHeads returns the built-in languages by key, without their texts.
var builtInHeads = sync.OnceValue(func() map[string]Language {
	all := readLanguages("*.yaml", false)
	all[English] = Language{Key: English, Name: "English"}
	return all
})

// loadedTexts holds the texts of each built-in language that somebody has needed.
var loadedTexts sync.Map

func builtInTexts(key string) map[string]string {
	if key == English || !IsBuiltIn(key) {
		return nil
	}
	texts, loaded := loadedTexts.Load(key)
	if !loaded {
		texts, _ = loadedTexts.LoadOrStore(key, readLanguages(key+".*", true)[key].Texts)
	}
	return texts.(map[string]string)
}

// IsBuiltIn reports whether the bot comes with the language of that key.
func IsBuiltIn(language string) bool {
	return language == English || builtInHeads()[language].Key != ""
}

// Sources returns every English text that a [Language] can have its own for, in order.
func Sources() []string { return slices.Sorted(maps.Keys(builtInTexts(completeLanguage))) }

// ownLanguage returns the room's own definition, or the zero Language if it has none that is enabled.
func ownLanguage(in feature.Definitions, key string) Language {
	if in != nil {
		found, _ := in.Find(Language{}.Kind(), key)
		if l, ok := found.(Language); ok && !l.Disabled {
			return l
		}
	}
	return Language{}
}

// Speaks reports whether a room with these definitions has the language. They may be nil.
func Speaks(in feature.Definitions, language string) bool {
	return IsBuiltIn(language) || ownLanguage(in, language).Key != ""
}

// Languages returns those that a room with these definitions has, in the order of their keys, with
// their names and commands, and without their texts. The definitions may be nil.
func Languages(in feature.Definitions) []Language {
	all := maps.Clone(builtInHeads())
	if in != nil {
		for l := range feature.All[Language](in) {
			if !l.Disabled {
				l.Texts, l.Name = nil, cmp.Or(l.Name, all[l.Key].Name, l.Key)
				all[l.Key] = all[l.Key].with(l)
			}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b Language) int { return strings.Compare(a.Key, b.Key) })
}

// CommandWords returns the words of all of a room's languages, each with the command line that it
// stands for. Where two have one word, a word for "stop" wins, and then the first language's.
func CommandWords(in feature.Definitions) map[string]string {
	words := map[string]string{}
	for _, l := range Languages(in) {
		for word, line := range l.Commands {
			if words[word] == "" || line == stopCommand {
				words[word] = line
			}
		}
	}
	return words
}

// Wording returns what finds a language's text for an English one, for a [feature.Reader]: the room's
// own, the built-in one, or else the room's own English. The definitions may be nil.
func Wording(in feature.Definitions, language string) func(source string) string {
	own, builtIn, english := ownLanguage(in, language).Texts, builtInTexts(language), ownLanguage(in, English).Texts
	return func(source string) string {
		return strings.TrimSpace(cmp.Or(own[source], builtIn[source], english[source]))
	}
}

// BuiltInLanguages returns them by key, with their texts.
func BuiltInLanguages() map[string]Language {
	all := maps.Clone(builtInHeads())
	for key, l := range all {
		l.Texts = builtInTexts(key)
		all[key] = l
	}
	return all
}
