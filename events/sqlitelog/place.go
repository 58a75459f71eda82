package sqlitelog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrMoved means that the files which a [Log] has open are no longer in its
// directory. It takes appends again once they are back.
var ErrMoved = errors.New("the file was moved, deleted or replaced; put the data directory back")

// A place says which file each of a log's paths named when it was opened. The
// system goes on taking writes to an open file that has lost its name, but the
// next start would not find them.
type place map[string]fs.FileInfo

func placeOf(database string) (place, error) {
	database, err := filepath.Abs(database)
	if err != nil {
		return nil, err
	}
	p := place{}
	for _, path := range []string{database, database + "-wal"} {
		if p[path], err = os.Stat(path); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// check returns an error unless each path still names its file.
func (p place) check() error {
	for path, opened := range p {
		switch now, err := os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist), err == nil && !os.SameFile(now, opened):
			return ErrMoved
		case err != nil:
			return fmt.Errorf("look for the file: %w", err)
		}
	}
	return nil
}
