package archive

import (
	"io"
	"os"
	"sync/atomic"
)

// A meter knows how far a file has been read.
type meter struct {
	from io.ReaderAt
	at   atomic.Int64
}

func (m *meter) ReadAt(p []byte, at int64) (int, error) {
	m.at.Store(at)
	return m.from.ReadAt(p, at)
}

// gauge has no total for a pipe.
func (m *meter) gauge() (done, total uint64) {
	if file, ok := m.from.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			total = uint64(info.Size())
		}
	}
	return uint64(m.at.Load()), total
}
