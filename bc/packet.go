// Package bc is Bondage Club as data: the packets that cross the wire, and the
// room that the server's syncs add up to. It does no I/O and trusts no payload.
package bc

import (
	"encoding/json"
	"strconv"
)

// MaxPacketBytes is the largest frame that the server takes from a client. It
// closes the socket, without a word, on a larger one.
const MaxPacketBytes = 180000

// A Packet is one Socket.IO event, in either direction.
type Packet struct {
	// Event is BC's name for the packet, such as "ChatRoomChat".
	Event string
	// Payload is the event's first argument, or nil if it has none. It stays
	// raw because decoding and encoding again would lose lone surrogates.
	Payload json.RawMessage
}

// A MemberNumber identifies an account. The server assigns it, which makes it
// the only identity that can be trusted. Valid numbers are positive.
type MemberNumber int

// String returns the number as replies show it: "#1234".
func (n MemberNumber) String() string { return "#" + strconv.Itoa(int(n)) }
