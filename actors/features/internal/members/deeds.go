package members

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

// coin is the Key of a flipped coin's firing. That of dice is their kind, such as "2D6".
const coin = "coin"

var (
	diceKind = regexp.MustCompile(`^(?i)([1-9]\d{0,2})?d([1-9]\d{0,2})$`)
	// diceResult is a total, or the dice and their total, as in "2,5 = 7".
	diceResult = regexp.MustCompile(`^([\d,]{1,400} = )?\d{1,6}$`)
)

// noticeDeed fires what a guest's message says that they have done.
func noticeDeed(ctx feature.Context, room *bc.Room, m bc.ChatRoomMessage) {
	switch {
	case m.Type == bc.Activity:
		noticeActivity(ctx, room, m)
	case m.Type != bc.Action:
	case m.Content == "ActionDice":
		if kind, result := tagged(m, "DiceType"), tagged(m, "DiceResult"); diceKind.MatchString(kind) && diceResult.MatchString(result) {
			ctx.Fire(feature.Firing{Trigger: onDice, Key: kind, Member: m.Sender, Text: result})
		}
	case m.Content == "ActionCoin":
		if side := tagged(m, "CoinResult"); side == "Heads" || side == "Tails" {
			ctx.Fire(feature.Firing{Trigger: onDice, Key: coin, Member: m.Sender, Text: side})
		}
	}
}

// noticeActivity fires for the sender, and then for the member to whom it is done.
func noticeActivity(ctx feature.Context, room *bc.Room, m bc.ChatRoomMessage) {
	name := entry(m, "ActivityName").Str
	if name == "" {
		return
	}
	ctx.Fire(feature.Firing{Trigger: onActivity, Key: name, Member: m.Sender, Text: name})
	if target := bc.MemberNumber(entry(m, "TargetCharacter").Int()); target != m.Sender && isGuest(ctx, room, target) {
		ctx.Fire(feature.Firing{Trigger: onActivity, Key: name, Member: target, Text: name})
	}
}

// entry returns the first value of a field in a message's dictionary.
func entry(m bc.ChatRoomMessage, field string) gjson.Result {
	for _, e := range m.Dictionary {
		if value := gjson.GetBytes(e, field); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// tagged returns the text that a message's dictionary has for a tag.
func tagged(m bc.ChatRoomMessage, tag string) string {
	for _, e := range m.Dictionary {
		if gjson.GetBytes(e, "Tag").Str == tag {
			return cmp.Or(gjson.GetBytes(e, "Text").Str, gjson.GetBytes(e, "TextToLookUp").Str)
		}
	}
	return ""
}

// parseActivities takes any names: the catalog has none, and mods add their own.
func parseActivities(_ feature.Definitions, words []string) (func(feature.Firing) bool, error) {
	names := strings.Split(strings.Join(words, ","), ",")
	return func(f feature.Firing) bool { return len(words) == 0 || containsFold(names, f.Key) }, nil
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// parseDice reads a kind, a total, or a kind and then a total.
func parseDice(_ feature.Definitions, words []string) (func(feature.Firing) bool, error) {
	kind, total := "", ""
	count, sides := 1, 100*100 // the most that the game rolls
	if len(words) > 0 {
		if found := diceKind.FindStringSubmatch(words[0]); found != nil {
			count, _ = strconv.Atoi(cmp.Or(found[1], "1"))
			sides, _ = strconv.Atoi(found[2])
			kind, words = strconv.Itoa(count)+"d"+found[2], words[1:]
		} else if strings.EqualFold(words[0], coin) {
			kind, words = coin, words[1:]
		}
	}
	if len(words) > 0 {
		n, err := strconv.Atoi(words[0])
		switch isSide := containsFold([]string{"heads", "tails"}, words[0]); {
		case len(words) == 1 && isSide && (kind == "" || kind == coin):
			total = words[0]
		case len(words) > 1 || err != nil || kind == coin:
			return nil, feature.Mistakef("Write that trigger like: dice, dice 2d6, dice 2d6 7, dice coin or dice coin heads.")
		case n < count || n > count*sides:
			return nil, feature.Mistakef("The total can only be from %d to %d.", count, count*sides)
		default:
			total = strconv.Itoa(n)
		}
	}
	return func(f feature.Firing) bool {
		last := f.Text[strings.LastIndexByte(f.Text, ' ')+1:]
		return (kind == "" || strings.EqualFold(kind, f.Key)) && (total == "" || strings.EqualFold(total, last))
	}, nil
}
