package phrase

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// A Template is a format of package fmt, taken apart for translation.
type Template struct {
	// Source is the text as a translator sees it, such as "Granted {1} to {2}.". It lacks the
	// spaces Before and After it.
	Before, Source, After string
	// Slots says how each placeholder is filled, in their order.
	Slots []Slot
	// Worded is false if the format has no word of its own, and so needs no translation.
	Worded bool
}

// A Slot is one verb of a format, and the index of its argument.
type Slot struct {
	Verb string
	Arg  int
}

var (
	verb        = regexp.MustCompile(`%([-+# 0]*\d*(?:\.\d+)?)(?:\[(\d+)\])?([a-zA-Z%])`)
	placeholder = regexp.MustCompile(`\{\d+\}`)
	// templates holds each format's. Formats are constants, so there are only so many.
	templates sync.Map
)

// Parse takes a format apart.
func Parse(format string) *Template {
	if t, known := templates.Load(format); known {
		return t.(*Template)
	}
	t, next := &Template{}, 0
	text := verb.ReplaceAllStringFunc(format, func(found string) string {
		m := verb.FindStringSubmatch(found)
		if m[3] == "%" {
			return "%"
		}
		if index, err := strconv.Atoi(m[2]); err == nil {
			next = index - 1
		}
		t.Slots, next = append(t.Slots, Slot{"%" + m[1] + strings.Replace(m[3], "w", "v", 1), next}), next+1
		return "{" + strconv.Itoa(len(t.Slots)) + "}"
	})
	t.Source = strings.TrimSpace(text)
	t.Before, t.After, _ = strings.Cut(text, t.Source)
	t.Worded = strings.ContainsFunc(t.Source, unicode.IsLetter)
	templates.Store(format, t)
	return t
}

// Fill returns a source or its translation with each placeholder replaced. What it puts in is not read again.
func Fill(text string, values []string) string {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(text, "{")
		filled.WriteString(before)
		if !found {
			return filled.String()
		}
		digits, after, closed := strings.Cut(rest, "}")
		if n, err := strconv.Atoi(digits); closed && err == nil && n >= 1 && n <= len(values) {
			filled.WriteString(values[n-1])
			text = after
		} else {
			filled.WriteString("{")
			text = rest
		}
	}
}

// Placeholders returns those in a text, such as "{1}".
func Placeholders(text string) []string { return placeholder.FindAllString(text, -1) }

// An Error keeps its format and arguments, so that a member can be told it in their language.
type Error struct {
	error
	Format string
	Args   []any
}

// Errorf is [fmt.Errorf] for an error that may reach a member.
func Errorf(format string, args ...any) error {
	return &Error{fmt.Errorf(format, args...), format, args}
}

func (e *Error) Unwrap() error { return e.error }
