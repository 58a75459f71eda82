package demo

import (
	"strings"
	"unicode"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/terminal"
)

// A style is the parameters of an ANSI colour sequence.
type style string

const (
	heading style = "1;33"
	note    style = "32"
	problem style = "31"
	speech  style = "1"
	whisper style = "36"
	dim     style = "38;5;244"
)

func (s style) paint(text string, color bool) string {
	if !color || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// An entry is one message of the admin's chat or, without a speaker, one of the
// demo's own.
type entry struct {
	style         style
	speaker, text string
}

// entryOf drops the bracket that makes a reply of the bot's carry across the map.
func entryOf(l bcsim.Line, reply bool) entry {
	switch {
	case reply:
		return entry{whisper, l.Name, strings.TrimPrefix(l.Text, "(")}
	case l.Type == "Chat":
		return entry{speech, l.Name, l.Text}
	}
	return entry{dim, "", l.String()}
}

// lines wraps e to width columns.
func (e entry) lines(width int, color bool) (lines []string) {
	lead, indent := "", ""
	if e.speaker != "" {
		lead, indent = inert(e.speaker)+": ", "  "
	}
	for i, paragraph := range strings.Split(lead+e.text, "\n") {
		if i > 0 {
			paragraph = indent + paragraph
		}
		lines = append(lines, terminal.Wrap(inert(paragraph), width, indent+indent)...)
	}
	for i := range lines {
		lines[i] = e.style.paint(lines[i], color)
	}
	return lines
}

// inert replaces whatever could steer a terminal.
func inert(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
