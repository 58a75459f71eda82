package gamekit

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/internal/typing"
)

// starter is the game that an author begins with, but for its typings.
//
//go:embed starter/game.* starter/jsconfig.json starter/tests
var starter embed.FS

// New writes a small game into dir, and returns its key. It replaces no file.
func (t Town) New(ctx context.Context, dir string) (key string, err error) {
	whole, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	files, _ := fs.Sub(starter, "starter") // the name is valid
	if err := checkFree(dir, files); err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return "", err
	}
	manifest, _ := fs.ReadFile(files, "game.yaml") // it is embedded
	name := filepath.Base(whole)
	key = keyOf(name)
	if _, taken := t.check(ctx, key, nil); taken != nil { // such as "casino", which is a command
		key = fmt.Sprintf("%.15s-game", key)
	}
	text := strings.NewReplacer("key: starter", "key: "+literal(key), "name: Starter", "name: "+literal(fmt.Sprintf("%.40s", feature.Plain(name)))).Replace(string(manifest))
	if err := os.WriteFile(filepath.Join(dir, "game.yaml"), []byte(text), 0o666); err != nil {
		return "", err
	}
	g, err := gamefile.Read(dir, t.Features...)
	if err == nil {
		_, err = t.Refresh(ctx, g)
	}
	return key, err
}

// checkFree refuses a folder that has any of these files, in any case, or another part of a game.
func checkFree(dir string, files fs.FS) error {
	found, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range found {
		name := strings.ToLower(entry.Name())
		if slices.Contains([]string{"game.js", "game.yaml", "game.yml"}, name) {
			return fmt.Errorf(`%s has a game already, so nothing was written; "veratown game test" brings its typings up to date`, dir)
		}
		if _, absent := fs.Stat(files, name); absent == nil || name == "map.txt" || name == typingsFile {
			return fmt.Errorf("%s has a %s already, so nothing was written; name a new folder", dir, entry.Name())
		}
	}
	return err
}

var notOfAKey = regexp.MustCompile(`[^\pL\pN_]+`)

// keyOf makes a game's key of a folder's name.
func keyOf(folder string) string {
	key := strings.TrimLeft(notOfAKey.ReplaceAllString(strings.ToLower(typing.Fold(folder)), "-"), "-_")
	return cmp.Or(strings.TrimRight(fmt.Sprintf("%.20s", key), "-"), "mygame")
}
