package demo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"
)

const gameHelp = `  hello    *waves    !help        Chat, an emote, a command. !help lists the game's.
  Baker: !help    /as Baker       One line as another player, or all from now on
  /walk PLACE    /jump PLACE      Go to a location of the game's, or to X,Y
  /leave    /join    /join NAME   Leave the room, return, or bring in a new player
  /map    /state    /wait 5s      See the map or what the game has stored, or wait in real time
  /language cn    /help    quit   Change the room's language. !game reset %s starts afresh.`

func (p *playground) help() {
	p.show.say(entry{heading, "", fmt.Sprintf("Game %s %s runs, and is reloaded when you save it. You are %s.", p.installed.Key, p.installed.Version, p.you)})
	var players, places []string
	for _, r := range p.roles() {
		players = append(players, fmt.Sprintf("%s @%d", r, p.number(r)))
	}
	for _, l := range p.installed.Locations {
		places = append(places, l.Key)
	}
	p.show.say(entry{note, "", fmt.Sprintf("Players: %s. The Mayor is an admin, and each got %d credits.", strings.Join(players, ", "), pocketMoney)})
	if places != nil {
		p.show.say(entry{note, "", "Locations: " + strings.Join(places, ", ")})
	}
	p.show.say(entry{dim, "", fmt.Sprintf(gameHelp, p.installed.Key)})
}

// roles returns the players, by number.
func (p *playground) roles() []role {
	return slices.SortedFunc(maps.Keys(p.players), func(a, b role) int { return cmp.Compare(p.number(a), p.number(b)) })
}

// find returns the player with a name or a number.
func (p *playground) find(text string) (role, bool) {
	for r := range p.players {
		if typing.Alike(string(r), strings.TrimLeft(text, "@#")) || strconv.Itoa(int(p.number(r))) == strings.TrimLeft(text, "@#") {
			return r, true
		}
	}
	return "", false
}

// speaker matches a line that may begin by saying whose it is: "Baker: …", "3: …" or "@3 …".
var speaker = regexp.MustCompile(`^(?:([@#]?\w+) ?[:：]|(@\w+)\s)\s*(.+)$`)

// play does what a line of the author's says.
func (p *playground) play(ctx context.Context, line string) error {
	who := p.you
	if m := speaker.FindStringSubmatch(line); m != nil {
		if r, found := p.find(m[1] + m[2]); found {
			who, line = r, m[3]
		}
	}
	if !p.typing {
		p.show.say(entry{speech, string(who), line})
	}
	word, rest, _ := strings.Cut(line, " ")
	switch rest = strings.TrimSpace(rest); strings.ToLower(word) {
	case "/help":
		p.help()
	case "/as":
		return p.become(rest)
	case "/walk", "/go":
		return p.move(ctx, who, rest, true)
	case "/jump":
		return p.move(ctx, who, rest, false)
	case "/join":
		known, _ := p.find(rest)
		return p.admit(ctx, cmp.Or(known, role(rest), who))
	case "/leave":
		return p.players[who].Leave().Wait(ctx)
	case "/language":
		return p.players[mayor].Update(map[string]any{"Language": strings.ToUpper(cmp.Or(rest, "en"))}).Wait(ctx)
	case "/map":
		p.show.still(p.picture())
	case "/state":
		return p.showState(ctx)
	case "/wait":
		return pass(ctx, rest)
	default:
		// Sent as "/bot", a command is answered even if it is private or unknown.
		if command, isCommand := typing.Command(line); isCommand && !strings.ContainsAny(line[:1], "*(") {
			line = "/bot " + command
		}
		return enter(ctx, p.players[who], line)
	}
	return nil
}

func (p *playground) become(name string) error {
	r, found := p.find(name)
	if !found {
		return fmt.Errorf("no player is called %q; /join NAME brings in a new one", name)
	}
	p.you = r
	p.setPrompt(string(r) + "> ")
	return nil
}

func pass(ctx context.Context, text string) error {
	d, ok := typing.Seconds(text)
	if !ok {
		return fmt.Errorf("%q is no length of time, such as 5s", text)
	}
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return nil
}

func (p *playground) showState(ctx context.Context) error {
	result, err := p.do(ctx, "game state", map[string]any{"key": p.installed.Key})
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := json.Indent(&text, result.Value, "", "  "); err != nil {
		return err
	}
	p.show.say(entry{dim, "", text.String()})
	return nil
}

