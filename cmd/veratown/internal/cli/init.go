package cli

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// The public game. These are only ever the default answers to a question.
const (
	publicServer = "https://bondage-club-server.herokuapp.com"
	publicOrigin = "https://www.bondageprojects.elementfx.com"
)

//go:embed init.yaml.tmpl
var initTemplate string

// initAnswers are the values that init writes.
type initAnswers struct {
	Account, Room, Admins, Server, Origin string
	// Only a first run sets these.
	PasswordFile, Map, Language, HTTP string
}

func newInitCommand() *cobra.Command {
	var (
		path   string
		force  bool
		admins []string
		given  initAnswers
	)
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a configuration for your room",
		Long: `Init asks for the bot's account, the room, its admins and the server, and
writes them to a commented file. It skips what the flags have answered, and asks
nothing once it has --account and --room. Answers may be piped in, one a line.

It never asks for the password, and connects to nothing.`,
		Example: `  veratown init
  veratown init --account townbot --room "Town Square" --admin 12345`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if path == "" {
				return usagef("--config: want a path")
			}
			if _, err := os.Lstat(path); err == nil && !force {
				return fmt.Errorf("%s already exists; edit it, or replace it with --force", path)
			}
			given.Admins = strings.Join(admins, " ")
			answers, err := askInit(newInterview(cmd, given.Account != "" && given.Room != ""), given)
			if err != nil {
				return err
			}
			if err := writeInit(path, answers, force); err != nil {
				return err
			}
			printNextSteps(cmd.OutOrStdout(), path, answers)
			return nil
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&given.Account, "account", "", "`name` that the bot logs in with")
	f.StringVar(&given.Room, "room", "", "`name` of the room")
	f.StringArrayVar(&admins, "admin", nil, "member `number` of an admin, if the bot creates the room; repeats")
	f.StringVar(&given.Server, "server", "", "`URL` of the game's server (default: the public game)")
	f.StringVar(&given.Origin, "origin", "", "`URL` of the page that the room's visitors play on")
	f.StringVar(&path, "config", config.DefaultFile, "`file` to write")
	f.BoolVar(&force, "force", false, "replace the file if it exists")
	return cmd
}

func askInit(in *interview, a initAnswers) (initAnswers, error) {
	for _, q := range []question{
		{flag: "account", text: "The name that the bot's own account logs in with", value: &a.Account, parse: config.ParseAccount},
		{flag: "room", text: "The room's name", value: &a.Room, parse: config.ParseRoomName},
		{flag: "admin", text: "Member numbers of the room's admins, yours first", value: &a.Admins, parse: parseAdmins, fallback: "none"},
		{flag: "server", text: "The game's server", value: &a.Server, parse: config.ParseServer, fallback: publicServer},
	} {
		if err := in.ask(q); err != nil {
			return a, err
		}
	}
	a.Origin = cmp.Or(a.Origin, originOf(a.Server))
	err := in.ask(question{flag: "origin", text: "The page that the room's visitors play on", value: &a.Origin, parse: config.ParseOrigin})
	return a, err
}

// originOf returns the page that a server's players use, or "" if it has to be asked.
func originOf(server string) string {
	if server == publicServer {
		return publicOrigin
	}
	return config.DefaultOrigin(server)
}

// parseAdmins returns the inside of a YAML list.
func parseAdmins(s string) (string, error) {
	if strings.EqualFold(s, "none") {
		return "", nil
	}
	var numbers []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(s, ",", " ")) {
		n, err := config.ParseMember(word)
		if err != nil {
			return "", err
		}
		numbers = append(numbers, strconv.Itoa(int(n)))
	}
	return strings.Join(numbers, ", "), nil
}

// file fills in the template. Package text/template would do it too, but its
// reflection makes the linker keep every method of every type in the program.
func (a initAnswers) file() string {
	admins := "# admins: [12345]"
	if a.Admins != "" {
		admins = "admins: [" + a.Admins + "]"
	}
	setting := func(key, value, example string) string {
		if value == "" {
			return "# " + key + ": " + example
		}
		return key + ": " + strconv.Quote(value)
	}
	return strings.NewReplacer(
		"{{http}}", setting("http", a.HTTP, config.DefaultHTTP), "{{password_file}}", setting("password_file", a.PasswordFile, "bot.password"),
		"{{language}}", setting("language", a.Language, "EN"), "{{map}}", setting("map", a.Map, "room.map"),
		"{{server}}", strconv.Quote(a.Server), "{{origin}}", strconv.Quote(a.Origin),
		"{{room}}", strconv.Quote(a.Room), "{{key}}", strconv.Quote(config.KeyFor(a.Room)),
		"{{account}}", strconv.Quote(a.Account), "{{admins}}", admins,
	).Replace(initTemplate)
}

func writeInit(path string, a initAnswers, replace bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	mode := os.O_EXCL // the file may have appeared during the questions
	if replace {
		mode = os.O_TRUNC
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(a.file())
	return errors.Join(err, f.Close())
}

var shellWord = regexp.MustCompile(`^[\w./-]+$`)

func printNextSteps(w io.Writer, path string, a initAnswers) {
	targets, who := "--targets NUMBER,NUMBER", "two people who are online"
	if config.DefaultOrigin(a.Server) != "" { // it is on this machine
		targets, who = "--scripted", "scripted players"
	}
	flag := ""
	if path != config.DefaultFile {
		flag = " --config " + shellQuote(path)
	}
	fmt.Fprintf(w, `Wrote %s. Next:

1. Create the account %s in the game, if you haven't, and log out of it.
   Save its password as bot.password beside that file, and remove the # before
   password_file there. Or put it in the environment variable %[3]s.
2. Check the set-up, and do as it says:
     veratown doctor%[4]s
3. Check that the server can move members, with %[6]s:
     veratown qualify%[4]s %[5]s
4. Run the room. If it exists already, make the bot one of its admins.
     veratown run%[4]s
`, path, a.Account, config.DefaultPasswordEnv, flag, targets, who)
}
