package config

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

var update = flag.Bool("update", false, "rewrite the errors in testdata/refused.txtar")

const minimal = "server: http://127.0.0.1:1\nrooms:\n  - name: Square\n    account: bot\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// load reads text as town/veratown.yaml, in the current directory.
func load(t *testing.T, text string) *Config {
	t.Helper()
	path := filepath.Join("town", DefaultFile)
	write(t, path, text)
	c, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLoadAsPeopleSaveIt(t *testing.T) {
	clean := string(must(os.ReadFile("testdata/full.yaml")))
	want := &Config{
		Server: "http://127.0.0.1:4288", Origin: "https://town.example",
		Data: filepath.Join("town", "state"), HTTP: "127.0.0.1:9000",
		Movement:  Movement{StepTimeout: 8 * time.Second},
		Town:      DefaultTown,
		Retention: DefaultRetention,
		Rooms: []Room{{
			Key: "plaza", Name: "Town Square", Account: "007", Password: passwordFromEnv("PLAZA_PASSWORD"),
			Settings: Settings{
				Description: new("A café by the fountain"), Background: new("MainHall"),
				Language: new("EN"), Space: new("X"), Limit: new(20),
				Admins: []bc.MemberNumber{1234, 5678}, Whitelist: []bc.MemberNumber{42},
				Visibility: []string{"All"}, Access: []string{"Admin", "Whitelist"}, MapMode: grid.Hybrid,
			},
		}, {
			Key: "old-mill", Name: "Old Mill", Account: "millbot",
			Password: passwordFromFile(filepath.Join("town", "mill.password"), "mill.password"),
		}},
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM and CRLF":    "\ufeff" + edit("\n", "\r\n"),
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"curly quotes":    edit(` "`, " “", "\"\n", "”\n", "[All]", "[‘All’]"),
		"no quotes":       edit(`"`, ""),
		"no-break spaces": edit(" ", "\u00a0"),
		"any case":        edit("server: http", "Server: HTTP", "Hybrid", "hybrid", "EN", "en", "8s", "8 S"),
		"pasted URLs":     edit("4288", "4288/", "town.example", "town.example/R133/index.html"),
		"lists":           edit("[All]", "All", "5678]", `"#5678", 1234]`),
		"document marks":  "---\n" + clean + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			equal(t, load(t, text), want)
		})
	}
}

func TestDefaults(t *testing.T) {
	t.Chdir(t.TempDir())
	equal(t, load(t, minimal+"    admins:\nmovement:\n"), &Config{
		Server: "http://127.0.0.1:1", Origin: "http://localhost",
		Data: filepath.Join("town", "data"), HTTP: "127.0.0.1:8420",
		Movement:  Movement{StepTimeout: 5 * time.Second},
		Town:      DefaultTown,
		Retention: DefaultRetention,
		Rooms:     []Room{{Key: "square", Name: "Square", Account: "bot", Password: passwordFromEnv("VERATOWN_PASSWORD")}},
	})
}

func TestEmptyIsNotUnset(t *testing.T) {
	t.Chdir(t.TempDir())
	c := load(t, minimal+"    description: ''\n    space: ''\n    admins: []\n    visibility: []\nhttp: off\n")
	equal(t, c.Rooms[0].Settings, Settings{Description: new(""), Space: new(""), Admins: []bc.MemberNumber{}, Visibility: []string{}})
	equal(t, c.HTTP, "")
}

func TestRoomsShareSettingsByAnchor(t *testing.T) {
	t.Chdir(t.TempDir())
	c := load(t, `
server: http://127.0.0.1:1
rooms:
  - &first {name: A, account: a, limit: 5, admins: &staff [1, 2]}
  - {<<: *first, name: B, account: b, whitelist: *staff}
`)
	staff := []bc.MemberNumber{1, 2}
	equal(t, c.Rooms[1].Key, "b")
	equal(t, c.Rooms[1].Settings, Settings{Limit: new(5), Admins: staff, Whitelist: staff})
}

func TestAliasesCannotMakeASmallFileHuge(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, first := range map[string]string{
		"merges":      "{<<: [" + strings.Repeat("{},", 1000) + "]}",
		"a long text": "{name: " + strings.Repeat("x", 220_000) + "}",
		"a cycle":     "{<<: *r}",
	} {
		write(t, "f.yaml", "rooms: [&r "+first+strings.Repeat(",*r", 255)+"]")
		var world struct {
			Rooms []any `json:"rooms"`
		}
		_, configErr := Load("f.yaml")
		_, documentErr := ReadDocument("world", "f.yaml", &world)
		for _, err := range []error{configErr, documentErr} {
			if err == nil || !strings.Contains(err.Error(), "aliases repeat too much") {
				t.Errorf("%s: %.200v", name, err)
			}
		}
	}
}

func TestMapIsReadBesideTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	floor := grid.Cell{Tile: 100, Object: grid.NoObject}
	write(t, "town/square.map", grid.NewMap(grid.Always, floor).Export())
	for extra, mode := range map[string]grid.Mode{"": grid.Always, "    map_mode: hybrid\n": grid.Hybrid} {
		if m := load(t, minimal+"    map: square.map\n"+extra).Rooms[0].Settings.Map; !m.SameWays(grid.NewMap(mode, floor)) {
			t.Errorf("with %q, got another map, in mode %s", extra, m.Mode())
		}
	}
}

func TestKeyFor(t *testing.T) {
	for name, want := range map[string]string{
		"Town Square": "town-square", "~ The Inn's/Bar 2 ~": "the-inns-bar-2", "42": "42", "***": "room-2a2a2a",
	} {
		equal(t, KeyFor(name), want)
		equal(t, must(parseKey(want)), want)
	}
}

func TestRefusals(t *testing.T) {
	path := must(filepath.Abs("testdata/refused.txtar"))
	want := must(txtar.ParseFile(path))
	got := &txtar.Archive{Comment: want.Comment}
	t.Chdir(t.TempDir())
	for _, f := range want.Files {
		name, ok := strings.CutSuffix(f.Name, ".yaml")
		if !ok {
			continue
		}
		write(t, f.Name, string(f.Data))
		_, err := Load(f.Name)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Fatalf("%s: error = %v, want one without the password", f.Name, err)
		}
		text := strings.TrimPrefix(err.Error(), "bad configuration:\n") + "\n"
		got.Files = append(got.Files, f, txtar.File{Name: name + ".err", Data: []byte(text)})
	}
	if *update {
		write(t, path, string(txtar.Format(got)))
	} else if !reflect.DeepEqual(got, want) {
		t.Errorf("the errors have changed; run with -update and read the diff. Got:\n%s", txtar.Format(got))
	}
}

func TestLimits(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, text := range map[string]string{
		"larger than 256 KiB": minimal + strings.Repeat("#", maxFileSize),
		"at most 256 rooms":   minimal + strings.Repeat("  - {}\n", maxRooms),
		"and more":            minimal + strings.Repeat("x: 1\n", 1000),
		"shorten this by 2":   minimal + "    description: " + strings.Repeat("🌳", 151),
		":5: this is not UTF": minimal + "    description: caf\xe9\n",
	} {
		write(t, DefaultFile, text)
		if _, err := Load(DefaultFile); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func loadFlags(t *testing.T, args string) (*Config, error) {
	t.Helper()
	cmd := new(cobra.Command)
	flags := AddFlags(cmd)
	if err := cmd.ParseFlags(strings.Fields(args)); err != nil {
		t.Fatal(err)
	}
	return flags.Load()
}

func TestFlagsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	got := must(loadFlags(t, "--server http://127.0.0.1:1 --account bot --room Square --data town/data"))
	equal(t, got, load(t, minimal))
}

func TestFlagsOverrideTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, DefaultFile, minimal+"    password_file: bot.password\n    admins: [9]\n    limit: 5\n    map_mode: Hybrid\n")
	write(t, "m.map", grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject}).Export())

	c := must(loadFlags(t, "--room Mill --account BOT --http off --admin 1 --admin #2 --admin 1 --map m.map"))
	r := c.Rooms[0]
	equal(t, fmt.Sprintln(c.Server, c.HTTP == "", r.Key, r.Settings.Admins, *r.Settings.Limit, r.Settings.Map.Mode(), r.Password),
		"http://127.0.0.1:1 true mill [#1 #2] 5 Hybrid the file bot.password\n")

	equal(t, must(loadFlags(t, "--account other")).Rooms[0].Password, passwordFromEnv(DefaultPasswordEnv))
}

func TestFlagErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "one.yaml", minimal)
	write(t, "two.yaml", minimal+"  - {name: Mill, account: mill}\n")
	for _, tt := range []struct {
		args, want string
		usage      bool
	}{
		{"", "or give --server, --origin, --account, --room", true},
		{"--server https://game.example --account a --room r", "or give --origin", true},
		{"--config=", "--config: want a path", true},
		{"--config one.yaml --http 80", "--http: want host:port", true},
		{"--config one.yaml --admin me", `--admin: "me" is not a member number`, true},
		{"--config two.yaml --room r", "two.yaml has 2", true},
		{"--config one.yaml --map none", "--map: none: ", false},
		{"--config none.yaml", `"veratown init" writes`, false},
	} {
		_, err := loadFlags(t, tt.args)
		if err == nil || !strings.Contains(err.Error(), tt.want) || errors.As(err, new(UsageError)) != tt.usage {
			t.Errorf("%q: error = %v, want %q and usage = %t", tt.args, err, tt.want, tt.usage)
		}
	}
}
