package rules

import (
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/world/condition"
	"github.com/veratown-bot/veratown/internal/world/rule"
)

var errNoKey = feature.Mistakef("The key is missing.")

// synonyms maps other words that people reach for to the options' own.
var synonyms = map[string]string{"location": "at", "in": "at", "say": "whisper", "give": "grant"}

// parse reads the arguments of "rule add". The location defaults to the rule's key.
func parse(call feature.Call) (rule.Rule, error) {
	if len(call.Args) == 0 || strings.Contains(call.Args[0], ":") {
		return rule.Rule{}, errNoKey
	}
	def := rule.Rule{Key: call.Args[0], Location: call.Args[0]}
	var given []string
	for args := call.Args[1:]; len(args) > 0; {
		var arg string
		arg, args = nextOption(args)
		name, value := typing.Option(arg)
		if own, ok := synonyms[name]; ok {
			name = own
		}
		if name == "if" || name == "unless" {
			c, err := condition.Option(arg)
			if err != nil {
				return def, err
			}
			def.If = append(def.If, c)
			continue
		}
		// Outside quotes, the spaces beside a comma or a colon have been dropped.
		if value == "" || slices.Contains(given, name) || name == "whisper" && !strings.Contains(call.Text, value) {
			return def, unexpected(arg)
		}
		given = append(given, name)
		if err := set(&def, name, value); err != nil {
			return def, err
		}
	}
	return def, nil
}

// nextOption takes one option off args. A condition may be spread over several
// words, as in "if not credits >= 10".
func nextOption(args []string) (option string, rest []string) {
	name, value := typing.Option(args[0])
	if name != "if" && name != "unless" {
		return args[0], args[1:]
	}
	const relations = "<>=≤≥"
	for rest = args[1:]; len(rest) > 0; rest = rest[1:] {
		unfinished := value == "" || strings.EqualFold(value, "not") || strings.TrimRight(value, relations) != value
		if !unfinished && strings.TrimLeft(rest[0], relations) == rest[0] {
			break
		}
		value = strings.TrimSpace(value + " " + rest[0])
	}
	return name + ":" + value, rest
}

func set(def *rule.Rule, name, value string) error {
	switch name {
	case "at":
		def.Location = value
	case "whisper":
		def.Whisper = typing.Plain(value)
	case "itemset":
		def.ItemSet = value
	case "grant":
		return mapKeys(&def.Grant, value)
	case "take":
		return mapKeys(&def.Take, value)
	case "cooldown":
		return def.Cooldown.UnmarshalText([]byte(value))
	default:
		return unexpected(name + ":" + value)
	}
	return nil
}

func mapKeys(keys *grid.Keys, text string) error {
	if keys.UnmarshalText([]byte(text)) != nil {
		return feature.Mistakef("%s is no map key. There are bronze, silver and gold.", typing.Quote(text))
	}
	return nil
}

func unexpected(arg string) error {
	return feature.Mistakef("I did not expect %s. Give each option once, as name:value, and put a whisper in quotes.", typing.Quote(arg))
}
