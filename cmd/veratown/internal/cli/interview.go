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
	"github.com/veratown-bot/veratown/internal/typing"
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

// insist is [interview.ask] for a person at a terminal. It takes the end of input for an
// error, and never for the fallback.
func (in *interview) insist(q question) error {
	for {
		answer, err := in.prompt(q)
		if err != nil {
			return err
		}
		if *q.value, err = q.parse(cmp.Or(answer, q.fallback)); err == nil {
			return nil
		}
		fmt.Fprintf(in.cmd.ErrOrStderr(), "  %v\n", err)
	}
}

func (in *interview) yesOrNo(text, fallback string) (yes bool, err error) {
	err = in.insist(question{text: text, value: new(string), fallback: fallback, parse: func(answer string) (string, error) {
		is := func(word string) bool { return typing.Alike(answer, word) || typing.Alike(answer, word[:1]) }
		if yes = is("yes"); !yes && !is("no") {
			return "", errors.New("say yes or no")
		}
		return answer, nil
	}})
	return yes, err
}

// secret asks for a line that is not shown. Ctrl-C and Ctrl-D both give [io.EOF].
func (in *interview) secret(text string) (string, error) {
	ctx, w := in.cmd.Context(), in.cmd.ErrOrStderr()
	keyboard, ok := in.cmd.InOrStdin().(*os.File)
	if !ok { // nothing echoes it
		fmt.Fprintf(w, "%s: ", text)
		line, err := in.readLine(ctx)
		return strings.TrimSpace(line), err
	}
	state, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return "", fmt.Errorf("hide the typing: %w", err)
	}
	editor := term.NewTerminal(keyByKey{keyboard, w}, "")
	line, err := unlessCancelled(ctx, func() (string, error) { return editor.ReadPassword(text + ": ") })
	_ = term.Restore(int(keyboard.Fd()), state) // fails only if the terminal has gone
	if err != nil {
		fmt.Fprintln(w)
	}
	return strings.TrimSpace(line), err
}

// keyByKey keeps a line editor from taking what was typed ahead for the next question.
type keyByKey struct {
	keys io.Reader
	io.Writer
}

func (k keyByKey) Read(p []byte) (int, error) { return k.keys.Read(p[:min(len(p), 1)]) }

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

func (in *interview) readLine(ctx context.Context) (string, error) {
	return unlessCancelled(ctx, func() (string, error) {
		if !in.lines.Scan() {
			return "", cmp.Or(in.lines.Err(), io.EOF)
		}
		return in.lines.Text(), nil
	})
}

// unlessCancelled gives up when ctx is cancelled, though the read itself can't be.
func unlessCancelled(ctx context.Context, read func() (string, error)) (string, error) {
	defer progress.Answered(ctx)
	var line string
	done := make(chan error, 1)
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		return line, err
	}
}
