package socket

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/zishang520/socket.io/parsers/socket/v3/parser"

	"github.com/veratown-bot/veratown/bc"
)

// eventPrefix begins an Engine.IO message that holds a Socket.IO event.
const eventPrefix = "42"

// encodeEvent returns the WebSocket frame for p, with the payload byte for
// byte. It refuses whatever would make the server close the link.
func encodeEvent(p bc.Packet) ([]byte, error) {
	if p.Event == "" || parser.ReservedEvents.Has(p.Event) {
		return nil, fmt.Errorf("%w: %q is not an event name", ErrInvalid, p.Event)
	}
	name, err := json.Marshal(p.Event)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	frame := append([]byte(eventPrefix+"["), name...)
	if p.Payload != nil {
		frame = append(append(frame, ','), p.Payload...)
	}
	frame = append(frame, ']')

	if len(frame) > bc.MaxPacketBytes {
		return nil, fmt.Errorf("%w: %s takes %d bytes, and the limit is %d", ErrTooLarge, p.Event, len(frame), bc.MaxPacketBytes)
	}
	if p.Payload != nil && (!json.Valid(p.Payload) || !utf8.Valid(p.Payload)) {
		return nil, fmt.Errorf("%w: the payload of %s is not JSON in UTF-8", ErrInvalid, p.Event)
	}
	return frame, nil
}

// decodeEvent reads a Socket.IO event: a header, then ["Name",payload,...].
// The payload is cut out but not checked, and shares no memory with text.
func decodeEvent(text []byte) (p bc.Packet, ok bool) {
	_, args, _ := bytes.Cut(text, []byte("["))
	name, rest, ok := cutElement(args)
	if !ok || json.Unmarshal(name, &p.Event) != nil || p.Event == "" {
		return bc.Packet{}, false
	}
	if rest[0] == ']' {
		return p, true
	}
	payload, _, ok := cutElement(rest[1:])
	if !ok {
		return bc.Packet{}, false
	}
	p.Payload = bytes.Clone(payload)
	return p, true
}

// cutElement splits the inside of a JSON array before the comma or bracket
// that ends its first element. Unlike encoding/json it takes any depth of
// nesting, which players choose.
func cutElement(b []byte) (element, rest []byte, ok bool) {
	depth, quoted := 0, false
	for i := 0; i < len(b); i++ {
		switch c := b[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case depth == 0 && (c == ',' || c == ']'):
			element = bytes.TrimSpace(b[:i])
			return element, b[i:], len(element) > 0
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return nil, nil, false
}
