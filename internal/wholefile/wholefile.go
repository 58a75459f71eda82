// Package wholefile writes files that a crash never leaves half written.
package wholefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/veratown-bot/veratown/internal/private"
)

// Write makes what fill writes the durable content of path, private to the user.
// If it fails, path is as it was. A crash may leave a hidden ".partial" beside it.
func Write(path string, fill func(io.Writer) error) error { return write(path, private.Create, fill) }

// WriteBytes is [Write] for content that is at hand.
func WriteBytes(path string, content []byte) error { return Write(path, fillWith(content)) }

// WriteShared is [WriteBytes] for a file that others may read.
func WriteShared(path string, content []byte) error {
	return write(path, func(name string) (*os.File, error) {
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // it is for others to read
	}, fillWith(content))
}

func write(path string, create func(string) (*os.File, error), fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	dir := filepath.Dir(path)
	f, err := create(filepath.Join(dir, "."+filepath.Base(path)+"."+rand.Text()[:10]+".partial"))
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err // its path is the temporary one
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }()
	if err := fill(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	// Windows replaces no file while a reader or a virus scanner has it open, so this waits a little.
	if err := robustio.Rename(f.Name(), path); err != nil {
		return err
	}
	// The directory may be new itself, and its parent may not be ours to read.
	_ = syncDir(filepath.Dir(dir))
	return syncDir(dir)
}

func fillWith(content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}
}

// Sync makes a file that is already there durable.
func Sync(path string) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close(), syncDir(filepath.Dir(path)))
}

func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it has no such call
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
