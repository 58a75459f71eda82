package casino

import (
	"cmp"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

const (
	// maxStake keeps the payouts of a full table far below [events.MaxCredits].
	maxStake         = 1_000_000_000
	second           = feature.Duration(time.Second)
	minTime, maxTime = 5 * second, 300 * second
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

func (l Limits) String() string { return l.Text().String() }

// Text describes them for a player.
func (l Limits) Text() feature.Text {
	text := feature.Textf("stakes from %d to %d, %d s to bet", l.Min, l.Max, l.Betting)
	if l.Turn > 0 {
		return text.Add(", %d s a move", l.Turn)
	}
	return text
}

// A table is the definition that holds one game's [Limits]. Its key is the game.
type table struct {
	Key     string           `json:"key" title:"Game" choices:"roulette blackjack" help:"Which table."`
	Min     int64            `json:"min,omitempty" title:"Least stake" form:"amount" default:"1" help:"The least for one bet."`
	Max     int64            `json:"max,omitempty" title:"Most stake" form:"amount" default:"500" help:"The most that a member may bet in one round."`
	Betting feature.Duration `json:"betting,omitempty" title:"Time to bet" help:"From the first bet to the spin or the deal."`
	Turn    feature.Duration `json:"turn,omitempty" title:"Time for a move" help:"For blackjack only."`
}

var defaults = map[Game]table{
	Roulette:  {Key: string(Roulette), Min: 1, Max: 500, Betting: 30 * second},
	Blackjack: {Key: string(Blackjack), Min: 1, Max: 500, Betting: 15 * second, Turn: 45 * second},
}

var kind = feature.Kind{
	Of: table{}, Section: "casino", Limit: len(games), Noun: "casino table",
	Title: "Casino tables", About: "The stakes and times of roulette and blackjack.",
	Event: func(e feature.Edit) events.Data {
		if t, saved := e.Definition.(table); saved {
			return LimitsSet{Game(t.Key), t.limits()}
		}
		return nil
	},
}

// Edit returns the edit that e records.
func (e LimitsSet) Edit() feature.Edit {
	l := e.Limits
	return feature.Save(table{string(e.Game), l.Min, l.Max, feature.Duration(l.Betting) * second, feature.Duration(l.Turn) * second})
}

func (table) Kind() string     { return "casino" }
func (t table) String() string { return t.Text().String() }

func (t table) Text() feature.Text { return feature.Textf("%s: %s", t.Key, t.limits()) }

func (t table) limits() Limits {
	return Limits{t.Min, t.Max, int(t.Betting / second), int(t.Turn / second)}
}

// or fills in from other what t leaves out.
func (t table) or(other table) table {
	return table{t.Key, cmp.Or(t.Min, other.Min), cmp.Or(t.Max, other.Max), cmp.Or(t.Betting, other.Betting), cmp.Or(t.Turn, other.Turn)}
}

// Tidy fills in the defaults, and rounds the times up to whole seconds.
func (t table) Tidy() feature.Definition {
	for _, d := range []*feature.Duration{&t.Betting, &t.Turn} {
		*d += (second - *d%second) % second
	}
	return t.or(defaults[Game(t.Key)])
}

var errTime = feature.Mistakef("The time to bet, and that for a move, must be from %s to %s.", minTime, maxTime)

func (t table) Validate() error {
	switch {
	case !slices.Contains(games, Game(t.Key)):
		return feature.At("key", feature.Mistakef("%s is no game. There are roulette and blackjack.", feature.Quote(t.Key)))
	case t.Min < 1 || t.Max < 1:
		return feature.At("min", feature.Mistakef("A stake is a whole number above 0."))
	case max(t.Min, t.Max) > maxStake:
		return feature.At("max", feature.Refuse("bad_limits", "No table takes more than %s.", feature.Credits(maxStake)))
	case t.Min > t.Max:
		return feature.At("min", feature.Refuse("bad_limits", "At %s, the least stake, %d, would be above the most, %d. Nothing changed.", t.Key, t.Min, t.Max))
	case Game(t.Key) == Roulette && t.Turn != 0:
		return feature.At("turn", feature.Mistakef("Roulette has no turns."))
	case t.Betting < minTime || t.Betting > maxTime:
		return feature.At("betting", errTime)
	case cmp.Or(t.Turn, minTime) < minTime || t.Turn > maxTime:
		return feature.At("turn", errTime)
	}
	return nil
}

func tableOf(ctx feature.Context, game Game) table {
	if t, err := feature.Get[table](ctx.Definitions(), string(game)); err == nil {
		return t
	}
	return defaults[game]
}

func limits(ctx feature.Context, game Game) Limits { return tableOf(ctx, game).limits() }

// tables is the result of a command about the tables, with a line for each.
type tables struct {
	Tables []table `json:"tables"`
	text   feature.Text
}

func (all tables) Text() feature.Text { return all.text }

func (all *tables) add(t table, line feature.Text) {
	all.Tables, all.text = append(all.Tables, t), feature.Lines(all.text, line)
}

// choice is the arguments of a command for one game, or without one for both.
type choice struct {
	Game Game `arg:"game,optional" oneof:"roulette blackjack" usage:"<game>" help:"Without it, both tables."`
}

func (c choice) games() []Game {
	if c.Game == "" {
		return games
	}
	return []Game{c.Game}
}

type setting struct {
	choice
	Min     int64           `arg:"min,option,spaced" also:"minimum" min:"1" usage:"<n>" help:"The least for one bet." form:"amount"`
	Max     int64           `arg:"max,option,spaced" also:"maximum" min:"1" usage:"<n>" help:"The most for one member in a round." form:"amount"`
	Betting feature.Seconds `arg:"betting,option,spaced" min:"5s" max:"5m" help:"From the first bet to the spin or the deal."`
	Turn    feature.Seconds `arg:"turn,option,spaced" min:"5s" max:"5m" help:"For each move of blackjack."`
}

func (c *casino) set(ctx feature.Context, _ feature.Caller, args setting) (all tables, _ error) {
	if args == (setting{choice: args.choice}) {
		return all, feature.Mistakef("Name a limit to set, such as max:100. !casino shows them.")
	}
	var edits []feature.Edit
	for _, game := range args.games() {
		t := table{string(game), args.Min, args.Max, args.Betting.Duration, args.Turn.Duration}
		if game == Roulette && args.Game == "" {
			t.Turn = 0
		}
		edits = append(edits, feature.Save(t.or(tableOf(ctx, game))))
	}
	if _, err := ctx.Change(edits...); err != nil {
		return all, err
	}
	for _, game := range args.games() {
		line := feature.Textf("Set %s.", tableOf(ctx, game))
		if c.rounds[game] != nil {
			line = line.Add(" The open round keeps its limits.")
		}
		all.add(tableOf(ctx, game), line)
	}
	return all, nil
}
