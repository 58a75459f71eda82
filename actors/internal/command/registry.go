package command

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/typing"
)

// An Entry is a command and the feature that owns it.
type Entry struct {
	feature.Command
	Feature string
}

// Synopsis returns the command as help shows it.
func (e Entry) Synopsis() string { return strings.TrimSpace("!" + e.Name + " " + e.Usage) }

// InFull returns a game's command with the game's key before its word, and any other as it is.
func (e Entry) InFull() Entry {
	if e.Game != "" {
		e.Name = strings.ToLower(typing.Fold(e.Game)) + " " + e.Word()
	}
	return e
}

// Word returns the last word of its name. An offered command has no other, besides its game's key.
func (e Entry) Word() string { return e.Name[strings.LastIndexByte(e.Name, ' ')+1:] }

// A Registry is a list of commands, in the order in which help shows them.
type Registry []Entry

// Add appends a feature's commands. No two may share a name.
func (r *Registry) Add(f feature.Feature) error {
	for _, c := range f.Commands {
		if c.Name == "" || c.Name != strings.Join(strings.Fields(strings.ToLower(c.Name)), " ") || c.Run == nil {
			return fmt.Errorf("feature %s: command %q needs a name of lower-case words, and a Run", f.Name, c.Name)
		}
		if i := slices.IndexFunc(*r, func(e Entry) bool { return e.Name == c.Name }); i >= 0 {
			return fmt.Errorf("features %s and %s both have the command %q", (*r)[i].Feature, f.Name, c.Name)
		}
		*r = append(*r, Entry{c, f.Name})
	}
	return nil
}

// A Match is a command and what was typed after its name.
type Match struct {
	Entry
	Args []string
	Text string
}

// Match returns the command whose name is the longest start of line.
func (r Registry) Match(line string) (m Match, ok bool) {
	words, longest := typing.Split(line), 0
	for i := range r {
		if first, _, _ := strings.Cut(r[i].Name, " "); len(words) == 0 || !spells(first, words[0]) {
			continue
		}
		name := strings.Fields(r[i].Name)
		if len(name) > longest && len(name) <= len(words) && slices.EqualFunc(name, words[:len(name)], spells) {
			m.Entry, longest = r[i], len(name)
		}
	}
	if rest := words[longest:]; len(rest) > 0 {
		m.Text = rest[0].Rest
		for _, w := range rest {
			m.Args = append(m.Args, w.Text)
		}
	}
	return m, longest > 0
}

// spells reports whether w is a word of a command's name, in any case. Whoever
// types "!stop!" or "!stop, please" means it, so punctuation may follow.
func spells(name string, w typing.Word) bool {
	if end := strings.IndexAny(w.Text, ",.!?…"); end > 0 && strings.EqualFold(name, w.Text[:end]) {
		return true
	}
	return strings.EqualFold(name, w.Text)
}

// Under returns the commands whose name is scope, or begins with its words.
func (r Registry) Under(scope string) Registry {
	scope = strings.ToLower(scope)
	return r.Filter(func(e Entry) bool { return e.Name == scope || strings.HasPrefix(e.Name, scope+" ") })
}

// Begins reports whether word is the first of any command's name.
func (r Registry) Begins(word string) bool {
	return slices.ContainsFunc(r, func(e Entry) bool {
		first, _, _ := strings.Cut(e.Name, " ")
		return first == word
	})
}

// Of returns the first command of the game with that key, or with "" the first of no game.
func (r Registry) Of(game string) (Entry, bool) {
	if i := slices.IndexFunc(r, func(e Entry) bool { return e.Game == game }); i >= 0 {
		return r[i], true
	}
	return Entry{}, false
}

// Filter returns the commands that keep accepts.
func (r Registry) Filter(keep func(Entry) bool) Registry {
	return slices.DeleteFunc(slices.Clone(r), func(e Entry) bool { return !keep(e) })
}

// Closest returns the name that line was most likely meant to begin with, or "".
func (r Registry) Closest(line string) string {
	typed := strings.Fields(strings.ToLower(line))
	best, least := "", 3
	for _, e := range r {
		n := min(strings.Count(e.Name, " ")+1, len(typed))
		name := strings.Join(strings.Fields(e.Name)[:n], " ")
		got := strings.Join(typed[:n], " ")
		if len(got) > len(name)+least {
			continue
		}
		if d := levenshtein.ComputeDistance(name, got); d > 0 && d < least && d < utf8.RuneCountInString(name) {
			best, least = name, d
		}
	}
	return best
}
