// Package mods reads and writes the envelopes that some client mods exchange as
// hidden messages. It checks their shape and their size, and gives no meaning to
// what is inside. Its errors never quote a message.
package mods

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
)

// The limits of an envelope's Data, in both directions.
const (
	MaxBytes = 16 << 10
	MaxDepth = 16
)

// An Op is a kind of envelope, by the Content of its hidden message.
type Op string

// The operations, and the Data of each.
const (
	Init    Op = "ABCL:init"  // none; it asks for a Sync
	Sync    Op = "ABCL:sync"  // an object with a Version string, Settings and Stats
	Message Op = "ABCLMsg"    // an object with a type string, and any data
	Info    Op = "ECHO_INFO2" // an object with an object for each extension
)

// Errors that this package's functions wrap.
var (
	ErrNotEnvelope = errors.New("not a mod envelope")
	ErrMalformed   = errors.New("malformed mod envelope")
	ErrTooLarge    = errors.New("mod envelope is too large or too deep")
)

// An Envelope is one operation with its data. What arrives is whatever the
// sender chose to claim.
type Envelope struct {
	Op   Op
	Data json.RawMessage
}

// Is reports whether m claims to be an envelope, without reading it.
func Is(m bc.ChatRoomMessage) bool { return m.Type == bc.Hidden && Op(m.Content).known() }

// Open returns the envelope in m.
func Open(m bc.ChatRoomMessage) (Envelope, error) {
	e := Envelope{Op: Op(m.Content)}
	if !Is(m) {
		return Envelope{}, ErrNotEnvelope
	} else if len(m.Dictionary) == 0 {
		return Envelope{}, fmt.Errorf("%w: %s has no entry", ErrMalformed, e.Op)
	}
	// Inside a string, one byte of data takes at most six.
	if len(m.Dictionary[0]) > 7*MaxBytes {
		return Envelope{}, ErrTooLarge
	}
	entry := gjson.ParseBytes(m.Dictionary[0])
	switch e.Op {
	case Init, Sync:
		text := entry.Get("rEventArg").Str
		if !strings.HasPrefix(strings.TrimSpace(text), "[") || !json.Valid([]byte(text)) {
			return Envelope{}, fmt.Errorf("%w: %s has no list of arguments", ErrMalformed, e.Op)
		} else if e.Op == Sync {
			e.Data = json.RawMessage(gjson.Get(text, "0").Raw)
		}
	case Message:
		e.Data = json.RawMessage(entry.Raw)
	case Info:
		if entry.Get("Type").Str == string(Info) {
			e.Data = json.RawMessage(entry.Get("Content").Raw)
		}
	}
	if err := e.check(); err != nil {
		return Envelope{}, err
	}
	return e, nil
}

// Chat returns the message that carries e. It has no Target yet.
func (e Envelope) Chat() (bc.ChatRoomChat, error) {
	if err := e.check(); err != nil {
		return bc.ChatRoomChat{}, err
	}
	var entry any = e.Data
	switch e.Op {
	case Init, Sync:
		entry = map[string]string{"rEventArg": "[" + string(e.Data) + "]"}
	case Info:
		entry = map[string]any{"Type": Info, "Content": e.Data}
	case Message:
	}
	data, err := json.Marshal(entry)
	return bc.ChatRoomChat{Type: bc.Hidden, Content: string(e.Op), Dictionary: []json.RawMessage{data}}, err
}

func (op Op) known() bool { return op == Init || op == Sync || op == Message || op == Info }

func (e Envelope) check() error {
	data := gjson.ParseBytes(e.Data)
	var fault string
	switch {
	case !e.Op.known():
		return ErrNotEnvelope
	case len(e.Data) > MaxBytes || depth(e.Data) > MaxDepth:
		return ErrTooLarge
	case e.Op == Init && len(e.Data) == 0:
	case e.Op == Init:
		fault = "takes no data"
	case !json.Valid(e.Data) || !data.IsObject():
		fault = "needs a JSON object"
	case e.Op == Sync && (data.Get("Version").Str == "" || !data.Get("Settings").IsObject() || !data.Get("Stats").IsObject()):
		fault = "needs a Version, Settings and Stats"
	case e.Op == Message && data.Get("type").Str == "":
		fault = "needs a type"
	case e.Op == Info:
		for _, extension := range data.ForEach {
			if !extension.IsObject() {
				fault = "needs an object for each extension"
			}
		}
	}
	if fault != "" {
		return fmt.Errorf("%w: %s %s", ErrMalformed, e.Op, fault)
	}
	return nil
}

// depth returns how deeply the arrays and objects of a JSON text nest.
func depth(text []byte) (deepest int) {
	level, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			level++
			deepest = max(deepest, level)
		case c == ']' || c == '}':
			level--
		}
	}
	return deepest
}
