package patrols

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/internal/world/patrol"
	"github.com/veratown-bot/veratown/internal/world/place"
)

var (
	errNoKey = feature.Mistakef("The key is missing.")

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

// terms reads args. An option's colon may be left out, a list may have commas,
// and a condition may be spread over several words, as in "if not credits >= 10".
func terms(args []string) (list []term) {
	const relations = "<>=≤≥"
	for words := splitLists(args); len(words) > 0; {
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
		for words = words[1:]; t.name != "" && len(words) > 0; words = words[1:] {
			unfinished := t.value == ""
			if t.name == "if" || t.name == "unless" {
				unfinished = unfinished || strings.EqualFold(t.value, "not") ||
					strings.TrimRight(t.value, relations) != t.value || strings.TrimLeft(words[0], relations) != words[0]
			}
			if !unfinished {
				break
			}
			t.value = strings.TrimSpace(t.value + " " + words[0])
		}
		if t.name != "" || !slices.Contains(fillers, strings.ToLower(t.value)) {
			list = append(list, t)
		}
	}
	return list
}

// splitLists undoes what makes one word of "gate, pond" and "1,1; 5,5".
func splitLists(args []string) (words []string) {
	for _, arg := range args {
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

// A draft reads one command's terms into a patrol.
type draft struct {
	*patrols
	ctx  feature.Context
	call feature.Call
	def  patrol.Patrol
	// listed holds the waypoints that the command gives, and room is that of the next.
	listed []patrol.Waypoint
	room   string
}

func (p *patrols) draft(ctx feature.Context, call feature.Call, def patrol.Patrol, args []string) (*draft, error) {
	def.Paces = maps.Clone(def.Paces)
	d := &draft{patrols: p, ctx: ctx, call: call, def: def}
	for _, t := range terms(args) {
		if t.name != "" && t.value == "" {
			return nil, feature.Mistakef("Something must follow %s:", t.name)
		} else if err := d.take(t); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (d *draft) take(t term) (err error) {
	value := []byte(t.value)
	switch t.name {
	case "":
		if d.def.Helper == "" && d.listed == nil && d.Directory.Helper(t.value) != nil {
			return d.take(term{"helper", t.value})
		} else if d.take(term{"mode", t.value}) != nil {
			var w patrol.Waypoint
			w, err = d.place(d.ctx, d.call, d.room, t.value)
			d.listed = append(d.listed, w)
		}
	case "helper":
		var w *walker
		if w, err = d.walker(t.value); err == nil {
			d.def.Helper = w.account.Key
		}
	case "room":
		d.room, err = d.roomKey(t.value)
	case "mode":
		if d.def.Order.UnmarshalText(value) != nil {
			err = d.def.Repeat.UnmarshalText(value)
		}
	case "order":
		err = d.def.Order.UnmarshalText(value)
	case "repeat":
		err = d.def.Repeat.UnmarshalText(value)
	case "priority":
		if d.def.Priority, err = strconv.Atoi(t.value); err != nil {
			err = feature.Mistakef("A priority is a whole number from 0 to %d.", patrol.MaxPriority)
		}
	case "pace":
		err = d.setPace(t.value)
	case "dwell":
		dwell := new(patrol.Span)
		if err = dwell.UnmarshalText(value); d.listed == nil {
			d.def.Dwell = dwell
		} else {
			d.listed[len(d.listed)-1].Dwell = dwell
		}
	case "if", "unless":
		if d.listed == nil {
			return feature.Mistakef("Put %s: after the waypoint that it is for.", t.name)
		}
		var c patrol.Condition
		if c, err = patrol.ParseCondition(t.value); err == nil && t.name == "unless" {
			c = c.Negated()
		}
		last := &d.listed[len(d.listed)-1]
		last.If = append(last.If, c)
	default:
		err = feature.Mistakef("I did not expect %s: here.", t.name)
	}
	return err
}

// setPace reads "1s", or "garden=2s" for one room.
func (d *draft) setPace(text string) error {
	var pace patrol.Span
	cut := strings.LastIndexAny(text, "=:/")
	if err := pace.UnmarshalText([]byte(text[cut+1:])); err != nil {
		return err
	} else if err := patrol.CheckPace(pace); err != nil || cut < 0 {
		d.def.Pace = pace
		return err
	}
	room, err := d.roomKey(text[:cut])
	if d.def.Paces == nil {
		d.def.Paces = map[string]patrol.Span{}
	}
	d.def.Paces[room] = pace
	return err
}

// roomKey finds one of the town's rooms by its key or its name, in any case.
func (p *patrols) roomKey(text string) (string, error) {
	var keys []string
	for _, r := range p.Directory.Rooms() {
		if strings.EqualFold(r.Key, text) || strings.EqualFold(r.Name, text) {
			return r.Key, nil
		}
		keys = append(keys, r.Key)
	}
	return "", feature.Refuse("unknown_room", "Not found: this town has no room %s. It has: %s.", typing.Quote(text), strings.Join(keys, ", "))
}

// walker finds a helper whose home this room is.
func (p *patrols) walker(key string) (*walker, error) {
	for _, w := range p.walkers {
		if strings.EqualFold(w.account.Key, key) {
			return w, nil
		}
	}
	if a := p.Directory.Helper(key); a != nil {
		return nil, feature.Refuse("not_home", "The home of %s is room %s, and only its admins set that helper's patrols, there.", a.Key, a.Home)
	}
	return nil, feature.Refuse("unknown_helper", "Not found: there is no helper %s. !helper list shows them.", typing.Quote(key))
}

// place reads tiles or a location, in room unless "other/" comes first.
func (p *patrols) place(ctx feature.Context, call feature.Call, room, text string) (w patrol.Waypoint, err error) {
	if prefix, rest, found := strings.Cut(text, "/"); found && !strings.Contains(prefix, ":") {
		if room, err = p.roomKey(prefix); err != nil {
			return w, err
		}
		text = rest
	}
	if room != p.Key {
		w.Room = room
	}
	var places place.Book
	if site := p.allSites()[p.absolute(w).Room]; site != nil {
		places = site.Places
	}
	if text = strings.Trim(text, "()[]"); point.FindString(text) == text {
		text = "xy:" + text
	}
	kind, value := typing.Option(text)
	switch {
	case kind == "here" && w.Room != "":
		err = feature.Mistakef(`"here" is in this room, not in %s.`, w.Room)
	case kind == "here" || kind == "xy" || kind == "rect" || kind == "rows":
		w.Tile, err = place.Tiles(text, ctx.Room(), call.From)
	case kind == "name":
		var l place.Location
		l, err = places.ByName(value)
		w.Location = l.Key
	case kind == "key" || kind == "location" || kind == "at":
		w.Location = value
	case value != "":
		err = feature.Mistakef("I did not expect %s. !help patrols lists the options.", typing.Quote(text))
	default:
		w.Location = text
		if _, unknown := places.ByKey(text); unknown != nil {
			if l, unnamed := places.ByName(text); unnamed == nil {
				w.Location = l.Key
			}
		}
	}
	return w, err
}
