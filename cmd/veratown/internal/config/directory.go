package config

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// townsDir, in the default data directory, holds a data directory for each file
	// of a directory of towns.
	townsDir = "towns"
	// anyPort serves a town of a directory that names no address.
	anyPort = "127.0.0.1:0"
)

// A Town is one file of a directory of towns.
type Town struct {
	// Name is the file's, without its extension.
	Name, File string
	// Config is nil if Err says what is wrong with the file.
	Config *Config
	Err    error
}

// Dir returns the directory that --config names, or "" if it names none.
func (f Flags) Dir() string {
	if path := f.value("config"); isDir(path) {
		return path
	}
	return ""
}

// LoadDir returns a town for each YAML file in [Flags.Dir]. A bad file spoils only
// its own town, but towns that would get in each other's way are an error.
func (f Flags) LoadDir() ([]Town, error) {
	dir := f.Dir()
	if err := f.checkForMany(); err != nil {
		return nil, UsageError{err}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var towns []Town
	for _, entry := range entries {
		file, ext := filepath.Join(dir, entry.Name()), strings.ToLower(filepath.Ext(entry.Name()))
		if ext != ".yaml" && ext != ".yml" || strings.HasPrefix(entry.Name(), ".") || isDir(file) {
			continue
		}
		t, d := Town{Name: stem(file), File: file}, newDraft(file)
		d.Data, d.HTTP = ownData(file), anyPort
		if t.Err = d.readFile(); t.Err == nil {
			if err := f.override(d); err != nil {
				return nil, UsageError{err}
			}
			if f.has("data") {
				d.Data = filepath.Join(d.Data, t.Name)
			}
			t.Config, t.Err = d.finish()
		}
		towns = append(towns, t)
	}
	if len(towns) == 0 {
		return nil, fmt.Errorf(`%s holds no *.yaml or *.yml file; "veratown init --config %s" writes one`, dir, filepath.Join(dir, "town.yaml"))
	}
	return towns, errors.Join(checkApart(towns), checkNoneForgotten(dir, towns))
}

func (f Flags) checkForMany() error {
	for _, name := range []string{"room", "account", "admin", "map"} {
		if f.has(name) {
			return fmt.Errorf("--%s is for one town, and --config names a directory; edit the town's file instead", name)
		}
	}
	if address, err := ParseHTTP(f.value("http")); err == nil && address != "" && !strings.HasSuffix(address, ":0") {
		return errors.New(`--http: each town of a directory has a port of its own; give "off" or port 0, or set "http" in each file`)
	}
	return nil
}

func stem(file string) string { return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) }

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func ownData(file string) string {
	return filepath.Join(filepath.Dir(file), DefaultData, townsDir, stem(file))
}

// defaultsFor lets a command that is given one file of a directory of towns find
// what "run --config DIR" made for it.
func defaultsFor(file string) (data, http string) {
	if own := ownData(file); file != "" && isDir(filepath.Dir(own)) {
		return own, anyPort
	}
	return filepath.Join(filepath.Dir(file), DefaultData), DefaultHTTP
}

// checkNoneForgotten keeps a town that ran from its file alone from starting anew
// with an empty log, now that its default data directory is another.
func checkNoneForgotten(dir string, towns []Town) error {
	old := filepath.Join(dir, DefaultData)
	if _, err := os.Stat(filepath.Join(old, "writer.lock")); err != nil {
		return nil
	}
	owns := func(t Town) bool { return t.Config != nil && realPath(t.Config.Data) == realPath(old) }
	isNew := func(t Town) bool { return t.Config != nil && t.Config.Data == ownData(t.File) && !isDir(t.Config.Data) }
	if slices.ContainsFunc(towns, owns) || !slices.ContainsFunc(towns, isNew) {
		return nil
	}
	return fmt.Errorf(`%s holds a town that ran from a single file; write "data: %s" in that town's file, or move the directory away`, old, DefaultData)
}

// A need is something that only one town can have.
type need struct{ id, what, remedy string }

func (c *Config) needs() []need {
	all := []need{{realPath(c.Data), "the data directory " + c.Data, `give each its own "data", or leave that key out`}}
	for kind, address := range map[string]string{"log": c.Log, "projections": c.Projections} {
		if address != "" {
			address = strings.TrimSuffix(Redact(address), "/")
			all = append(all, need{kind + " " + strings.Replace(strings.ToLower(address), "kurrentdb", "esdb", 1) + " " + c.Town,
				fmt.Sprintf("the %s of town %q in %s", kind, c.Town, address), `give each its own "town"`})
		}
	}
	if _, port, _ := net.SplitHostPort(c.HTTP); port != "" && port != "0" {
		all = append(all, need{"http " + c.HTTP, "the address " + c.HTTP, `give each its own "http", or leave that key out`})
	}
	inGame := func(kind, name string) {
		all = append(all, need{kind + " " + serverHost(c.Server) + " " + strings.ToLower(name),
			fmt.Sprintf("the %s %q", kind, name), "each town needs its own"})
	}
	for _, r := range c.Rooms {
		inGame("room", r.Name)
		inGame("account", r.Account)
	}
	for _, h := range c.Helpers {
		inGame("account", h.Account)
	}
	return all
}

// serverHost is the same for every scheme by which a server is reached.
func serverHost(server string) string {
	_, host, _ := strings.Cut(server, "://")
	return strings.TrimSuffix(strings.TrimSuffix(host, ":443"), ":80")
}

// realPath follows links as far as path exists.
func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func checkApart(towns []Town) error {
	var problems []error
	first := map[string]string{}
	for _, t := range towns {
		if t.Config == nil {
			continue
		}
		for _, n := range t.Config.needs() {
			if other, taken := first[n.id]; !taken {
				first[n.id] = t.File
			} else if len(problems) < maxProblems {
				problems = append(problems, fmt.Errorf("%s and %s would share %s; %s", other, t.File, n.what, n.remedy))
			}
		}
	}
	return errors.Join(problems...)
}
