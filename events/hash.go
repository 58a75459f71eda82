package events

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Sum returns the Hash that e must have to follow an event whose Hash is
// previous, or to be a log's first event if previous is empty.
//
// It is the SHA-256, in lower-case hex, of previous and then each field of e but
// Hash, in the order of their declaration. A number is 8 bytes, big-endian; Time
// is the number of milliseconds since 1970; text and Data are their length, as
// a number, and then their bytes. This layout is part of the stored format.
func (e Event) Sum(previous string) string {
	var room [1024]byte // keeps all but large events off the heap
	b := appendFramed(room[:0], previous)
	b = binary.BigEndian.AppendUint64(b, e.Position)
	b = binary.BigEndian.AppendUint64(b, e.Commit)
	b = appendFramed(b, e.Stream)
	b = binary.BigEndian.AppendUint64(b, e.Version)
	b = appendFramed(b, e.Type)
	b = binary.BigEndian.AppendUint64(b, uint64(e.Schema))
	b = binary.BigEndian.AppendUint64(b, uint64(e.Time.UnixMilli()))
	b = appendFramed(b, e.ID)
	b = appendFramed(b, e.Correlation)
	b = appendFramed(b, e.Causation)
	b = appendFramed(b, e.By)
	b = appendFramed(b, e.Data)

	sum := sha256.Sum256(b)
	return string(hex.AppendEncode(room[:0], sum[:]))
}

func appendFramed[T ~string | ~[]byte](b []byte, field T) []byte {
	return append(binary.BigEndian.AppendUint64(b, uint64(len(field))), field...)
}
