package command

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/internal/typing"
)

// Keys are the keys that a room has, by the word for their kind, such as "door".
type Keys map[string][]string

// keyInArgument finds what may be a key, with the label before it, if any.
var keyInArgument = regexp.MustCompile(`(?:\pL+:)*[\pL\pN][\pL\pN\pM_.-]*`)

// Respell returns m's arguments, with each key in them spelled as the room has it.
// Keys match exactly, but reading a command folds them, and a beep may have lost
// their case. A word that could be either of two keys is left alone.
func (k Keys) Respell(m Match, caseLost bool) []string {
	read := typing.Fold
	if caseLost {
		read = func(key string) string { return strings.ToLower(typing.Fold(key)) }
	}
	altered := map[string][]string{} // by how they are read
	for _, keys := range k {
		for _, key := range keys {
			if as := read(key); as != key && strings.ContainsFunc(key, unicode.IsLetter) {
				altered[as] = append(altered[as], key)
			}
		}
	}
	if len(altered) == 0 {
		return m.Args
	}
	args, previous := slices.Clone(m.Args), ""
	for i, arg := range m.Args {
		if label, value := typing.Option(arg); (value == "" || !typing.IntroducesText(label)) && !strings.EqualFold(previous, "say") {
			args[i] = keyInArgument.ReplaceAllStringFunc(arg, func(found string) string {
				cut := strings.LastIndexByte(found, ':') + 1
				labels, word := found[:cut], found[cut:]
				return labels + k.spelling(word, altered[word], k.kind(m.Name+" "+labels))
			})
		}
		previous = arg
	}
	return args
}

// kind returns the last kind of key that words name, as "door access group:" names
// a group. Where they name none, a location is the likeliest.
func (k Keys) kind(words string) string {
	for _, word := range slices.Backward(strings.Fields(strings.ReplaceAll(words, ":", " "))) {
		if _, ok := k[word]; ok {
			return word
		} else if word == "at" || word == "in" {
			break
		}
	}
	return "location"
}

// spelling chooses between word and the keys that are read like it. A key of the
// likely kind comes before any other.
func (k Keys) spelling(word string, alike []string, likely string) string {
	if len(alike) == 0 {
		return word
	}
	fits := func(keys []string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key != word && !slices.Contains(alike, key) })
	}
	found := fits(k[likely])
	if len(found) == 0 {
		for _, keys := range k {
			found = append(found, fits(keys)...)
		}
	}
	slices.Sort(found)
	if found = slices.Compact(found); len(found) == 1 {
		return found[0]
	}
	return word
}
