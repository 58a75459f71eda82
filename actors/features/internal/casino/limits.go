package casino

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/command"
)

const (
	// maxStake keeps the payouts of a full table far below [events.MaxCredits].
	maxStake         = 1_000_000_000
	minTime, maxTime = 5 * time.Second, 5 * time.Minute
)

// Limits are one table's settings.
type Limits struct {
	// Min is the least for one bet. Max is the most that a member may bet in one
	// round, not counting doubles and splits.
	Min int64 `json:"min"`
	Max int64 `json:"max"`
	// Betting is the seconds from the first bet to the spin or the deal.
	Betting int `json:"betting"`
	// Turn is the seconds that a blackjack player has for each move.
	Turn int `json:"turn,omitempty"`
}

var defaults = map[Game]Limits{
	Roulette:  {Min: 1, Max: 500, Betting: 30},
	Blackjack: {Min: 1, Max: 500, Betting: 15, Turn: 45},
}

func (l Limits) String() string {
	text := fmt.Sprintf("stakes from %d to %d, %d s to bet", l.Min, l.Max, l.Betting)
	if l.Turn > 0 {
		text += fmt.Sprintf(", %d s a move", l.Turn)
	}
	return text
}

func (c *casino) limits(game Game) Limits {
	if l, ok := c.state.Limits[game]; ok {
		return l
	}
	return defaults[game]
}

// namedGames returns the game that args begin with, or else both, and the rest.
func namedGames(args []string) ([]Game, []string) {
	if len(args) > 0 {
		if game := Game(strings.ToLower(args[0])); slices.Contains(games, game) {
			return []Game{game}, args[1:]
		}
	}
	return games, args
}

func (c *casino) set(ctx feature.Context, call feature.Call) error {
	chosen, args := namedGames(call.Args)
	// "min:5", "min: 5", "min=5" and "min 5" are all one.
	words := strings.Fields(strings.NewReplacer(":", " ", "=", " ").Replace(strings.Join(args, " ")))
	if len(words) == 0 {
		return feature.Mistakef("Name a limit to set, such as max:100. !casino shows them.")
	}
	var changes []LimitsSet
	for _, game := range chosen {
		l := c.limits(game)
		for pair := range slices.Chunk(words, 2) {
			if err := l.change(pair); err != nil {
				return err
			}
		}
		if l.Min > l.Max {
			return feature.Refuse("bad_limits", "At %s, the least stake, %d, would be above the most, %d. Nothing changed.", game, l.Min, l.Max)
		}
		if game == Roulette && l.Turn > 0 {
			if l.Turn = 0; len(chosen) == 1 {
				return feature.Mistakef("Roulette has no turns.")
			}
		}
		changes = append(changes, LimitsSet{game, l})
	}
	var lines []string
	for _, change := range changes {
		ctx.Record(change)
		line := change.Describe()
		if c.rounds[change.Game] != nil {
			line += " The open round keeps its limits."
		}
		lines = append(lines, line)
	}
	call.Reply(strings.Join(lines, "\n"))
	return nil
}

// change applies a name and its value.
func (l *Limits) change(pair []string) (err error) {
	name := strings.ToLower(pair[0])
	stake := map[string]*int64{"min": &l.Min, "minimum": &l.Min, "max": &l.Max, "maximum": &l.Max}[name]
	wait := map[string]*int{"betting": &l.Betting, "turn": &l.Turn}[name]
	switch {
	case stake == nil && wait == nil:
		return feature.Mistakef("%s is not a limit.", typing.Quote(pair[0]))
	case len(pair) < 2:
		return feature.Mistakef("The value of %s is missing.", name)
	case stake != nil:
		if *stake, err = command.Amount(pair[1]); *stake > maxStake {
			return feature.Refuse("bad_limits", "No table takes more than %s.", command.Credits(maxStake))
		}
		return err
	}
	d, ok := typing.Seconds(pair[1])
	if !ok || d < minTime || d > maxTime {
		return feature.Mistakef("%s is not a time from 5s to 5m.", typing.Quote(pair[1]))
	}
	*wait = int(d.Round(time.Second) / time.Second)
	return nil
}
