package gamefile

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

const (
	manifestFile = "game.yaml"
	mapFile      = "map.txt"
	testsFolder  = "tests"
)

const (
	// maxEntries bounds the files and folders that are looked at, and maxBytes those that are read.
	maxEntries = 2000
	maxBytes   = 8 << 20
)

var (
	errBadName  = errors.New("not every system can have a file with this name; rename it")
	errTooMany  = fmt.Errorf("it has over %d files and folders, which is more than a game may have", maxEntries)
	errTooLarge = fmt.Errorf("with this file the game has over %d MiB, which is more than it may have", maxBytes>>20)
)

// A role is what a file is to its game.
type role int

const (
	none role = iota
	// description is that of game.yaml and map.txt.
	description
	module
	test
	// companion is that of a file for people and their editors, which only goes into a zip.
	companion
	// misnamed is that of a file which was surely meant to have one of the fixed names.
	misnamed
)

// meantAs has the names that Notepad and habit give to the files with fixed names.
var meantAs = map[string]string{
	"game.yaml.txt": manifestFile, "map.txt.txt": mapFile,
	"game.js.txt": script.Main, "game.mjs": script.Main, "game.ts": script.Main,
}

func roleOf(name string) role {
	lower := strings.ToLower(name)
	switch inTests := strings.HasPrefix(name, testsFolder+"/"); {
	case slices.ContainsFunc(strings.Split(name, "/"), isClutter):
		return none
	case name == manifestFile, name == mapFile:
		return description
	case meantAs[lower] != "":
		return misnamed
	case inTests && path.Ext(lower) == ".txt":
		return test
	case !inTests && path.Ext(lower) == ".js":
		return module
	case slices.Contains([]string{"readme", "license", "licence"}, strings.TrimSuffix(strings.TrimSuffix(lower, ".md"), ".txt")),
		slices.Contains([]string{"veratown.d.ts", "jsconfig.json", "tsconfig.json"}, name):
		return companion
	}
	return none
}

// isClutter reports whether a file or a folder with that name is one that tools leave behind.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__MACOSX"
}

// standardName returns a path with the fixed names as we spell them, since Windows and macOS ignore case.
func standardName(name string) string {
	switch lower := strings.ToLower(name); {
	case lower == manifestFile, lower == "game.yml":
		return manifestFile
	case lower == mapFile, lower == script.Main:
		return lower
	case strings.HasPrefix(lower, testsFolder+"/"):
		_, rest, _ := strings.Cut(name, "/")
		return testsFolder + "/" + rest
	}
	return name
}

// A source holds those files of a folder or a zip that have a role.
type source struct {
	// origin is what errors call the folder or the zip.
	origin string
	// files has their texts, with plain line ends, by their standard names.
	files map[string]string
}

// pathOf returns what errors call a file.
func (s source) pathOf(name string) string { return filepath.Join(s.origin, name) }

// fail returns an error about a file, whose name may be anything.
func (s source) fail(name string, err error) error {
	return fmt.Errorf("%s: %.200q: %w", s.origin, name, err)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// add takes in a file that has a role.
func (s source) add(name string, data []byte) error {
	if !utf8.ValidString(name) || strings.ContainsAny(name, `\:`) || strings.ContainsFunc(name, unicode.IsControl) {
		return s.fail(name, errBadName)
	}
	// On Windows and macOS, someone who unpacked such a pair would read only one of the two.
	for other := range s.files {
		if strings.EqualFold(other, standardName(name)) {
			return s.fail(name, fmt.Errorf("another file also counts as %q; keep one of the two", other))
		}
	}
	name = standardName(name)
	text, err := config.DecodeText(data)
	if err != nil {
		return s.fail(name, err)
	}
	text, number := lineEnds.Replace(text), 0
	for line := range strings.Lines(text) {
		number++
		if (!utf8.ValidString(line) || strings.Contains(line, "\x00")) && roleOf(name) != companion {
			return fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8", s.pathOf(name), number)
		}
	}
	s.files[name] = text
	return nil
}

// checkNames refuses a game that would seem to lack a file which its author has written.
func (s source) checkNames() error {
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		meant := meantAs[strings.ToLower(name)]
		if _, exists := s.files[meant]; meant != "" && !exists {
			return s.fail(name, fmt.Errorf("a game has no use for this file; it needs the name %s", meant))
		}
	}
	return nil
}
