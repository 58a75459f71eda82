package world

import (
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

// English is the language of the texts in the code.
const English = "en"

// A Language holds texts that stand for the bot's English ones. With the key of a language
// that is built in, it rewords only those that it lists.
type Language struct {
	// Key is its code, such as "cn". A room's is that of the game, in lower case.
	Key  string `json:"key" yaml:"key"`
	Name string `json:"name,omitempty" yaml:"name" help:"What its readers call it."`
	// Commands work for every member, whatever language they read.
	Commands map[string]string `json:"commands,omitempty" yaml:"commands" help:"Its words for commands, each with the command that it stands for."`
	Texts    map[string]string `json:"texts,omitempty" yaml:"texts" help:"Its texts, each under the English one. {1} and {2} are the same values in both."`
}

func (Language) Kind() string     { return "language" }
func (l Language) String() string { return l.Text().String() }

// Text describes it in one line.
func (l Language) Text() feature.Text {
	return feature.Textf("%s, with %s", l.Key, feature.Count(len(l.Texts), "%d text", "%d texts"))
}

// The built-in languages are world files, one for each.
//
//go:embed languages/*.yaml
var languageFiles embed.FS

// BuiltInLanguages returns them by key, but for English. They are read when they are first needed.
var BuiltInLanguages = sync.OnceValue(func() map[string]Language {
	all := map[string]Language{}
	paths, _ := fs.Glob(languageFiles, "languages/*.yaml") // the pattern is well-formed
	for _, path := range paths {
		var file struct {
			Languages []Language `yaml:"languages"`
		}
		text, _ := languageFiles.ReadFile(path) // it is embedded
		if err := yaml.Unmarshal(text, &file); err != nil {
			panic(path + ": " + err.Error()) // a test reads each
		}
		for _, l := range file.Languages {
			// FRAGMENTS: while the translation is being written, it is in several files.
			if old, ok := all[l.Key]; ok {
				l.Name = cmp.Or(l.Name, old.Name)
				l.Texts, l.Commands = maps.Collect(maps.All(l.Texts)), maps.Collect(maps.All(l.Commands))
				maps.Copy(l.Texts, old.Texts)
				maps.Copy(l.Commands, old.Commands)
			}
			all[l.Key] = l
		}
	}
	return all
})

// Languages returns the keys of those that a room with these definitions can speak.
func Languages(in feature.Definitions) []string {
	keys := append(slices.Collect(maps.Keys(BuiltInLanguages())), English)
	for l := range feature.All[Language](in) {
		keys = append(keys, l.Key)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// Wording returns what finds a language's text for an English one, for a [feature.Reader]: the room's
// own, the built-in one, or else the room's own English. The definitions may be nil.
func Wording(in feature.Definitions, language string) func(source string) string {
	own := func(key string) map[string]string {
		if in == nil {
			return nil
		}
		found, _ := in.Find(Language{}.Kind(), key)
		l, _ := found.(Language)
		return l.Texts
	}
	layers := [3]map[string]string{2: own(English)}
	if language != English {
		layers[0], layers[1] = own(language), BuiltInLanguages()[language].Texts
	}
	return func(source string) string {
		return strings.TrimSpace(cmp.Or(layers[0][source], layers[1][source], layers[2][source]))
	}
}
