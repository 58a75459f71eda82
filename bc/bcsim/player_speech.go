package bcsim

import (
	"strings"
	"unicode"
)

// pronounce returns typed as the player's client sends it, and any dictionary
// entry that goes with it.
func (p *Player) pronounce(typed string) (string, []dict) {
	text, effects := typed, []string{}
	if p.behaviour.Muffled {
		text, effects = muffle(text), append(effects, "gagGarble")
	}
	if p.behaviour.Stutters {
		text, effects = p.stutter(text), append(effects, "stutter")
	}
	if text == typed || !p.behaviour.SendsOriginal {
		return text, nil
	}
	return text, []dict{{"Effects": effects, "Original": typed}}
}

// inCharacter replaces each character of text that is outside round brackets.
func inCharacter(text string, replace func(rune) string) string {
	var b strings.Builder
	bracketed := false
	for _, r := range text {
		if bracketed = bracketed || r == '('; bracketed {
			b.WriteRune(r)
			bracketed = r != ')'
		} else {
			b.WriteString(replace(r))
		}
	}
	return b.String()
}

// muffle leaves only the punctuation. The game also has lighter degrees.
func muffle(text string) string {
	return inCharacter(text, func(r rune) string {
		return choose(unicode.IsLetter(r) || unicode.IsDigit(r), "m", string(r))
	})
}

// stutter doubles the first Latin or Cyrillic letter of the first word, and of
// about half of the others.
func (p *Player) stutter(text string) string {
	due := true
	return inCharacter(text, func(r rune) string {
		letter := r <= unicode.MaxASCII && unicode.IsLetter(r) || unicode.Is(unicode.Cyrillic, r)
		if r == ' ' {
			due = p.rand.IntN(2) == 0
		} else if due && letter {
			due = false
			return string([]rune{r, '-', r})
		}
		return string(r)
	})
}
