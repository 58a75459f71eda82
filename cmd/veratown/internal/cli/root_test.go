package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandIsDocumented(t *testing.T) {
	visit(newRoot(commands()...), func(cmd *cobra.Command) {
		if cmd.Short == "" {
			t.Errorf("%s has no Short", cmd.CommandPath())
		}
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no Example that shows it", cmd.CommandPath())
		}
	})
}

func TestExitStatus(t *testing.T) {
	const hint = "\nRun 'veratown try --help' for usage.\n"
	tests := []struct {
		name, args string
		err        error
		status     int
		stderr     string
	}{
		{"success", "try --n 1", nil, 0, ""},
		{"any case", "TRY --n 1", nil, 0, ""},
		{"failure", "try --n 1", errors.New("disk full"), 1, "veratown try: disk full\n"},
		{"silent failure", "try --n 1", errSilent, 1, ""},
		{"interrupted", "try --n 1", fmt.Errorf("read: %w", context.Canceled), 1, "veratown try: interrupted\n"},
		{"wrapped usage error", "try --n 1", fmt.Errorf("--n: %w", usagef("too small")), 2, "veratown try: --n: too small" + hint},
		{"unknown flag", "try --m 1", nil, 2, "veratown try: unknown flag: --m" + hint},
		{"missing flag", "try", nil, 2, `veratown try: required flag(s) "n" not set` + hint},
		{"stray word", "try --n 1 Square", nil, 2, `veratown try: unexpected argument "Square"; a value with spaces needs quotes` + hint},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			cmd := &cobra.Command{Use: "try", RunE: func(*cobra.Command, []string) error { return tt.err }}
			cmd.Flags().Int("n", 0, "")
			if err := cmd.MarkFlagRequired("n"); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			var stdout, stderr strings.Builder
			status := execute(ctx, newRoot(cmd), strings.Fields(tt.args), strings.NewReader(""), &stdout, &stderr)
			if status != tt.status || stderr.String() != tt.stderr || stdout.Len() > 0 {
				t.Errorf("status %d, stdout %q, stderr %q; want %d, nothing, %q", status, &stdout, &stderr, tt.status, tt.stderr)
			}
		})
	}
}
