// Package archivefile packs an archive's lines so that a reader can jump to any position.
//
// The file is a series of gzip members, which any gzip reader takes for one text.
// Each block of lines is a member. The index and then the footer follow, in the
// extra fields of members that hold no text. Numbers are 8 bytes, big-endian.
// This layout is a stored format: see docs/operators/storage.md.
package archivefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/veratown-bot/veratown/events"
)

const (
	// blockSize is how much text a block takes before the next one begins.
	blockSize = 128 << 10
	// largestBlock allows for the longest line that an event may have.
	largestBlock = 32 << 20

	indexField, footerField = "VI", "VF"
	entrySize               = 16
	entriesPerMember        = 4000

	// A member without text is its header, two lengths and a name around one field, and its end.
	emptyHeader = "\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff"
	emptyEnd    = "\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	fieldStart  = len(emptyHeader) + 6
	footerSize  = fieldStart + 4*8 + 2*64 + len(emptyEnd)
)

// ErrNoIndex means that a file does not end with a footer of its own.
var ErrNoIndex = errors.New("the file has no index")

var errIndex = errors.New("its index is damaged")

// A Footer says which events a file holds.
type Footer struct {
	// After is the event before the first one, and Head is the last.
	After, Head events.Head

	index, end uint64 // the offsets of the index and of the footer
}

// A Block is a run of lines, one for each position from First on.
type Block struct {
	First      uint64
	start, end uint64
}

// A Writer writes one file.
type Writer struct {
	to      io.Writer
	zip     *gzip.Writer
	text    []byte
	packed  bytes.Buffer
	index   []byte
	written uint64
}

// NewWriter returns a Writer whose file is complete after [Writer.Finish].
func NewWriter(to io.Writer) *Writer { return &Writer{to: to, zip: gzip.NewWriter(nil)} }

// Add takes the line of the event at a position, with its newline. Position 0 is
// for the line of a base, which is left out of the index.
func (w *Writer) Add(position uint64, line []byte) error {
	if len(w.text) == 0 && position > 0 {
		w.index = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(w.index, position), w.written)
	}
	w.text = append(w.text, line...)
	if position > 0 && len(w.text) < blockSize {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if len(w.text) == 0 {
		return nil
	}
	w.packed.Reset()
	w.zip.Reset(&w.packed)
	_, err := w.zip.Write(w.text)
	if err := errors.Join(err, w.zip.Close()); err != nil {
		return err
	}
	w.text = w.text[:0]
	n, err := w.packed.WriteTo(w.to)
	w.written += uint64(n)
	return err
}

// Finish writes the last block, the index and the footer.
func (w *Writer) Finish(after, head events.Head) error {
	if err := w.flush(); err != nil {
		return err
	}
	var tail []byte
	for rest := w.index; len(rest) > 0; {
		n := min(len(rest), entriesPerMember*entrySize)
		tail, rest = appendMember(tail, indexField, rest[:n]), rest[n:]
	}
	var footer []byte
	for _, n := range []uint64{w.written, w.written + uint64(len(tail)), after.Position, head.Position} {
		footer = binary.BigEndian.AppendUint64(footer, n)
	}
	var hashes [2 * 64]byte
	copy(hashes[:64], after.Hash)
	copy(hashes[64:], head.Hash)
	_, err := w.to.Write(appendMember(tail, footerField, append(footer, hashes[:]...)))
	return err
}

func appendMember(b []byte, name string, field []byte) []byte {
	b = binary.LittleEndian.AppendUint16(append(b, emptyHeader...), uint16(len(field)+4))
	b = binary.LittleEndian.AppendUint16(append(b, name...), uint16(len(field)))
	return append(append(b, field...), emptyEnd...)
}

// cutMember reverses appendMember.
func cutMember(b []byte, name string) (field, rest []byte, ok bool) {
	if len(b) < fieldStart {
		return nil, nil, false
	}
	end := fieldStart + int(binary.LittleEndian.Uint16(b[fieldStart-2:]))
	if end > len(b) {
		return nil, nil, false
	}
	field = b[fieldStart:end]
	rest, ok = bytes.CutPrefix(b, appendMember(nil, name, field))
	return field, rest, ok
}

func readRange(file io.ReaderAt, start, end uint64) ([]byte, error) {
	b := make([]byte, end-start)
	_, err := io.ReadFull(io.NewSectionReader(file, int64(start), int64(len(b))), b)
	return b, err
}

// ReadFooter reads the end of a file of the given size. The error may be [ErrNoIndex].
func ReadFooter(file io.ReaderAt, size int64) (Footer, error) {
	if size < int64(footerSize) {
		return Footer{}, ErrNoIndex
	}
	at := uint64(size) - uint64(footerSize)
	b, err := readRange(file, at, uint64(size))
	if err != nil {
		return Footer{}, err
	}
	field, rest, ok := cutMember(b, footerField)
	if !ok || len(rest) > 0 {
		return Footer{}, ErrNoIndex
	}
	number := func(i int) uint64 { return binary.BigEndian.Uint64(field[8*i:]) }
	hash := func(i int) string { return string(bytes.TrimRight(field[32+64*i:][:64], "\x00")) }
	f := Footer{
		index: number(0), end: number(1),
		After: events.Head{Position: number(2), Hash: hash(0)}, Head: events.Head{Position: number(3), Hash: hash(1)},
	}
	if f.end != at || f.index > at { // as in files that were joined
		return Footer{}, ErrNoIndex
	}
	return f, nil
}

// Blocks reads the index of f's file. It has at least one block.
func (f Footer) Blocks(file io.ReaderAt) ([]Block, error) {
	rest, err := readRange(file, f.index, f.end)
	if err != nil {
		return nil, err
	}
	blocks := make([]Block, 0, len(rest)/entrySize)
	for len(rest) > 0 {
		var entries []byte
		var ok bool
		if entries, rest, ok = cutMember(rest, indexField); !ok {
			return nil, errIndex
		}
		for ; len(entries) >= entrySize; entries = entries[entrySize:] {
			b := Block{First: binary.BigEndian.Uint64(entries), start: binary.BigEndian.Uint64(entries[8:]), end: f.index}
			if n := len(blocks); n > 0 {
				if b.First <= blocks[n-1].First || b.start <= blocks[n-1].start {
					return nil, errIndex
				}
				blocks[n-1].end = b.start
			}
			blocks = append(blocks, b)
		}
	}
	if len(blocks) == 0 || blocks[0].First != f.After.Position+1 || blocks[len(blocks)-1].start >= f.index {
		return nil, errIndex
	}
	return blocks, nil
}

// An Unpacker reads blocks, and reuses its memory. It is not safe for concurrent use.
type Unpacker struct {
	zip  gzip.Reader
	text bytes.Buffer
}

// Text returns a block's lines, once their checksum has passed. The next call overwrites them.
func (u *Unpacker) Text(file io.ReaderAt, b Block) ([]byte, error) {
	if err := u.zip.Reset(io.NewSectionReader(file, int64(b.start), int64(b.end-b.start))); err != nil {
		return nil, err
	}
	u.text.Reset()
	n, err := u.text.ReadFrom(io.LimitReader(&u.zip, largestBlock))
	if n == largestBlock {
		err = errors.New("a block is too long")
	}
	return u.text.Bytes(), err
}
