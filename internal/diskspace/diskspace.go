// Package diskspace tells when a data directory's disk is nearly full, and keeps
// the reserve with which a full one can still be pruned.
package diskspace

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const (
	lowBytes     = 500 << 20
	reserveBytes = 16 << 20
	reserveName  = "prune.reserve"
)

// Space is what a disk has left for this user, and its size, in bytes.
type Space struct{ Free, Size uint64 }

// Low reports whether less than 500 MiB is free, or less than a fifth of a small disk.
func (s Space) Low() bool { return s.Free < min(lowBytes, s.Size/5) }

func (s Space) String() string {
	return fmt.Sprintf("%.1f of %.0f MiB free", float64(s.Free)/(1<<20), float64(s.Size)/(1<<20))
}

// Reserve sets space aside in a file in dir: 16 MiB, or a quarter of what there
// is if that is less. It only ever adds to the file.
func Reserve(dir string) error {
	space, err := Of(dir)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(filepath.Join(dir, reserveName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	info, err := f.Stat()
	if err == nil {
		missing := min(reserveBytes, (int64(space.Free)+info.Size())/4) - info.Size()
		// Zeros would take no space on a file system that compresses.
		_, err = io.CopyN(f, rand.Reader, max(missing, 0))
	}
	return errors.Join(err, f.Close())
}

// Release frees the space that [Reserve] set aside, and reports whether there was any.
func Release(dir string) bool { return os.Remove(filepath.Join(dir, reserveName)) == nil }