// admit brings a player into the room, beside the game. A new one gets an account and some credits.
func (p *playground) admit(ctx context.Context, r role) (err error) {
	if p.numbers[r] == 0 {
		if p.numbers[r], err = p.server.AddAccount(string(r), string(r)); err != nil {
			return fmt.Errorf("no player can be called %q: %w", r, err)
		}
	}
	if p.players[r] == nil {
		p.names.Store(p.number(r), string(r))
		if _, err := p.town.Pay(ctx, events.ByCLI, feature.Operation{Moves: []feature.Move{feature.Grant(p.number(r), pocketMoney, 0)}}); err != nil {
			return err
		}
		p.players[r] = bcsim.NewPlayer(p.server.Dialer(origin), bcsim.PlayerConfig{Name: string(r)})
		if err := p.players[r].Login().Wait(ctx); err != nil {
			return err
		}
	}
	if _, here := p.players[r].Room(); here {
		return fmt.Errorf("%s is in the room already", r)
	}
	room := p.town.Room(p.key)
	if room == nil {
		return errAway
	}
	at, _ := room.Terrain(p.number(r), nil).Nearest(room.Map.Spawn(nil), p.outskirts())
	for _, call := range []*bcsim.Call{p.players[r].Join(p.name), p.players[r].Place(at)} {
		if err := call.Wait(ctx); err != nil {
			return err
		}
	}
	return p.awaitSight(ctx, r)
}

var errAway = errors.New("the bot is not in the room")

// outskirts returns the tiles that are no part of the game, or all if it leaves too few.
func (p *playground) outskirts() grid.Region {
	all, _ := grid.ParseRegion("rect:0,0,39,39") // it is well-formed
	definitions, free := p.town.Definitions(p.key), all
	g, _ := feature.Get[world.Game](definitions, p.installed.Key) // one that an admin has removed has no tiles
	for _, l := range g.Places(definitions) {
		for at := range l.Region.All() {
			free.Remove(at)
		}
	}
	for y, row := range g.Map.Rows {
		for x := range []rune(row) {
			free.Remove(grid.Point{X: g.At.X + x, Y: g.At.Y + y})
		}
	}
	if free.Len() < grid.Size {
		return all
	}
	return free
}

// awaitSight returns once the bot knows where a player stands.
func (p *playground) awaitSight(ctx context.Context, r role) error {
	ctx, cancel := context.WithTimeout(ctx, setUpTime)
	defer cancel()
	return poll(ctx, func() (bool, error) {
		at, here := p.players[r].Position()
		seen, placed := p.town.Room(p.key).Tile(p.number(r))
		return !here || placed && seen == at, nil
	})
}

// move takes a player to the nearest free tile of a place, on foot or at once.
func (p *playground) move(ctx context.Context, r role, place string, walk bool) error {
	goal, err := p.tilesOf(place)
	room := p.town.Room(p.key)
	from, here := p.players[r].Position()
	switch {
	case err != nil:
		return err
	case room == nil:
		return errAway
	case !here:
		return fmt.Errorf("%s is not in the room; /join brings them back", r)
	}
	terrain, step := room.Terrain(p.number(r), nil), p.players[r].Place
	to, free := terrain.Nearest(from, goal)
	if !free {
		return fmt.Errorf("no tile of %s is free", place)
	} else if walk {
		route, err := terrain.Plan(from, goal)
		if err != nil {
			return fmt.Errorf("%s can't walk to %s; /jump goes through walls", r, place)
		}
		to, step = append([]grid.Point{from}, route...)[len(route)], p.players[r].Walk
	}
	if err := step(to).Wait(ctx); err != nil {
		return err
	}
	return p.awaitSight(ctx, r)
}

// tilesOf reads "X,Y", or the key of a location: the game's, or else the room's.
func (p *playground) tilesOf(place string) (grid.Region, error) {
	place = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(place, "to "), "xy:"), "key:")
	if !typing.IsKey(place) {
		at, err := grid.ParsePoint(place)
		return grid.RegionOf(at), err
	}
	definitions := p.town.Definitions(p.key)
	l, err := feature.Get[world.Location](feature.Within(definitions, p.installed.Key), place)
	if rooms, missing := feature.Get[world.Location](definitions, place); err != nil && missing == nil {
		return rooms.Region, nil
	}
	return l.Region, err
}
