package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/veratown-bot/veratown/bc/grid"
)

// ReadMap reads a map file. Its errors name the file.
func ReadMap(path string) (*grid.Map, error) {
	data, err := readFile(path, grid.MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	m, err := grid.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// resolvePath reads path as someone in dir would mean it.
func resolvePath(dir, path string) (string, error) {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	switch {
	case path == "":
		return "", errors.New("want a path")
	case filepath.IsAbs(path):
		return path, nil
	}
	return filepath.Join(dir, path), nil
}

// ReadText reads at most limit bytes of UTF-8 or, after a byte order mark, UTF-16.
// Its errors leave out the path.
func ReadText(path string, limit int) (string, error) {
	data, err := readFile(path, limit)
	if err != nil {
		return "", err
	}
	return DecodeText(data)
}

// DecodeText returns the text of a file in UTF-8 or, after a byte order mark, UTF-16.
func DecodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text), err
}

// readFile reads at most limit bytes. Its errors leave out the path.
func readFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	switch {
	case len(data) > limit && limit >= 1<<20:
		return nil, fmt.Errorf("the file is larger than %d MiB", limit>>20)
	case len(data) > limit:
		return nil, fmt.Errorf("the file is larger than %d KiB", limit>>10)
	}
	return data, nil
}

func withoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
