package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// GameOptions say which game to play, and where the author's lines come from.
type GameOptions struct {
	// Source is a folder, a zip, or the name of a game that ships.
	Source string
	// Args are further arguments of the command "game add".
	Args map[string]any
	// In, if set, has the lines, unless there is a Keyboard. A read of it may still be pending when PlayGame returns.
	In io.Reader
}

// watchTime is how often the game's files are read.
const watchTime = 400 * time.Millisecond

// PlayGame runs a game in place of the tour, and installs it again whenever its files change. It returns
// when the author quits or, unless it has to Stay, at the end of their lines. It draws on no Screen.
func PlayGame(ctx context.Context, opts Options, game GameOptions) (err error) {
	ctx, quit := context.WithCancelCause(ctx)
	defer quit(nil)
	show := &transcript{w: opts.Out, color: opts.Color, failed: quit}
	p := &playground{game: game, show: show, you: mayor, setPrompt: func(string) {}}
	readLine := linesOf(game.In)
	if opts.Keyboard != nil {
		state, err := term.MakeRaw(int(opts.Keyboard.Fd()))
		if err != nil {
			return fmt.Errorf("reading from the terminal: %w", err)
		}
		defer func() { _ = term.Restore(int(opts.Keyboard.Fd()), state) }() // fails only if the terminal has gone
		editor := newEditor(opts.Keyboard, opts.Screen)
		if width, height, _ := term.GetSize(int(opts.Screen.Fd())); width > 0 {
			_ = editor.SetSize(width, height) // likewise
		}
		show.w, readLine, p.typing = editor, editor.ReadLine, true
		p.setPrompt = func(prompt string) {
			editor.SetPrompt(prompt)
			_, _ = editor.Write(nil) // which draws it, and fails likewise
		}
	}
	typed := make(chan string, 100)
	go func() {
		defer close(typed)
		for {
			line, err := readLine()
			if err != nil && p.typing {
				quit(errQuit)
			}
			if err != nil {
				return
			}
			select {
			case typed <- line:
			case <-ctx.Done():
				return
			}
		}
	}()

	if err = p.open(ctx, opts); err == nil {
		err = p.run(ctx, typed, opts.Stay)
	}
	if errors.Is(err, errQuit) || errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errQuit) {
		err = nil
	}
	return errors.Join(err, p.close())
}

// linesOf returns what reads each line of in, which may be nil.
func linesOf(in io.Reader) func() (string, error) {
	if in == nil {
		return func() (string, error) { return "", io.EOF }
	}
	lines := bufio.NewReader(in)
	return func() (string, error) {
		line, err := lines.ReadString('\n')
		if line != "" {
			return strings.TrimPrefix(line, "\ufeff"), nil
		}
		return "", err
	}
}

// run plays each line, and follows the game's files and the log meanwhile.
func (p *playground) run(ctx context.Context, typed <-chan string, stay bool) error {
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	following.Go(func() { stop(poll(ctx, func() (bool, error) { return false, p.ledger.catchUp(ctx) })) })
	watch := time.NewTicker(watchTime)
	defer watch.Stop()
	for {
		select {
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), context.Canceled) {
				return nil
			}
			return context.Cause(ctx)
		case <-p.app.Done():
			return errors.New("the bot has stopped")
		case <-watch.C:
			p.reload(ctx)
		case line, more := <-typed:
			switch {
			case more:
				if err := p.take(ctx, line); err != nil {
					return err
				}
			case stay:
				typed = nil
				p.show.say(entry{note, "", "The input has ended. The game runs until you interrupt it."})
			default:
				p.settle(ctx, lastQuiet)
				return nil
			}
		}
	}
}

// take plays a line on the newest version. Its only error is errQuit.
func (p *playground) take(ctx context.Context, line string) error {
	line = strings.TrimSpace(line)
	if isQuit(line) && line[0] != '!' { // a game may have such a command
		return errQuit
	} else if line == "" {
		return nil
	}
	p.reload(ctx)
	if err := p.play(ctx, line); err != nil && ctx.Err() == nil {
		p.show.say(entry{problem, "", err.Error()})
	}
	if !p.typing {
		p.settle(ctx, lineQuiet)
	}
	return nil
}

// So long nothing must have happened, before the next line of a file is played, and before the demo ends.
const lineQuiet, lastQuiet = 150 * time.Millisecond, 600 * time.Millisecond

// settle waits until the bot has been idle for a while, or is plainly never going to be.
func (p *playground) settle(ctx context.Context, quiet time.Duration) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	since, seen := time.Now(), uint64(0)
	_ = poll(ctx, func() (bool, error) { // to run out of patience is no error
		if next, moving := p.ledger.progress(); next != seen || moving || p.town.Link(p.key).Queued > 0 {
			since, seen = time.Now(), next
		}
		return time.Since(since) >= quiet, nil
	})
}
