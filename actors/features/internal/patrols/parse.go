package patrols

import (
	"regexp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/internal/typing"
)

var (
	// synonyms maps each word that begins an option to the option's own name.
	synonyms = map[string]string{
		"helper": "helper", "room": "room", "dwell": "dwell", "wait": "dwell", "stay": "dwell", "pace": "pace",
		"priority": "priority", "order": "order", "repeat": "repeat", "mode": "mode", "if": "if", "unless": "unless",
		"say": "say", "cooldown": "cooldown", "entry": "entry",
	}
	fillers = []string{"", "to", "then", "and", "at", "from", "via", "for", "->", "→", ">"}

	// commaSplit finds a comma or a semicolon that is not within a number or a tile.
	commaSplit = regexp.MustCompile(`(\D)[,;]|[,;](\D|$)`)
	pointList  = regexp.MustCompile(`^\d+,\d+(?:[,;]\d+,\d+)+$`)
	point      = regexp.MustCompile(`-?\d+,-?\d+`)
	phrases    = regexp.MustCompile(`^(?i)(back and forth|one way|in order|at random)\b`)
)

// A term is an option, or with no name a place or a bare word.
type term struct{ name, value string }

// terms reads text. An option's colon may be left out, a list may have commas,
// and a condition may be spread over several words, as in "if not credits >= 10".
func terms(text string) (list []term) {
	for words := splitLists(text); len(words) > 0; {
		if phrase := phrases.FindString(strings.Join(words[:min(3, len(words))], " ")); phrase != "" {
			list = append(list, term{"mode", strings.TrimPrefix(strings.ToLower(phrase), "at ")})
			words = words[len(strings.Fields(phrase)):]
			continue
		}
		word, value := typing.Option(words[0])
		t := term{synonyms[word], value}
		if t.name == "" {
			t.value = words[0]
		}
		used := max(1, world.Conditions{}.Take(words))
		if t.name != "" && t.value == "" {
			used = min(max(used, 2), len(words))
		}
		t.value, words = strings.TrimSpace(t.value+" "+strings.Join(words[1:used], " ")), words[used:]
		if t.name != "" || !slices.Contains(fillers, strings.ToLower(t.value)) {
			list = append(list, t)
		}
	}
	return list
}

// splitLists undoes what makes one word of "gate, pond" and "1,1; 5,5".
func splitLists(text string) (words []string) {
	for _, w := range typing.Split(text) {
		arg := w.Text
		if strings.Contains(arg, " ") || strings.HasPrefix(strings.ToLower(arg), "say:") {
			words = append(words, arg) // it was in quotes
			continue
		}
		for word := range strings.FieldsSeq(commaSplit.ReplaceAllString(arg, "$1 $2")) {
			if pointList.MatchString(word) {
				words = append(words, point.FindAllString(word, -1)...)
			} else {
				words = append(words, word)
			}
		}
	}
	return words
}

// findRoom returns the key of the room with that key or name, in any case.
func findRoom(ctx feature.Context, text string) (string, error) {
	var keys []string
	for _, r := range ctx.Sites() {
		if strings.EqualFold(r.Key, text) || strings.EqualFold(r.Name, text) {
			return r.Key, nil
		}
		keys = append(keys, r.Key)
	}
	return "", feature.Refuse("unknown_room", "Not found: this town has no room %s. It has: %s.", feature.Quote(text), strings.Join(keys, ", "))
}

// findHelper returns the helper with that key. If its home is another room, it returns a refusal too.
func findHelper(ctx feature.Context, key string) (feature.Helper, error) {
	for _, h := range ctx.Helpers() {
		switch {
		case !strings.EqualFold(h.Key, key):
		case h.Home != ctx.Status().Room:
			return h, feature.Refuse("not_home", "The home of %s is room %s, and only its admins set that helper's patrols, there.", h.Key, h.Home)
		default:
			return h, nil
		}
	}
	return feature.Helper{}, feature.Refuse("unknown_helper", "Not found: there is no helper %s. !helper list shows them.", feature.Quote(key))
}

// readPlace reads tiles or a location, in room unless "other/" comes first.
func readPlace(ctx feature.Context, by feature.Caller, room, text string) (w Waypoint, err error) {
	if prefix, rest, found := strings.Cut(text, "/"); found && !strings.Contains(prefix, ":") {
		if room, err = findRoom(ctx, prefix); err != nil {
			return w, err
		}
		text = rest
	}
	if room != ctx.Status().Room {
		w.Room = room
	}
	in := ctx.Definitions()
	if w.Room != "" {
		in = newSurvey(ctx, 0).Sites[w.Room].Definitions
	}
	text = strings.Trim(text, "()[]")
	if point.FindString(text) == text {
		text = "xy:" + text
	}
	kind, value := typing.Option(text)
	switch {
	case kind == "here" && w.Room != "":
		err = feature.Mistakef(`"here" is in this room, not in %s.`, w.Room)
	case kind == "here" || kind == "xy" || kind == "rect" || kind == "rows":
		w.Tile, err = feature.FindTiles(ctx, by, text)
	case kind == "name":
		var l world.Location
		l, err = world.Named(in, value)
		w.Location = l.Key
	case kind == "key" || kind == "location" || kind == "at":
		w.Location = value
	case value != "":
		err = feature.Mistakef("I did not expect %s. !help patrols lists the options.", feature.Quote(text))
	default:
		w.Location = text
		if _, unknown := feature.Get[world.Location](in, text); unknown != nil {
			if l, unnamed := world.Named(in, text); unnamed == nil {
				w.Location = l.Key
			}
		}
	}
	return w, err
}
