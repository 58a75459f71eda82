// Package socket carries packets to and from a BC server, and paces them.
package socket

import "github.com/veratown-bot/veratown/bc"

// A Dialer opens links to one server.
type Dialer interface {
	// Dial starts one attempt and returns at once; it never calls h itself.
	// The link is usable once its first packet has arrived. A link is never
	// reopened, and the caller owns the deadline for the attempt.
	Dial(h Handler) Conn
}

// A Handler hears one link. Its methods are called one at a time, in the order
// of the wire, and must not block.
type Handler interface {
	// Receive is called for each packet from the server.
	Receive(p bc.Packet)
	// Closed is called once, after the last Receive, when the attempt fails or
	// the link ends. After Conn.Close it may not be called at all.
	Closed(cause error)
}

// A Conn is one link. Its methods do not block and are safe for concurrent use.
type Conn interface {
	// Send hands p to the network; that is no proof of delivery. After an error
	// nothing was sent, and nothing will be: no packet is kept for later.
	Send(p bc.Packet) error
	// Close ends the link, or the attempt. It may be called more than once.
	Close()
}
