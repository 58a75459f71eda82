package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
)

type doFlags struct {
	roomFlags
	id, key string
	wait    time.Duration
	json    bool
}

func newDoCommand() *cobra.Command {
	var f doFlags
	cmd := &cobra.Command{
		Use:   "do COMMAND",
		Short: "Give a room any command, as an admin would in chat",
		Long: `Do gives a room a command, waits for its end, and prints the result. It works
whether or not the bot is running, but only a running bot can act in the game.
"veratown do help" lists the commands.

The exit status is 0 if the command was done, 3 if it was refused, and 4 if it
was still going on when the wait ended. 1 means that no answer came; with an
idempotency key it is then safe to repeat.`,
		Example: `  veratown do "credits grant @12 5"
  veratown do --room plaza --json "door list"
  veratown do --idempotency-key prize-2026 "credits grant @Alice 100"`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, lineOf(args)) },
	}
	f.register(cmd, "use")
	flags := cmd.Flags()
	flags.DurationVar(&f.wait, "wait", 5*time.Minute, "wait this `long` for the command's end; with 0, only until it is taken")
	flags.StringVar(&f.key, "idempotency-key", "", "for 24 hours, a repeat with the same `KEY` gets the first answer, and does nothing")
	flags.StringVar(&f.id, "id", "", "in place of a command, ask after the earlier one with this `ID`")
	flags.BoolVar(&f.json, "json", false, "print the result or the refusal as a JSON object")
	return cmd
}

// leadOfValue matches what stands before the quotes in @"Mary Ann" and name:"Old Gate".
var leadOfValue = regexp.MustCompile(`^(@|[a-z]+:)`)

// lineOf joins the words of a command, and puts back the quotes that the shell took from one with spaces.
func lineOf(words []string) string {
	var quoted []string
	for _, word := range words {
		if len(words) > 1 && strings.ContainsFunc(word, unicode.IsSpace) && !strings.Contains(word, `"`) {
			lead := leadOfValue.FindString(word)
			word = lead + `"` + word[len(lead):] + `"`
		}
		quoted = append(quoted, word)
	}
	return strings.TrimSpace(strings.Join(quoted, " "))
}

func (f doFlags) run(cmd *cobra.Command, line string) error {
	switch {
	case (line == "") == (f.id == ""):
		return usagef(`give either a command, such as "help", or --id`)
	case f.wait < 0:
		return usagef("--wait can't be negative")
	case f.key == "" && cmd.Flag("idempotency-key").Changed:
		return usagef("--idempotency-key is empty")
	}
	cfg, room, err := f.locate(cmd)
	if err != nil {
		return err
	}
	answer, err := control.Do.Do(cmd.Context(), f.target(cfg), control.Command{Room: room, Command: line, ID: f.id, Key: f.key, Wait: f.wait})
	if err != nil {
		return inertError{err}
	}
	if err := f.print(cmd, answer); err != nil {
		return err
	}
	switch {
	case answer.Refusal != nil && answer.Refusal.Details["pending"] == true, answer.Refusal == nil && !answer.Done && f.wait > 0:
		return statusError(exitUnfinished)
	case answer.Refusal != nil:
		return statusError(exitRefused)
	}
	return nil
}

// locate returns the town and the room's key. It reads the log only for a room that is not
// configured, so that a command gets through while the log is down.
func (f doFlags) locate(cmd *cobra.Command) (*config.Config, string, error) {
	cfg, configured, err := f.configured(cmd)
	if err != nil {
		return nil, "", err
	}
	if key, err := f.choose(configured, configured); err == nil {
		return cfg, key, nil
	}
	r, err := f.openRoom(cmd, true)
	if err != nil {
		return nil, "", err
	}
	r.close()
	return cfg, r.key, nil
}

// target gives the town its key, since any command may store a secret. A data directory alone
// does not say where the key belongs, so none is made for it.
func (f doFlags) target(cfg *config.Config) control.Target {
	target := app.SealingTarget(cfg)
	if _, err := cfg.Key(); f.town.data != "" && errors.Is(err, fs.ErrNotExist) {
		target.Start = func(context.Context) (control.Services, func() error, error) {
			return control.Services{}, nil, fmt.Errorf("%w; name the town with --config, or set %s", err, config.KeyEnv)
		}
	}
	return target
}

// doOutput is what --json prints.
type doOutput struct {
	ID string `json:"id,omitempty"`
	// State is "done", "running" or "refused".
	State    string          `json:"state"`
	Repeated bool            `json:"repeated,omitempty"`
	Text     string          `json:"text,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	Details  map[string]any  `json:"details,omitempty"`
}

func (f doFlags) print(cmd *cobra.Command, a control.Answer) error {
	o := doOutput{ID: a.ID, State: "done", Repeated: a.Repeated, Text: a.Text, Result: a.Value}
	w := cmd.OutOrStdout()
	if string(o.Result) == "null" { // no value, after its way through the control socket
		o.Result = nil
	}
	if r := a.Refusal; r != nil {
		o = doOutput{State: "refused", Text: r.Text, Reason: r.Reason, Details: r.Details}
	} else if !a.Done {
		o.State, o.Text = "running", fmt.Sprintf("The command is still going on. To wait for it: veratown do --id %s", a.ID)
	}
	if f.json {
		data, err := json.Marshal(o)
		if err == nil {
			_, err = fmt.Fprintf(w, "%s\n", inertJSON(data))
		}
		return err
	}
	if a.Refusal != nil {
		w = cmd.ErrOrStderr()
	} else if a.Repeated {
		fmt.Fprintln(cmd.ErrOrStderr(), "This key was used before, so nothing was done again. The first answer:")
	}
	for line := range strings.SplitSeq(cmp.Or(o.Text, "Done."), "\n") {
		fmt.Fprintln(w, inertText(line))
	}
	return nil
}
