package casino

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/casino/internal/roulette"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A wager is a bet as people word it. One without a stake only asks about the table.
type wager struct {
	game  Game
	on    roulette.Bet
	stake int64
}

// These are the arguments of !roulette, !blackjack and !bet.
type (
	rouletteWager  struct{ wager }
	blackjackWager struct{ wager }
	eitherWager    struct{ wager }
)

func (w *rouletteWager) Read(ctx feature.Context, by feature.Caller, text string) error {
	return w.readRoulette(meaningful(ctx, by, text))
}

func (w *blackjackWager) Read(ctx feature.Context, by feature.Caller, text string) error {
	return w.readBlackjack(meaningful(ctx, by, text))
}

func (w *eitherWager) Read(ctx feature.Context, by feature.Caller, text string) error {
	words := meaningful(ctx, by, text)
	if len(without(words, string(Blackjack))) < len(words) {
		w.game = Blackjack
		return w.readBlackjack(without(words, string(Blackjack), "on"))
	} else if len(words) == 1 && isStake(words[0]) {
		w.game = Blackjack
		return w.readBlackjack(words)
	} else if len(words) > 0 {
		w.game = Roulette
	}
	return w.readRoulette(withoutFirstOn(without(words, string(Roulette))))
}

// meaningful splits text, and drops the words that people put around a bet.
func meaningful(ctx feature.Context, by feature.Caller, text string) (words []string) {
	for _, word := range typing.Split(text) {
		words = append(words, inEnglish(ctx, by, word.Text))
	}
	return withoutFirstOn(without(words, "bet", "for", "credit", "credits", "chip", "chips"))
}

func withoutFirstOn(words []string) []string {
	if len(words) > 0 && strings.EqualFold(words[0], "on") {
		return words[1:]
	}
	return words
}

func without(words []string, dropped ...string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(dropped, strings.ToLower(word)) })
}

func (w *wager) readBlackjack(words []string) (err error) {
	if len(words) == 0 {
		return nil
	}
	w.stake, err = readStake(words[0])
	if err == nil && len(words) > 1 {
		return feature.Mistakef("I did not expect %s.", feature.Quote(strings.Join(words[1:], " ")))
	}
	return err
}

func (w *wager) readRoulette(words []string) (err error) {
	if len(words) == 0 {
		return nil
	} else if len(words) == 1 {
		return feature.Mistakef("Name a bet and a stake, such as red 5.")
	}
	// The stake comes last, but in "5 on 17" and "5 red" it can only be the first.
	where, amount := words[:len(words)-1], words[len(words)-1]
	_, named := roulette.Parse(strings.Join(words[1:], " "))
	if strings.EqualFold(words[1], "on") {
		where, amount = words[2:], words[0]
	} else if isStake(words[0]) && !isStake(amount) && named && amount != "0" {
		where, amount = words[1:], words[0]
	}
	on, ok := roulette.Parse(strings.Join(where, " "))
	if !ok {
		return feature.Mistakef("%s is not a bet. There are: a number from 0 to 36, red, black, even, odd, 1-18, 19-36, 1-12, 13-24 and 25-36.",
			feature.Quote(strings.Join(where, " ")))
	}
	w.on = on
	w.stake, err = readStake(amount)
	return err
}

func readStake(word string) (int64, error) {
	n, err := typing.Whole(word)
	if errors.Is(err, strconv.ErrRange) {
		return 0, feature.Refuse(feature.Overflow, "%s is more credits than a town can hold.", feature.Quote(word))
	} else if err != nil || n == 0 {
		return 0, feature.Mistakef("%s is not a whole number above 0.", feature.Quote(word))
	}
	return int64(n), nil
}

func isStake(word string) bool {
	_, err := readStake(word)
	return err == nil
}
