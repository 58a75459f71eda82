package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
)

// A scene is one part of the tour. It must also work on the log of an earlier
// run, in which the user may have changed anything. An error fails the demo.
type scene struct {
	title string
	play  func(context.Context, *stage) error
}

// tour is played in order.
var tour = []scene{
	{"Movement is checked before it is allowed", qualifyServer},
	{"The Mayor, a room admin, names two places", namePlaces},
	{"The bot walks the Visitor to the hall", walkVisitor},
	{"Doors count: the store is locked", tryLockedDoor},
	{"The store gets a keypad", useKeypad},
	{"A rule makes the fountain a wishing well", makeWish},
	{"The baths get a greeting and a shower", takeShower},
	{"The Mayor pays for a ride to the hall", travelToHall},
	{"The casino opens", playRoulette},
	{"The Guard's patrol crosses to a second room", patrolToGarden},
}

// suggestions are offered when the tour is over.
func suggestions(s *stage) []string {
	return []string{
		fmt.Sprintf("  map walk @%d to key:baths", s.number(visitor)),
		fmt.Sprintf("  map teleport @%d to xy:23,3    patrol start rounds", s.number(gardener)),
		fmt.Sprintf("  map cancel @%d    door open store    rule list    help    quit", s.number(visitor)),
	}
}

const (
	// sceneTime bounds one scene, so that a hang is a failure.
	sceneTime = 2 * time.Minute
	// beat is the time that a viewer gets to read a line.
	beat = 1200 * time.Millisecond
)

// playTour ends at a scene that fails, unless the town is open to a visitor, whose
// own orders from the console may have upset it.
func (s *stage) playTour(ctx context.Context, open bool) error {
	for i, sc := range tour {
		s.show.say(entry{heading, "", fmt.Sprintf("%d/%d  %s", i+1, len(tour), sc.title)})
		s.pause(ctx)
		sceneCtx, cancel := context.WithTimeout(ctx, sceneTime)
		err := sc.play(sceneCtx, s)
		cancel()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil && open {
			s.show.say(entry{note, "", "That scene went another way, so the tour moves on: " + err.Error()})
		} else if err != nil {
			return fmt.Errorf("scene %q: %w", sc.title, err)
		}
	}
	return nil
}

func namePlaces(ctx context.Context, s *stage) error {
	if err := s.define(ctx, "location", "hall", `rect:1,1,5,5 name:"Town Hall"`); err != nil {
		return err
	}
	return s.define(ctx, "location", "baths", `rect:1,10,5,11 name:"Bath House"`)
}

func walkVisitor(ctx context.Context, s *stage) error {
	if err := s.players[visitor].Type("Hello! Which way is the town hall?").Wait(ctx); err != nil {
		return err
	}
	if _, err := s.players[mayor].Await(ctx, "Which way"); err != nil {
		return err
	}
	s.pause(ctx)
	n := s.number(visitor)
	if err := s.expect(ctx, fmt.Sprintf("!map walk @%d to key:hall", n), "Walking"); err != nil {
		return err
	}
	if err := s.ledger.until(ctx, n, func(r route) bool { return r.end != nil || len(r.ahead) <= r.planned/2 }); err != nil {
		return err
	}
	s.show.still(s.picture())
	if _, err := s.command(ctx, "!map status"); err != nil {
		return err
	}
	if err := s.ledger.until(ctx, n, func(r route) bool { return r.end != nil }); err != nil {
		return err
	}
	walk := s.ledger.routeOf(roomKey, n)
	if err := walk.confirmed(); err != nil {
		return err
	}
	if _, err := s.players[mayor].Await(ctx, "Completed"); err != nil {
		return err
	}
	s.show.say(entry{note, "", fmt.Sprintf("The log confirms the walk: completed, with all %d steps observed.", walk.planned)})
	s.pause(ctx)
	return nil
}

func tryLockedDoor(ctx context.Context, s *stage) error {
	return s.expect(ctx, fmt.Sprintf("!map walk @%d to xy:23,11", s.number(baker)), "no_route")
}

// define adds a location or a door, or restores the one that an earlier run left.
func (s *stage) define(ctx context.Context, kind, key, details string) error {
	reply, err := s.command(ctx, "!"+kind+" add "+key+" "+details)
	if err != nil || strings.Contains(reply, "Added") {
		return err
	}
	edit := "!" + kind + " edit " + key + " " + details
	if reply, err = s.command(ctx, edit); err != nil {
		return err
	} else if !strings.Contains(reply, "Changed") && !strings.Contains(reply, "Nothing changed") {
		return fmt.Errorf("%s was answered with %q", edit, reply)
	}
	return s.expect(ctx, "!"+kind+" enable "+key, "enabled")
}

// command has the mayor type text, and returns the bot's next whisper.
func (s *stage) command(ctx context.Context, text string) (reply string, err error) {
	p := s.players[mayor]
	known := len(p.Seen())
	if strings.HasPrefix(text, "/bot") { // the chat shows no hidden message
		s.show.say(entry{speech, string(mayor), text})
	}
	if err := p.Type(text).Wait(ctx); err != nil {
		return "", err
	}
	err = p.Until(ctx, func() bool {
		for _, line := range p.Seen()[known:] {
			if s.isReply(line) {
				reply = entryOf(line, true).text
				return true
			}
		}
		return false
	})
	if err != nil {
		return "", fmt.Errorf("no answer to %s: %w", text, err)
	}
	s.pause(ctx)
	return reply, nil
}

// expect is command for a reply that must contain want.
func (s *stage) expect(ctx context.Context, text, want string) error {
	reply, err := s.command(ctx, text)
	if err == nil && !strings.Contains(reply, want) {
		return fmt.Errorf("%s was answered with %q", text, reply)
	}
	return err
}

func (s *stage) isReply(l bcsim.Line) bool { return l.From == s.bot && l.Type == "Whisper" }

// pause waits for a beat, if anyone is watching.
func (s *stage) pause(ctx context.Context) {
	if s.watched {
		select {
		case <-ctx.Done():
		case <-time.After(beat):
		}
	}
}
