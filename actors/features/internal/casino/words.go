package casino

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/blackjack"
)

// Text names the game inside a sentence.
func (g Game) Text() feature.Text {
	if g == Roulette {
		return feature.Textf("roulette")
	}
	return feature.Textf("blackjack")
}

func (g Game) title() feature.Text {
	if g == Roulette {
		return feature.Textf("Roulette")
	}
	return feature.Textf("Blackjack")
}

// verb is the command that ends the betting early.
func (g Game) verb() feature.Text {
	if g == Roulette {
		return feature.Textf("spin")
	}
	return feature.Textf("deal")
}

func (g Game) example(l Limits) feature.Text {
	if g == Roulette {
		return feature.Textf("!roulette red %d", l.Min)
	}
	return feature.Textf("!blackjack %d", l.Min)
}

func seconds(d time.Duration) feature.Text {
	return feature.Textf("%d s", int64(max(1, d.Round(time.Second)/time.Second)))
}

// moveWords are the commands for the moves of blackjack.
var moveWords = map[blackjack.Move]feature.Text{
	blackjack.Hit: feature.Textf("hit"), blackjack.Stand: feature.Textf("stand"),
	blackjack.Double: feature.Textf("double"), blackjack.Split: feature.Textf("split"),
}

// wheelWords are the words in the names of bets and pockets.
var wheelWords = []feature.Text{
	feature.Textf("red"), feature.Textf("black"), feature.Textf("green"), feature.Textf("even"), feature.Textf("odd"),
}

// wheelText returns the name of a bet or a pocket, such as "1-18" or "17 black".
func wheelText(name string) feature.Text {
	for _, word := range wheelWords {
		if number, found := strings.CutSuffix(name, word.String()); found {
			return feature.Textf("%s%s", number, word)
		}
	}
	return feature.Textf("%s", name)
}

// inEnglish returns the word of the wheel that the caller has typed in their language, or else what they typed.
func inEnglish(ctx feature.Context, by feature.Caller, typed string) string {
	for _, word := range wheelWords {
		if strings.EqualFold(typed, ctx.RenderFor(by.Member, word)) {
			return word.String()
		}
	}
	return typed
}

// joined returns the texts with a separator between them.
func joined(texts []feature.Text, separator string) (all feature.Text) {
	for _, text := range texts {
		if !all.IsZero() {
			all = all.Add("%s", separator)
		}
		all = all.Add("%s", text)
	}
	return all
}
