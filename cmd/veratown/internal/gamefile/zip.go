package gamefile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

// MaxZipBytes is how large a game's zip may be.
const MaxZipBytes = 4 << 20

// ReadZip is [Read] for a zip, which errors call origin. It writes nothing to disk, and
// stops reading once the zip is over a limit.
func ReadZip(origin string, r io.Reader, extra ...func() feature.Feature) (*Game, error) {
	files, err := unzip(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	folder, err := gameFolder(files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", origin, err)
	}
	s := source{origin, map[string]string{}}
	for _, whole := range slices.Sorted(maps.Keys(files)) {
		name, inside := strings.CutPrefix(whole, folder)
		if !inside || roleOf(standardName(name)) == none {
			continue
		}
		if err := s.add(name, files[whole]); err != nil {
			return nil, err
		}
	}
	return s.game(extra)
}

// unzip returns every file of a zip by its path.
func unzip(r io.Reader) (map[string][]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxZipBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxZipBytes {
		return nil, fmt.Errorf(`it is over %d MiB, which is more than a game's zip may be; "veratown game pack" leaves out what a game doesn't need`, MaxZipBytes>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("this is neither a %s nor a whole zip (%w)", manifestFile, err)
	}
	if len(archive.File) > maxEntries {
		return nil, errTooMany
	}
	u := unpacking{files: map[string][]byte{}, packedLeft: uint64(len(data)), bytesLeft: maxBytes}
	for _, f := range archive.File {
		if err := u.unpack(f); err != nil {
			return nil, fmt.Errorf("%.200q: %w", f.Name, err)
		}
	}
	return u.files, nil
}

// An unpacking holds the files of a zip so far, and what is left of its limits.
type unpacking struct {
	files map[string][]byte
	// packedLeft keeps entries from sharing their bytes, which would multiply the work.
	packedLeft uint64
	bytesLeft  int
}

var absolute = regexp.MustCompile(`^(/|[A-Za-z]:)`)

func (u *unpacking) unpack(f *zip.File) error {
	const encrypted = 1 // the first of an entry's flags
	written := strings.ReplaceAll(f.Name, `\`, "/")
	name := path.Clean(written)
	switch _, repeated := u.files[name]; {
	case absolute.MatchString(written), slices.Contains(strings.Split(written, "/"), ".."):
		return errors.New("this path leads outside the zip")
	case f.Mode().Type()&^fs.ModeDir != 0:
		return errors.New("this is a link or a device, which a game's zip may not have")
	case f.Mode().IsDir(), strings.HasSuffix(written, "/"):
		return nil
	case repeated:
		return errors.New("the zip has two files with this name")
	case f.Flags&encrypted != 0:
		return errors.New("this file has a password; zip the game without one")
	case f.CompressedSize64 > u.packedLeft:
		return errors.New("the zip is damaged: its files claim more bytes than it has")
	}
	u.packedLeft -= f.CompressedSize64
	r, err := f.Open()
	if err != nil {
		return fmt.Errorf("this file can't be unpacked (%w); zip the game with the usual settings", err)
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, int64(u.bytesLeft)+1))
	if err != nil {
		return fmt.Errorf("the zip is damaged (%w)", err)
	}
	if len(data) > u.bytesLeft {
		return fmt.Errorf("the zip expands too far: %w", errTooLarge)
	}
	u.files[name], u.bytesLeft = data, u.bytesLeft-len(data)
	return nil
}

// gameFolder returns the outermost folder that is a game, with its slash, or "" for the zip's top.
func gameFolder(files map[string][]byte) (string, error) {
	var folders []string
	for name := range files {
		folder, base := path.Split(name)
		if isManifest(base) && !slices.ContainsFunc(strings.Split(folder, "/"), isClutter) {
			folders = append(folders, folder)
		}
	}
	if folders == nil {
		return "", fmt.Errorf("it has no %s, so it is no game", manifestFile)
	}
	slices.Sort(folders)
	for _, other := range folders {
		if !strings.HasPrefix(other, folders[0]) {
			return "", fmt.Errorf("it has a game in %.200q and another in %.200q; unpack it, and add one at a time", folders[0], other)
		}
	}
	return folders[0], nil
}

// packedAt is the time of every packed file.
var packedAt = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

var notInFileName = regexp.MustCompile(`[^\pL\pN.+_-]+`)

// Pack returns a zip of the game, and a name for it. The same texts give the same bytes,
// whenever and on whatever system they were saved.
func (g *Game) Pack() (name string, data []byte, err error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, file := range slices.Sorted(maps.Keys(g.files)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: file, Method: zip.Deflate, Modified: packedAt})
		if err != nil {
			return "", nil, err
		}
		if _, err := io.WriteString(w, g.files[file]); err != nil {
			return "", nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return "", nil, err
	}
	if _, err := unzip(bytes.NewReader(packed.Bytes())); err != nil {
		return "", nil, fmt.Errorf("nobody could add this game's zip: %w", err)
	}
	return notInFileName.ReplaceAllString(g.Definition.Key+"-"+g.Definition.Version, "_") + ".zip", packed.Bytes(), nil
}
