package script

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"modernc.org/quickjs"
)

func threwf(format string, args ...any) *Error {
	return &Error{Reason: Threw, Message: clip(fmt.Sprintf(format, args...))}
}

func tookTooLong() *Error {
	return &Error{Reason: OutOfTime, Message: fmt.Sprintf("it took over %g s", MaxTime.Seconds())}
}

func neededTooMuch() *Error {
	return &Error{Reason: OutOfMemory, Message: fmt.Sprintf("it needed over %d MiB", MaxMemory>>20)}
}

func tooLarge(what string) *Error {
	return &Error{Reason: OutOfMemory, Message: fmt.Sprintf("%s takes over %d MiB", what, maxText>>20)}
}

// clip makes a script's text fit for a message.
func clip(text string) string {
	return strings.ToValidUTF8(fmt.Sprintf("%.1000s", text), "\uFFFD")
}

var (
	// stackFrame matches "at name (file:line:column)" and "at file:line:column".
	stackFrame = regexp.MustCompile(`^ *at (.*?):(\d+):\d+\)?$`)
	// noExport matches the VM's words for an import of a name that the other file does not have.
	noExport = regexp.MustCompile(`^SyntaxError: Could not find export '(.*?)' in module`)
	// throwStatement matches a statement, and not the word in a text or a comment, as far as one can tell without parsing.
	throwStatement = regexp.MustCompile(`(?m)(?:^|[;{}):]|else)[ \t]*throw\b[^;\n]*`)
	newError       = regexp.MustCompile(`throw\s+(?:new\s+)?\w*Error\(`)
	loopStart      = regexp.MustCompile(`\b(?:for|while)\s*\(|\bdo\s*\{`)
	promiseUse     = regexp.MustCompile(`(?m)^(?:[^/\n]|/[^/\n])*?(?:\bawait\b|\.then\()`)
)

// explain turns how some work in the VM has ended into an [*Error], or nil.
func (m *machine) explain(err error) error {
	fault := m.halted.Load()
	thrown, isThrown := errors.AsType[*quickjs.Error](err)
	switch {
	case fault == nil && err == nil:
		return nil
	case fault == nil && isThrown:
		fault = m.describe(thrown)
	case fault == nil:
		var known bool
		if fault, known = errors.AsType[*Error](err); !known {
			fault = threwf("%v", err)
		}
	}
	if isThrown && fault.File == "" {
		fault.File, fault.Line = m.innermost(thrown.Stack)
	}
	if fault.Reason == OutOfTime && fault.File != "" {
		fault.Line = loopAfter(m.files[fault.File], fault.Line)
	}
	return fault
}

// describe words an exception.
func (m *machine) describe(thrown *quickjs.Error) *Error {
	switch {
	case strings.Contains(thrown.Message, "out of memory"),
		thrown.Name == "InternalError" && (thrown.Message == "" || thrown.Message == "string too long"):
		return neededTooMuch()
	case thrown.Name == "" && thrown.Stack == "":
		return m.describeValue(thrown)
	}
	fault := threwf("%s", thrown.Error())
	if missing := noExport.FindStringSubmatch(fault.Message); missing != nil {
		name := `[^;"']*\b` + regexp.QuoteMeta(missing[1]) + `\b`
		if missing[1] == "default" {
			name = `\s+\w`
		}
		return m.locate(fault, regexp.MustCompile(`\bimport\b`+name))
	}
	return fault
}

// describeValue words an exception that is not an Error. It has no stack, so its place is known only if one statement fits.
func (m *machine) describeValue(thrown *quickjs.Error) *Error {
	value := thrown.Error()
	if thrown.Message != "" {
		value = thrown.Message
	}
	places := slices.DeleteFunc(m.find(throwStatement), func(p place) bool { return newError.MatchString(p.text) })
	literal := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !strings.Contains(p.text, value) })
	if value == "null" && len(literal) == 0 {
		return neededTooMuch() // the VM throws null when it has no room even for an Error
	}
	if len(literal) > 0 {
		places = literal
	}
	fault := threwf("it threw %.200q, which is not an Error: write throw new Error(…)", value)
	if len(places) == 1 {
		fault.File, fault.Line = places[0].file, places[0].line
	}
	return fault
}

// innermost returns the first place in a stack that is in one of the game's files.
func (m *modules) innermost(stack string) (file string, line int) {
	for frame := range strings.SplitSeq(stack, "\n") {
		parts := stackFrame.FindStringSubmatch(frame)
		if parts == nil {
			continue
		}
		for _, file := range m.loaded {
			if parts[1] == file || strings.HasSuffix(parts[1], " ("+file) {
				line, _ = strconv.Atoi(parts[2]) // only a forged one is too long
				return file, line
			}
		}
	}
	return "", 0
}

// loopAfter returns the line of a loop that follows the given one, unless that has its own. A loop
// is interrupted as it jumps back, and the VM then names the statement before it.
func loopAfter(source string, line int) int {
	for i, text := range strings.Split(source, "\n") {
		text, _, _ = strings.Cut(text, "//")
		switch {
		case i+1 < line:
		case loopStart.MatchString(text):
			return i + 1
		case i+1 > line && strings.Trim(text, " \t\r});") != "":
			return line
		}
	}
	return line
}

// A place is some text in one of the game's files, with the line on which it ends.
type place struct {
	file, text string
	line       int
}

// find returns the first few matches in each imported file.
func (m *modules) find(pattern *regexp.Regexp) (places []place) {
	for _, file := range m.loaded {
		source := m.files[file]
		for _, at := range pattern.FindAllStringIndex(source, 100) {
			places = append(places, place{file, source[at[0]:at[1]], lineAt(source, at[1])})
		}
	}
	return places
}

// locate gives a fault for which the VM has no place that of the first match.
func (m *modules) locate(fault *Error, pattern *regexp.Regexp) *Error {
	if places := m.find(pattern); places != nil {
		fault.File, fault.Line = places[0].file, places[0].line
	}
	return fault
}

func lineAt(source string, offset int) int { return 1 + strings.Count(source[:offset], "\n") }
