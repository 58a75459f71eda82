package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

type balancesFlags struct {
	from      sourceFlags
	member    string
	json, utc bool
}

func newBalancesCommand() *cobra.Command {
	var f balancesFlags
	cmd := &cobra.Command{
		Use:   "balances",
		Short: "List the members' credits, now or at any past moment",
		Long: `Balances lists the credits of everyone who has ever had any, whether or not the
bot is running. Reserved credits are set aside for something still under way.
To see what changed a balance: veratown events --member N --type wallet

` + instantHelp,
		Example: `  veratown balances
  veratown balances --member 1234 --at "2026-12-22 18:30"
  veratown balances --from-file town.jsonl.gz --at 812 --json`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runBalances(cmd, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.from.register(cmd)
	flags.String("at", "", "as they were at `WHEN` (default: now)")
	flags.StringVar(&f.member, "member", "", "only `MEMBER`, a number or a name")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&f.utc, "utc", false, "read and show times in UTC")
	return cmd
}

func runBalances(cmd *cobra.Command, f balancesFlags) error {
	now, view := nowIn(f.utc)
	at, err := parseInstant(cmd, "at", now)
	if err != nil {
		return err
	}
	names := f.from.roster(cmd)
	var member bc.MemberNumber
	if cmd.Flag("member").Changed {
		if member, err = names.parseMember(f.member); err != nil {
			return usagef("--member: %w", err)
		}
	}
	src, err := f.from.open(cmd)
	if err != nil {
		return err
	}
	defer src.close()
	m, err := src.momentAt(cmd.Context(), at, view)
	if err != nil {
		return err
	}

	rows := balanceRows(m.Ledger)
	if member != 0 {
		rows = []balanceRow{{member, m.Ledger.Members[member]}}
	}
	if !f.json {
		heading := "Balances %s:\n"
		if len(rows) == 0 {
			heading = "Nobody had credits %s.\n"
		}
		fmt.Fprintf(cmd.ErrOrStderr(), heading, describeMoment(m, view))
	}
	return printBalances(cmd.OutOrStdout(), rows, names, f.json)
}

type balanceRow struct {
	Member bc.MemberNumber `json:"member"`
	events.Balance
}

func balanceRows(l events.Ledger) []balanceRow {
	rows := make([]balanceRow, 0, len(l.Members))
	for _, n := range slices.Sorted(maps.Keys(l.Members)) {
		rows = append(rows, balanceRow{n, l.Members[n]})
	}
	return rows
}

func printBalances(w io.Writer, rows []balanceRow, names roster, asJSON bool) error {
	return printRows(&listing[balanceRow]{
		out:    bufio.NewWriter(w),
		header: []string{"MEMBER", "AVAILABLE", "RESERVED"},
		cells: func(r balanceRow) []string {
			return []string{names.Label(r.Member), strconv.FormatInt(r.Available, 10), strconv.FormatInt(r.Reserved, 10)}
		},
	}, rows, asJSON)
}

// printRows prints rows that are all at hand, as list's table or as JSON Lines.
func printRows[T any](list *listing[T], rows []T, asJSON bool) error {
	if asJSON {
		list.json = func(row T) ([]byte, error) { line, err := json.Marshal(row); return inertJSON(line), err }
	}
	for _, row := range rows {
		if err := list.add(row); err != nil {
			return err
		}
	}
	return list.flush()
}
