// Package gamefile reads a game from a folder or a zip, and packs one. It checks only the form
// of the files: whether the game can work is for a town to say.
package gamefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/games"
)

// A Game is one that has been read.
type Game struct {
	Definition world.Game
	// Tests holds its scenarios, by paths such as "tests/round.txt".
	Tests map[string]string
	// Dir is its folder, or "" for a zip or a game that ships.
	Dir string

	source
	// doc gives the line of a problem that is found later.
	doc *config.Document
}

// Read reads a game for a town with these extra features. It takes the path of a folder, of its
// game.yaml or of a zip, or else the name of a game that ships.
func Read(pathOrName string, extra ...func() feature.Feature) (*Game, error) {
	info, err := os.Stat(pathOrName)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ReadShipped(pathOrName, extra...)
	case err != nil:
		return nil, err
	case info.IsDir():
		return readFolder(pathOrName, extra)
	case standardName(info.Name()) == manifestFile:
		return readFolder(filepath.Dir(pathOrName), extra)
	}
	f, err := os.Open(pathOrName)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return ReadZip(pathOrName, f, extra...)
}

func readFolder(dir string, extra []func() feature.Feature) (*Game, error) {
	root, err := os.OpenRoot(dir) // no link can lead out of a root
	if err != nil {
		return nil, err
	}
	defer root.Close()
	g, err := ReadFS(dir, root.FS(), extra...)
	if err == nil {
		g.Dir = dir
	}
	return g, err
}

// ReadShipped is [Read] for a game that ships. It never looks at the disk.
func ReadShipped(name string, extra ...func() feature.Feature) (*Game, error) {
	key := strings.ToLower(config.Unquote(name))
	if !slices.Contains(Shipped(), key) {
		return nil, fmt.Errorf("there is no folder or file %q, and the games that ship are: %s", name, strings.Join(Shipped(), ", "))
	}
	folder, err := fs.Sub(games.FS, key)
	if err != nil {
		return nil, err
	}
	return ReadFS(key, folder, extra...)
}

// Shipped returns the names of the games that ship.
func Shipped() (names []string) {
	manifests, _ := fs.Glob(games.FS, "*/"+manifestFile) // the pattern is well formed
	for _, file := range manifests {
		names = append(names, path.Dir(file))
	}
	return names
}

// game makes a game of the files.
func (s source) game(extra []func() feature.Feature) (*Game, error) {
	if err := s.checkNames(); err != nil {
		return nil, err
	}
	g := &Game{source: s, Tests: map[string]string{}}
	if err := g.readManifest(extra); err != nil {
		return nil, err
	}
	if err := g.readMap(); err != nil {
		return nil, err
	}
	for name, text := range s.files {
		switch roleOf(name) {
		case module:
			if g.Definition.Files == nil {
				g.Definition.Files = map[string]string{}
			}
			g.Definition.Files[name] = text
		case test:
			g.Tests[name] = text
		}
	}
	return g, nil
}
