// Package script runs games' JavaScript. Each call gets a machine that has never run another, so
// nothing survives between calls, and a script can reach nothing but its own files and the
// function that it is handed.
package script

import (
	"context"
	"fmt"
	"time"
)

// Main is the file whose default export is the game.
const Main = "game.js"

// The limits of one call.
const (
	MaxTime   = time.Second
	MaxMemory = 64 << 20
	// maxText is the most bytes in a question or in the output.
	maxText = 4 << 20
)

// An Engine runs scripts. It is safe for concurrent use, and a slow call delays no other.
type Engine interface {
	// Call runs p once, and returns its output. A fault of the script's is an [*Error].
	// Once ctx is done, it returns soon, and asks nothing more.
	Call(ctx context.Context, p *Program, c Caller) (output string, err error)
}

// A Program is a game's code. It never changes, so an engine may prepare for its next call.
type Program struct {
	// Prelude is a script that runs first. Its value is a function, which each call gives the
	// default export of [Main], the input, and a function that asks. It returns the output.
	Prelude string
	// Files holds the modules, by their paths inside the game. They can import only each other.
	Files map[string]string
}

// A Caller is the town's side of one call.
type Caller interface {
	// Begin returns the input. If an engine has to run the call again, through no fault of
	// the script's, it calls Begin again, and all that was asked before no longer counts.
	Begin() (input string)
	// Ask answers one question of the script's.
	Ask(question string) (answer string)
}

// The reasons of an [Error].
const (
	// Threw is for an exception, a syntax error and an import that can't be served.
	Threw       = "threw"
	OutOfTime   = "out_of_time"
	OutOfMemory = "out_of_memory"
	// Died is for a call during which the engine's process ended.
	Died = "engine_died"
)

// An Error says why a call has no output.
type Error struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// File and Line are the innermost place in the game's own files, if that is known.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (e *Error) Error() string {
	if e.File == "" {
		return e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

// A Tracer is an [Engine] that is told each line of a game's trace as it comes, for an author to read.
type Tracer interface {
	Trace(Line)
}

// A Line is one of a game's trace.
type Line struct {
	Game, Kind string
	// From is the handler, or the command that has failed.
	From, Text string
}

// The kinds of [Line].
const (
	Logged        = "log"
	CallFailed    = "error"
	CommandFailed = "failed"
)

func (l Line) String() string { return l.Kind + " " + l.From + ": " + l.Text }
