package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/doctor"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check a town's set-up, and say how to fix it",
		Long: `Doctor checks the configuration, the passwords, the log, the projections, the
town key, the HTTP port, the server and the qualification; and for each room
and helper, the login, the room and admin rights. It exits 1 if a check fails.

If the town's bot is running, doctor asks it. Otherwise it claims the town in
the log, logs each account in, and enters its room for a moment. It creates no
room. It can't know of a bot that has the same account and another log, which
the login would evict: use --no-login then.`,
		Example: `  veratown doctor
  veratown doctor --config /etc/veratown/towns --json`,
	}
	town := config.AddFlags(cmd)
	cmd.Flag("config").Usage = manyTownsUsage
	var p findingPrinter
	noLogin := cmd.Flags().Bool("no-login", false, "skip the checks that log in")
	cmd.Flags().BoolVar(&p.json, "json", false, "print one JSON object a finding")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		defer catchBrokenPipe()()
		p.out, p.counts = cmd.OutOrStdout(), map[doctor.Status]int{}
		towns, err := loadTowns(town)
		if errors.As(err, new(config.UsageError)) {
			return err
		} else if err != nil {
			towns = []config.Town{{Err: err}}
		}
		var gate socket.Gate
		for _, t := range towns {
			p.town = ""
			if t.File != "" {
				p.town = t.Name
			}
			if dialer := p.checkConfig(t); dialer != nil {
				if err := doctor.Examine(cmd.Context(), t.Config, doctor.Options{Dialer: gate.Dialer(dialer), NoLogin: *noLogin, Report: p.print}); err != nil {
					return err
				}
			}
		}
		return p.finish()
	}
	return cmd
}

type findingPrinter struct {
	out    io.Writer
	json   bool
	town   string // set for one of a directory of towns
	counts map[doctor.Status]int
	err    error
}

// checkConfig returns the dialer of t's server, or nil if t's configuration is bad.
func (p *findingPrinter) checkConfig(t config.Town) (dialer socket.Dialer) {
	err := t.Err
	if err == nil {
		dialer, err = socket.NewDialer(t.Config.Server, t.Config.Origin)
	}
	f := doctor.Finding{Status: doctor.OK, Check: "configuration"}
	if err != nil {
		f.Status, f.Detail, f.Fix = doctor.Fail, err.Error(), `Correct that, or write a new file with "veratown init".`
	} else {
		f.Detail = fmt.Sprintf("Rooms: %d. Helpers: %d.", len(t.Config.Rooms), len(t.Config.Helpers))
	}
	p.print(f)
	return dialer
}

func (p *findingPrinter) print(f doctor.Finding) {
	p.counts[f.Status]++
	if p.json {
		p.err = json.NewEncoder(p.out).Encode(struct {
			Town string `json:"town,omitempty"`
			doctor.Finding
		}{p.town, f})
		return
	}
	about := f.Check
	if f.Subject != "" {
		about += " (" + strings.TrimPrefix(f.Subject, "room ") + ")"
	}
	if p.town != "" {
		about = p.town + ": " + about
	}
	lines := strings.Split(fmt.Sprintf("%-4s  %s: %s", strings.ToUpper(string(f.Status)), about, f.Detail), "\n")
	if f.Fix != "" {
		lines = append(lines, "Fix: "+f.Fix)
	}
	for i, line := range lines {
		lines[i] = inertText(line)
	}
	_, p.err = fmt.Fprintln(p.out, strings.Join(lines, "\n      "))
}

func (p *findingPrinter) finish() error {
	if p.err == nil && !p.json {
		_, p.err = fmt.Fprintf(p.out, "\nFailed: %d. Warnings: %d. Skipped: %d.\n", p.counts[doctor.Fail], p.counts[doctor.Warn], p.counts[doctor.Skip])
	}
	if p.err == nil && p.counts[doctor.Fail] > 0 {
		return errSilent
	}
	return p.err
}
