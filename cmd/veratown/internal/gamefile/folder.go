package gamefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

// ReadFS is [Read] for a folder, which errors call origin.
func ReadFS(origin string, folder fs.FS, extra ...func() feature.Feature) (*Game, error) {
	top, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	if !slices.ContainsFunc(top, func(e fs.DirEntry) bool { return isManifest(e.Name()) }) {
		return nil, fmt.Errorf(`%s has no %s, so it is no game; "veratown game new" writes one`, origin, manifestFile)
	}
	w := walk{source: source{origin, map[string]string{}}, folder: folder}
	if err := fs.WalkDir(folder, ".", w.visit); err != nil {
		return nil, err
	}
	return w.game(extra)
}

// isManifest reports whether a file with that name makes its folder a game.
func isManifest(name string) bool {
	return standardName(name) == manifestFile || meantAs[strings.ToLower(name)] == manifestFile
}

// A walk fills a source from a folder.
type walk struct {
	source
	folder         fs.FS
	entries, bytes int
}

func (w *walk) visit(name string, entry fs.DirEntry, err error) error {
	w.entries++
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", w.origin, err)
	case w.entries > maxEntries:
		return fmt.Errorf("%s: %w", w.origin, errTooMany)
	case entry.IsDir() && name != "." && isClutter(entry.Name()):
		return fs.SkipDir
	case entry.IsDir(), roleOf(standardName(name)) == none:
		return nil
	}
	data, err := w.read(name)
	if err != nil && entry.Type() == fs.ModeSymlink {
		err = fmt.Errorf("a link can only be a relative one to a file inside the game's folder: %w", err)
	}
	if err != nil {
		return w.fail(name, err)
	}
	return w.add(name, data)
}

func (w *walk) read(name string) ([]byte, error) {
	info, err := fs.Stat(w.folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() { // opening a pipe would wait for ever
		return nil, errors.New("this is no ordinary file")
	}
	f, err := w.folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(maxBytes-w.bytes+1)))
	w.bytes += len(data)
	if w.bytes > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}
