package script

import "time"

// A message goes from the bot to its child or back, as a gob. That keeps every byte of a string.
type message struct {
	Kind kind
	// Call numbers the call that it is about.
	Call uint64
	// Program numbers a program, and Code is that program if the child does not have it yet.
	Program uint64
	Code    *Program
	// Text is the input, a question, an answer or the output.
	Text  string
	Fault *Error
	Spent time.Duration
}

type kind int

// What the bot sends.
const (
	// kindStart starts a Call of a Program, with its input.
	kindStart kind = iota + 1
	kindAnswer
	// kindCancel says that nobody waits for the Call any more.
	kindCancel
	// kindForget says that the Program will be sent again if it is needed again.
	kindForget
)

// What the child sends.
const (
	kindQuestion kind = iota + kindForget + 1
	// kindDone ends a Call, with its output or a Fault.
	kindDone
	// kindBusy says that a Call still runs, and how much time it has Spent.
	kindBusy

	// The rest are the child's last word, and ask for a new one.

	// kindStuck says that a Call is out of time, and can't be interrupted.
	kindStuck
	// kindFull says that the child has run out of memory, and names a Call that may be the cause.
	kindFull
	// kindBloated says that the child is idle, and holds memory that it can't give back.
	kindBloated
)
