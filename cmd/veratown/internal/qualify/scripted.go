package qualify

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
)

// ErrNotLoopback means that [Scripted] was given a server on another machine.
var ErrNotLoopback = errors.New("scripted checks create accounts, so they run only against a server on this machine (localhost, 127.0.0.1 or [::1])")

// scriptedPatience is far more than any step of a script needs.
const scriptedPatience = 15 * time.Second

// Scripted runs the checks on two scripted players, which proves the server and
// not the clients. It takes about 11 s, and its results are as those of [WithPeople].
//
// It creates three accounts with random passwords, and uses none of cfg's rooms:
// one for the bot, and two targets, so as to see that a teleport reaches only one.
func Scripted(ctx context.Context, cfg *config.Config, opts Options) (result events.MovementQualified, err error) {
	if !config.IsLoopback(cfg.Server) {
		return result, ErrNotLoopback
	}
	if opts.Dialer == nil {
		if opts.Dialer, err = socket.NewDialer(cfg.Server, cfg.Origin); err != nil {
			return result, err
		}
	}
	opts.Dialer = new(socket.Gate).Dialer(opts.Dialer)

	account := newAccount("Checker")
	bot := bcsim.NewPlayer(opts.Dialer, account)
	if err = register(ctx, bot, cfg.Server); err == nil {
		// Or the operator would be asked to dress an account that is never used again.
		err = bot.Wear(bc.Item{Group: "Cloth", Name: "TShirt1"}).Wait(ctx)
	}
	bot.Close()
	if err != nil {
		return result, err
	}
	p := plan{
		host: config.Room{Account: account.Account}, password: func(config.Room) string { return account.Password },
		proved: events.ProvedServer, arrival: scriptedPatience, patience: scriptedPatience,
	}
	var players []*bcsim.Player
	for i, name := range []string{"First Target", "Second Target"} {
		player := newVolunteer(opts.Dialer, newAccount(name))
		defer player.Close()
		if err := register(ctx, player, cfg.Server); err != nil {
			return result, err
		}
		players, p.targets[i] = append(players, player), player.Number()
	}
	onRoom := opts.OnRoom
	opts.OnRoom = func(r Room) {
		for _, player := range players {
			player.Join(r.Name)
		}
		notify(onRoom, r)
	}
	return run(ctx, cfg, p, opts)
}

func newAccount(name string) bcsim.PlayerConfig {
	return bcsim.PlayerConfig{Name: name, Account: "CHECK" + rand.Text()[:12], Password: rand.Text()[:20]}
}

func register(ctx context.Context, p *bcsim.Player, server string) error {
	limited, cancel := context.WithTimeout(ctx, scriptedPatience)
	defer cancel()
	err := p.Register().Wait(limited)
	refusal, _ := errors.AsType[bcsim.RefusedError](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("%s did not answer a request for an account within %s", server, scriptedPatience)
	case strings.Contains(string(refusal), "exceeded"):
		return fmt.Errorf("%s refused an account: %.60q; the checks need 3, and the game's server allows an address 4 an hour", server, string(refusal))
	}
	return fmt.Errorf("%s: %w", server, err)
}

// newVolunteer returns a player who does as the whispers ask.
func newVolunteer(d socket.Dialer, cfg bcsim.PlayerConfig) (p *bcsim.Player) {
	cfg.OnSee = func(l bcsim.Line) { obey(p, l) }
	p = bcsim.NewPlayer(d, cfg)
	return p
}

func obey(p *bcsim.Player, l bcsim.Line) {
	asks := func(instruction string) bool { return l.Type == "Whisper" && strings.Contains(l.Text, instruction) }
	switch {
	case asks(askWelcome):
		p.Type("!ready")
	case asks(askCharacterView):
		p.SetView(bcsim.CharacterView)
		p.Type("!ready")
	case asks(askMapView):
		p.SetView(bcsim.MapView)
	case asks(askReconnect):
		p.Disconnect()
		p.Reconnect()
	case asks(askStep):
		at, _ := p.Position()
		at.Y++ // free wherever the checks leave a target
		p.Walk(at)
	}
}
