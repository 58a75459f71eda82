// Package desktop serves an owner who starts the program with a mouse: it finds the
// town's folder, and opens the browser.
package desktop

import (
	"fmt"
	"html"
	"os"
	"path/filepath"

	"github.com/inconshreveable/mousetrap"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

// A Launch is how the program was started. A directory that is unknown is "".
type Launch struct {
	// Clicked is set after a double-click, whose window may close with the program.
	Clicked bool
	// Work, Program, Home and Temp are the working directory, the program's, the user's, and that of temporary files.
	Work, Program, Home, Temp string
}

// This returns how this process was started.
func This() Launch {
	l := Launch{Temp: os.TempDir()}
	l.Work, _ = os.Getwd()
	l.Home, _ = os.UserHomeDir()
	if path, err := os.Executable(); err == nil {
		l.Program = filepath.Dir(path)
	}
	// The Finder and Linux's file managers run a program by its whole path, from the home directory.
	l.Clicked = mousetrap.StartedByExplorer() ||
		filepath.IsAbs(os.Args[0]) && (l.Work == l.Home || l.Work == "/") && !HasTown(l.Work)
	return l
}

// Folder returns where the town is, or is to be. From a shell that is the working directory.
// After a double-click it is the program's folder, unless that can't keep a town: it may be
// read-only, or the temporary one of an archive that was not unpacked.
func (l Launch) Folder() string {
	fallback := filepath.Join(l.Home, "Veratown")
	switch {
	case !l.Clicked || l.Program == "":
		return l.Work
	case HasTown(l.Program) || l.Home == "":
		return l.Program
	case HasTown(fallback) || within(l.Program, l.Temp) || CheckWritable(l.Program) != nil:
		return fallback
	}
	return l.Program
}

// HasTown reports whether dir has a configuration.
func HasTown(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, config.DefaultFile))
	return err == nil
}

// within goes by the files, since Windows has a short and a long name for a directory.
func within(dir, parent string) bool {
	outer, err := os.Stat(parent)
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, outer) {
			return true
		}
	}
	return false
}

// CheckWritable returns why no file can be made in dir.
func CheckWritable(dir string) error {
	f, err := os.CreateTemp(dir, ".veratown-*")
	if err != nil {
		return err
	}
	_ = f.Close() // it is empty
	return os.Remove(f.Name())
}

// WriteRedirect writes a private page that leads to link. A browser is given that page in
// place of a link that holds a secret, since other users can read its command line.
func WriteRedirect(path, link string) error {
	return wholefile.WriteBytes(path, fmt.Appendf(nil, `<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0; url=%s">
<title>Veratown</title>
<p><a href="%[1]s">Open the console</a>. This file holds your token, so give it to nobody.</p>
`, html.EscapeString(link)))
}
