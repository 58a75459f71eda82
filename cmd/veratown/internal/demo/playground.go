package demo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/script"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/custom"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamekit"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

const (
	playgroundKey  = roomKey + "-game"
	playgroundName = "Veratown Playground"
	// pocketMoney is what each player begins with, in credits.
	pocketMoney = 100
)

// A playground is a stage with an open floor and one game.
type playground struct {
	*stage
	game   GameOptions
	show   display
	engine *script.Child
	// names has the players' by their numbers, for the goroutines that show what happens.
	names sync.Map
	// installed is the version that runs. Last is the newest that was read, and unreadable why the files could not be.
	installed, last world.Game
	unreadable      string

	// you is the player as whom the author types. typing is set if they do so on a keyboard.
	you       role
	typing    bool
	setPrompt func(string)
}

// open returns once the game runs and the cast has joined.
func (p *playground) open(ctx context.Context, opts Options) error {
	g, err := gamefile.Read(p.game.Source, custom.Features(ctx)...)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, setUpTime)
	defer cancel()
	floor, err := grid.ParseSketch(strings.Repeat(strings.Repeat(".", grid.Size)+"\n", grid.Size))
	if err != nil {
		return err
	}
	p.stage, p.engine = emptyStage(p.show, playgroundKey, playgroundName), script.NewChild(nil)
	if err := p.startServer(ctx, opts.Data, p.overhear); err != nil {
		return err
	}
	settings := config.Settings{Admins: []bc.MemberNumber{p.number(mayor)}, Map: floor, Limit: new(20)}
	room := config.Room{Key: p.key, Name: p.name, Account: botAccount, Settings: settings}
	if err := p.startBot(ctx, opts, tracer{p.engine, p.show}, []config.Room{room}, nil); err != nil {
		return err
	}
	// The tour shows that the simulator passes the checks, and an author should not have to wait for them.
	if err := p.town.Qualify(ctx, events.ByCLI, events.MovementQualified{Server: p.listener.URL(), Passed: true, Proved: events.ProvedServer}); err != nil {
		return err
	}
	if err := p.install(ctx, g); err != nil {
		return err
	}
	for _, c := range cast {
		if err := p.admit(ctx, c.role); err != nil {
			return err
		}
	}
	if err := p.ledger.catchUp(ctx); err != nil {
		return err
	}
	p.ledger.watch = p.noteEvent
	if p.console != "" {
		p.show.say(entry{note, "", p.console})
	}
	p.help()
	return nil
}

func (p *playground) close() error {
	if p.stage == nil {
		return nil
	}
	defer p.engine.Close()
	return p.stage.close()
}

func (p *playground) do(ctx context.Context, command string, args map[string]any) (actors.Result, error) {
	return p.town.Do(ctx, actors.Request{Room: p.key, Command: command, Args: args, Wait: time.Minute})
}

// install adds a version of the game, and brings its typings up to date.
func (p *playground) install(ctx context.Context, g *gamefile.Game) error {
	p.last = g.Definition
	if p.installed.Key != "" && p.installed.Key != g.Definition.Key {
		return errors.New("with another key it is another game, so start the demo again")
	}
	if _, err := (gamekit.Town{Engine: p.engine, Features: custom.Features(ctx)}).Refresh(ctx, g); err != nil {
		p.show.say(entry{problem, "", "The typings are out of date: " + err.Error()})
	}
	args := map[string]any{"game": g.Definition, "at": g.Definition.At}
	maps.Copy(args, p.game.Args)
	if _, err := p.do(ctx, "game add", args); err != nil {
		return g.Explain(err)
	}
	p.installed = g.Definition
	return nil
}

// reload installs the game again if its files have changed. It says what is wrong with them only once.
func (p *playground) reload(ctx context.Context) {
	g, err := gamefile.Read(p.game.Source, custom.Features(ctx)...)
	switch {
	case err != nil && err.Error() == p.unreadable, err == nil && p.unreadable == "" && reflect.DeepEqual(g.Definition, p.last):
		return
	case err != nil:
		p.unreadable = err.Error()
	default:
		p.unreadable, err = "", p.install(ctx, g)
	}
	if err == nil {
		p.show.say(entry{note, "", fmt.Sprintf("Reloaded %s %s. It keeps its state.", p.installed.Key, p.installed.Version)})
	} else if ctx.Err() == nil {
		p.show.say(entry{problem, "", fmt.Sprintf("Not reloaded: %v", err)})
	}
}

// A tracer shows the game's trace.
type tracer struct {
	script.Engine
	show display
}

func (t tracer) Trace(line script.Line) {
	if line.Kind == script.Logged {
		t.show.say(entry{dim, "", line.String()})
	} else {
		t.show.say(entry{problem, "", line.String()})
	}
}

// overhear shows what the bot says to anyone, as it reaches the server.
func (p *playground) overhear(from bc.MemberNumber, packet bc.Packet) {
	sent, to := actortest.Sent{Packet: packet}, "all"
	if from != p.bot {
		return
	} else if sent.Target() != 0 {
		to = p.nameOf(sent.Target())
	}
	if text, ok := sent.Narration(); ok {
		p.show.say(entry{speech, "→ " + to, "*" + text + "*"})
	} else if text, ok := sent.Whisper(); ok {
		p.show.say(entry{whisper, "→ " + to, text})
	}
}

func (p *playground) nameOf(n bc.MemberNumber) string {
	if name, known := p.names.Load(n); known {
		return name.(string)
	}
	return n.String()
}

// noteEvent shows what the game does besides talking.
func (p *playground) noteEvent(e events.Event) error {
	return errors.Join(
		on(e, func(moved events.CreditsMoved) {
			for _, side := range moved.Entries {
				if side.Member != 0 && !side.Reserved && side.Amount != 0 {
					p.show.say(entry{dim, "", fmt.Sprintf("credits %s: %+d", p.nameOf(side.Member), side.Amount)})
				}
			}
		}),
		on(e, func(action coreevent.ActionRequested) {
			by := feature.Caller{By: e.By}
			if by.Game()+by.Rule() != "" && action.Kind != "reply" && !strings.HasPrefix(action.Kind, "say.") {
				p.show.say(entry{dim, "", "does: " + action.Summary})
			}
		}),
	)
}
