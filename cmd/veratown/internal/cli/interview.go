package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/internal/progress"
)

// A question is a value that comes from a flag or else from the user.
type question struct {
	flag, text string
	value      *string // holds the flag's value, and gets the parsed one
	parse      func(string) (string, error)
	fallback   string // the meaning of no answer; "" if one is needed
}

// An interview asks questions on a command's streams.
type interview struct {
	cmd      *cobra.Command
	lines    *bufio.Scanner
	terminal bool
	silent   bool // take the fallbacks without asking
}

func newInterview(cmd *cobra.Command, silent bool) *interview {
	f, ok := cmd.InOrStdin().(*os.File)
	return &interview{cmd, bufio.NewScanner(cmd.InOrStdin()), ok && term.IsTerminal(int(f.Fd())), silent}
}

// ask sets q.value. Only a person at a terminal is asked again after a bad
// answer: in a pipe, the next line belongs to the next question.
func (in *interview) ask(q question) error {
	for {
		answer, asked := config.Unquote(*q.value), false
		if answer == "" && !in.silent {
			var err error
			if answer, err = in.prompt(q); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			asked = err == nil
		}
		answer = cmp.Or(answer, q.fallback)
		parsed, err := q.parse(answer)
		switch {
		case err == nil:
			*q.value = parsed
			return nil
		case asked && in.terminal:
			fmt.Fprintf(in.cmd.ErrOrStderr(), "  %v\n", err)
		case answer == "":
			return usagef("no %s was given; answer the question, or use --%[1]s", q.flag)
		default:
			return usagef("%s: %w", q.flag, err)
		}
	}
}

func (in *interview) prompt(q question) (string, error) {
	w := in.cmd.ErrOrStderr()
	if q.fallback != "" {
		q.text += " [" + q.fallback + "]"
	}
	fmt.Fprintf(w, "%s: ", q.text)
	line, err := in.readLine(in.cmd.Context())
	if err != nil || !in.terminal {
		fmt.Fprintln(w) // no Enter was echoed
	}
	return config.Unquote(strings.TrimPrefix(line, "\ufeff")), err
}

// readLine gives up when ctx is cancelled, though the read itself can't be.
func (in *interview) readLine(ctx context.Context) (string, error) {
	defer progress.Answered(ctx)
	scanned := make(chan bool, 1)
	go func() { scanned <- in.lines.Scan() }()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case ok := <-scanned:
		if !ok {
			return "", cmp.Or(in.lines.Err(), io.EOF)
		}
		return in.lines.Text(), nil
	}
}
