package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/desktop"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/doctor"
)

// A setup asks a first run's questions, and tries each answer on the server. It writes
// nothing until [setup.save], so it can be given up at any question.
type setup struct {
	*firstRun
	initAnswers
	password string
	bot      bc.MemberNumber
	// existing is the owner's room, or nil if the bot is to create it.
	existing *bc.Room
	// hasData is set if the folder has a town's data already, as when only its configuration was deleted.
	hasData bool
	starter bool
}

func (s *setup) askAll(ctx context.Context) error {
	if _, err := os.Stat(s.dir); err == nil {
		if err := desktop.CheckWritable(s.dir); err != nil {
			return fmt.Errorf("this folder can't keep a town, so start Veratown in another: %w", err)
		}
	}
	s.say(`Welcome to Veratown. A few questions will set up your room.
Enter takes the answer in [brackets], and Ctrl-C gives up.
The town's files will be in %s.

The bot needs an account of its own, not the one that you play with. If it has
none, create one in the game, choose its looks, and log out of it.
`, s.dir)
	for _, ask := range []func(context.Context) error{s.askLogin, s.askAdmins, s.askRoom} {
		if err := ask(ctx); err != nil {
			return err
		}
	}
	return s.askStarter()
}

// again asks for a value that may have been answered before. That answer is then the fallback.
func (s *setup) again(q question) error {
	q.fallback = cmp.Or(*q.value, q.fallback)
	return s.insist(q)
}

func (s *setup) askLogin(ctx context.Context) error {
	for reached := false; ; {
		if !reached {
			if err := s.askServer(); err != nil {
				return err
			}
		}
		if err := s.again(question{text: "The name that the bot's account logs in with", value: &s.Account, parse: config.ParseAccount}); err != nil {
			return err
		}
		if err := s.askPassword(); err != nil {
			return err
		}
		err := s.tryLogin(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		reached = errors.Is(err, doctor.ErrWrongPassword)
	}
}

func (s *setup) askServer() error {
	if s.server != "" {
		s.Server = s.server
	} else if err := s.again(question{text: "The game's server", value: &s.Server, parse: config.ParseServer, fallback: publicServer}); err != nil {
		return err
	}
	if s.Origin = originOf(s.Server); s.Origin != "" {
		return nil
	}
	return s.again(question{text: "The page that the room's visitors play on", value: &s.Origin, parse: config.ParseOrigin})
}

func (s *setup) askPassword() (err error) {
	for s.password = ""; s.password == "" && err == nil; {
		s.password, err = s.secret("The password of " + s.Account + " (it stays unseen)")
	}
	return err
}

// logIn is done afresh for each try, since the owner may take long over a question.
func (s *setup) logIn(ctx context.Context) (*doctor.Visit, error) {
	dialer, err := socket.NewDialer(s.Server, s.Origin)
	if err != nil {
		return nil, err
	}
	return doctor.LogIn(ctx, s.gate.Dialer(dialer), s.Account, s.password)
}

// tryLogin tells the owner how it went.
func (s *setup) tryLogin(ctx context.Context) error {
	s.say("  Logging in…")
	visit, err := s.logIn(ctx)
	switch {
	case err == nil:
		visit.Close()
		s.bot = visit.Member
		s.say("  That works. The bot is member %d.", s.bot)
		if !visit.Dressed {
			s.say("  It has no looks yet. When it is not running, log in as it and choose some.")
		}
	case errors.Is(err, doctor.ErrWrongPassword):
		s.say("  The name or the password is wrong. Use the account's name, not the character's.")
	case ctx.Err() == nil:
		s.say("  %s can't be reached: %s.\n  Check the address and your network; the game may be down.", s.Server, inertText(err.Error()))
	}
	return err
}

func (s *setup) askAdmins(context.Context) error {
	return s.again(question{
		text: "Your own member number, from your profile in the game", value: &s.Admins, fallback: "none",
		parse: func(answer string) (string, error) {
			admins, err := parseAdmins(answer)
			if err == nil && admins == strconv.Itoa(int(s.bot)) {
				return "", errors.New("that is the bot's number; give that of the account that you play with")
			}
			return admins, err
		},
	})
}

func (s *setup) askRoom(ctx context.Context) error {
	for {
		if err := s.again(question{text: "The room's name", value: &s.Room, parse: config.ParseRoomName}); err != nil {
			return err
		}
		s.say("  Looking for it…")
		room, err := s.look(ctx)
		if room != nil && !slices.ContainsFunc(room.Settings.Admin, s.isOurs) {
			err = fmt.Errorf("%w, and you are no admin of it", doctor.ErrTaken)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, doctor.ErrTaken):
			s.say("  That name is taken: %s.\n  Choose another. If the room is yours, add %d to its admins, and press Enter.", inertText(err.Error()), s.bot)
		case err != nil:
			s.say("  That failed: %s. Enter tries again.", inertText(err.Error()))
		case room == nil:
			s.say("  The name is free, so the bot will create the room.")
			return s.again(question{text: "Its language, English or Chinese", value: &s.Language, parse: parseRoomLanguage, fallback: "English"})
		default:
			s.say("  That room is open, and it is yours, so the bot will join it.")
			if s.existing = room; !room.IsAdmin(s.bot) {
				s.say("  Once it is there, make it an admin by saying: /promote %d", s.bot)
			}
			return nil
		}
	}
}

func (s *setup) look(ctx context.Context) (*bc.Room, error) {
	visit, err := s.logIn(ctx)
	if err != nil {
		return nil, err
	}
	defer visit.Close()
	return visit.Look(ctx, s.Room)
}

func (s *setup) isOurs(n bc.MemberNumber) bool {
	return n == s.bot || slices.Contains(strings.Split(s.Admins, ", "), strconv.Itoa(int(n)))
}

func parseRoomLanguage(answer string) (string, error) {
	switch strings.ToLower(answer) {
	case "english", "en", "e":
		return "EN", nil
	case "chinese", "cn", "zh", "c", "中文":
		return "CN", nil
	}
	return "", errors.New("say English or Chinese; the configuration file can have another later")
}

func (s *setup) askStarter() (err error) {
	s.say(`
The starter town is a small map with a tea house, a fish pond, a wishing well
and room for games. It speaks English and Chinese, and you can change all of it.`)
	s.hasData = exists(filepath.Join(s.dir, config.DefaultData, "events.db"))
	switch {
	case s.hasData:
		s.say("But this folder has a town's data already, and the bot will carry on with that.")
		s.starter, err = s.yesOrNo("Add it, and REPLACE the map of "+s.Room+" and any places and rules with the same names?", "no")
	case s.existing != nil:
		s.starter, err = s.yesOrNo("Begin with it, and REPLACE the map of "+s.Room+"?", "no")
	default:
		s.starter, err = s.yesOrNo("Begin with it?", "yes")
	}
	return err
}
