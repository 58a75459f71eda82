// Package demo runs a simulated server, the bot and a few scripted members in
// one process, plays a tour, and then lets the user type as the room's admin.
// In place of the tour it can run a game, whose author types as any of them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/veratown-bot/veratown/bc/bcsim"
)

// Options say where the demo keeps its log, and how it is shown.
type Options struct {
	// Data is the directory of the log: new, or that of an earlier demo.
	Data string
	// Out gets a transcript. With a Screen, it gets one only if nobody types.
	Out io.Writer
	// Screen, if set, is a terminal on which the room is drawn live.
	Screen *os.File
	// Keyboard, if set with Screen, is the terminal that commands are read from
	// after the tour. A read of it may still be pending when Run returns.
	Keyboard *os.File
	Color    bool

	// HTTP is where to serve the console and the API, or "" for nowhere.
	HTTP string
	// Stay keeps the town running after the tour, even with no Keyboard.
	Stay    bool
	Version string
}

// errQuit is the cause of a stop that the user asked for.
var errQuit = errors.New("quit")

// Run returns when the tour is over or, with a Keyboard or Stay, when the user
// quits. A tour that ran to its end with no error has had its walk confirmed by the log.
func Run(ctx context.Context, opts Options) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if opts.Screen == nil || opts.Stay && opts.Keyboard == nil {
		s, err := newStage(ctx, opts, &transcript{w: opts.Out, color: opts.Color, failed: fail})
		if err != nil {
			return err
		}
		if s.console != "" {
			s.show.say(entry{note, "", s.console})
		}
		if err = s.playTour(ctx, opts.Stay); err == nil && opts.Stay {
			err = stay(ctx, s)
		}
		return errors.Join(err, s.close())
	}

	sc, err := openScreen(opts.Keyboard, opts.Screen, opts.Color)
	if err != nil {
		return err
	}
	if opts.Keyboard != nil {
		return errors.Join(interact(ctx, opts, sc), sc.close())
	}
	// The screen takes all that it showed with it.
	var kept strings.Builder
	err = errors.Join(live(ctx, opts, sc, both{sc, &transcript{w: &kept, color: opts.Color, failed: fail}}, nil), sc.close())
	fmt.Fprint(opts.Out, &kept)
	return err
}

// stay keeps the town running until ctx ends.
func stay(ctx context.Context, s *stage) error {
	s.show.say(entry{heading, "", "The tour is over. The town runs until you interrupt it."})
	s.show.say(entry{note, "", s.console})
	select {
	case <-ctx.Done():
		return nil
	case <-s.app.Done():
		return errors.New("the bot has stopped")
	}
}

// live plays the tour while it keeps sc drawn, and then calls after, if any.
func live(ctx context.Context, opts Options, sc *screen, show display, after func(context.Context, *stage) error) error {
	s, err := newStage(ctx, opts, show)
	if err != nil {
		return err
	}
	s.watched = true

	ctx, stop := context.WithCancelCause(ctx)
	var drawing sync.WaitGroup
	drawing.Go(func() {
		stop(poll(ctx, func() (bool, error) {
			select {
			case <-s.app.Done():
				return false, errors.New("the bot has stopped")
			default:
			}
			err := s.ledger.catchUp(ctx)
			sc.redraw(s.picture())
			return false, err
		}))
	})
	if err = s.playTour(ctx, after != nil); err == nil && after != nil {
		err = after(ctx, s)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	stop(nil)
	drawing.Wait()
	if closeErr := s.close(); closeErr != nil {
		return closeErr
	}
	return err
}

// interact reads the keyboard from the start, so that the user can quit at any
// time. Commands typed during the tour wait for its end.
func interact(ctx context.Context, opts Options, sc *screen) error {
	ctx, quit := context.WithCancelCause(ctx)
	defer quit(nil)
	typed := make(chan string, 100)
	go func() {
		for {
			line, err := sc.readLine()
			if line = strings.TrimSpace(line); err != nil || isQuit(line) {
				quit(errQuit)
				return
			}
			select {
			case typed <- line:
			default:
				sc.say(entry{problem, "", "Too many commands are waiting, so this one was skipped: " + line})
			}
		}
	}()

	err := live(ctx, opts, sc, sc, func(ctx context.Context, s *stage) error {
		sc.say(entry{heading, "", "Your turn: you are the Mayor. The ! is optional. Try:"})
		sc.say(entry{dim, "", strings.Join(suggestions(s), "\n")})
		for {
			select {
			case <-ctx.Done():
				return nil
			case line := <-typed:
				if err := s.typeLine(ctx, line); err != nil && ctx.Err() == nil {
					sc.say(entry{problem, "", err.Error()})
				}
			}
		}
	})
	if errors.Is(err, errQuit) || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func isQuit(line string) bool {
	word := strings.ToLower(strings.TrimLeft(line, "!/"))
	return word == "quit" || word == "exit" || word == "q"
}

// typeLine enters a line of the user's in the mayor's client. Commands go as
// "/bot", which unlike open chat is answered even if the bot doesn't know them.
func (s *stage) typeLine(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	text := line
	if !strings.ContainsAny(line[:1], "/*(") {
		line = "!" + strings.TrimPrefix(line, "!")
		text = "/bot " + line[1:]
	}
	if strings.HasPrefix(strings.ToLower(text), "/bot") { // the chat shows no hidden message
		s.show.say(entry{speech, string(mayor), line})
	}
	return enter(ctx, s.players[mayor], text)
}

// enter has a player send text from their chat box.
func enter(ctx context.Context, p *bcsim.Player, text string) error {
	err := p.Type(text).Wait(ctx)
	if cause := errors.Unwrap(err); cause != nil {
		return fmt.Errorf("not sent: %w", cause)
	}
	return err
}
