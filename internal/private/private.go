// Package private makes files and directories that only their user can open.
//
// On Unix that takes a mode. Windows ignores modes, so there it takes an access
// control list, which what is later put in a private directory inherits.
// Some file systems, such as a memory stick's FAT, have neither and protect nothing.
package private

import "os"

// Create makes a file that is private from its first moment, and opens it for
// writing. The error wraps [os.ErrExist] if there is one already.
func Create(path string) (*os.File, error) { return create(path) }

// MkdirAll makes dir and any parents that are missing, all private. It leaves a
// directory that exists as it is, because its owner may share it on purpose.
func MkdirAll(dir string) error { return mkdirAll(dir) }

// Restrict makes an existing file or directory private.
func Restrict(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return restrict(path, info.IsDir())
}
