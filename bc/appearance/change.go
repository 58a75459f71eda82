package appearance

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/internal/wire"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// An Op is a kind of change.
type Op string

// The kinds of change.
const (
	// OpAdd puts Asset on in place of what the group holds, with any of Colors,
	// Options, Text, Craft, Property and Lock. If it is worn already, only those change.
	OpAdd Op = "add"
	// OpRemove empties Group. If Asset is set, it leaves any other item alone.
	OpRemove Op = "remove"
	// OpRecolor gives the worn item Colors.
	OpRecolor Op = "recolor"
	// OpConfigure gives the worn item Options and Text.
	OpConfigure Op = "configure"
	// OpLock puts Lock on the worn item.
	OpLock Op = "lock"
	// OpRestore puts Item back, provided that its group is empty. See [Restore].
	OpRestore Op = "restore"
)

// A Change is what to do to one group of an outfit. Names may be in any case.
// Its JSON form can be stored, and holds no lock's secret.
type Change struct {
	Op Op `json:"op"`
	// Group may be empty if only one group has an Asset of that name.
	Group string `json:"group,omitempty"`
	Asset string `json:"asset,omitempty"`
	// Colors are "#rrggbb" or "Default": one for the whole item, or one a part.
	Colors []string `json:"colors,omitempty"`
	// Options maps a module's key or name to an option's name or index. For an
	// item with one module, "" and "type" name it too.
	Options map[string]string `json:"options,omitempty"`
	// Text maps a field such as "Text" or "Text2" to what is written on it.
	Text  map[string]string `json:"text,omitempty"`
	Craft json.RawMessage   `json:"craft,omitempty"`
	// Property holds further keys of the item's Property, such as OverridePriority,
	// but none that belongs to its options or its lock.
	Property map[string]any `json:"property,omitempty"`
	Lock     *Lock          `json:"lock,omitempty"`
	// Item is a whole item as BC sends it.
	Item json.RawMessage `json:"item,omitempty"`
	// Replace lets a restore take the place of what its group holds, and of the bot's lock on that.
	Replace bool `json:"replace,omitempty"`
}

// Restore returns the change that puts item back exactly, with its crafted
// details and the keys that we don't know, but without a lock.
func Restore(item bc.Item) Change {
	data, _ := wire.Encode(unlocked(item)) // Plan refuses an empty Item
	return Change{Op: OpRestore, Group: item.Group, Asset: item.Name, Item: data}
}

// Capture returns the change that gives someone an item like this one: its
// colours, options, text, crafted details and other properties. It keeps a lock
// only if that needs no secret, timer or relationship.
func (f *Facts) Capture(item bc.Item) (Change, Check) {
	w := f.load().see(item)
	if w.asset == nil {
		return Change{}, f.load().unlisted(item)
	}
	c := Change{Op: OpAdd, Group: item.Group, Asset: item.Name, Colors: colorsOf(item), Craft: craftOf(item), Property: w.freeProperty()}
	c.Colors = c.Colors[:min(len(c.Colors), max(w.asset.ColorSlots, 1))]
	if sameColors(c.Colors, nil, len(c.Colors)) {
		c.Colors = nil
	}
	c.Options, c.Text = map[string]string{}, map[string]string{}
	for _, m := range w.asset.Variant.Keys {
		if i := w.index(m); i != 0 || !w.asset.Variant.Scripted {
			c.Options[m.Key] = m.Options[i].Name
		}
	}
	for field := range w.asset.Variant.TextMax {
		if text := w.get(field).Str; text != "" {
			c.Text[field] = text
		}
	}
	if k, ok := lockNamed(w.lock()); ok && k.who == anyone && k.secret == nil && k.longest == 0 {
		c.Lock = &Lock{Type: k.name}
	}
	return f.Resolve(c)
}

// Resolve checks all that can be checked of c without a wearer, but for a
// lock's secret, and returns c in the game's spelling. Options and Text are
// checked only if c names its asset.
func (f *Facts) Resolve(c Change) (Change, Check) {
	t := f.load()
	if c.Op == OpRestore {
		var item bc.Item
		if err := wire.Decode(c.Item, &item); err != nil || item.Name == "" {
			return c, refuse(ReasonInvalid, "the item to put back can't be read")
		}
		if t.see(item).asset == nil {
			return c, t.unlisted(item)
		}
		c.Group, c.Asset = item.Group, item.Name
	}
	if err := c.checkShape(); err != nil {
		return c, refuse(ReasonInvalid, "%v", err)
	}
	var err error
	if c.Colors, err = cleanColors(c.Colors); err != nil {
		return c, refuse(ReasonInvalid, "%v", err)
	}
	if c.Lock != nil {
		if c.Lock, err = c.Lock.resolve(); err != nil {
			return c, refuse(ReasonInvalid, "%v", err)
		}
	}
	if c.Asset == "" {
		g, err := t.group(c.Group)
		if err != nil {
			return c, unsupported(ReasonNoAsset, "%v", err)
		}
		c.Group = g.Name
		return c, pass
	}
	a, err := t.asset(c.Group, c.Asset)
	if err != nil {
		return c, unsupported(ReasonNoAsset, "%v", err)
	}
	c.Group, c.Asset = a.Group, a.Name
	return a.fit(c)
}

func (t *tables) unlisted(item bc.Item) Check {
	return unsupported(ReasonNoAsset, "%.64q in %.64q is not in the %s catalog", item.Name, item.Group, t.Release)
}

// checkShape refuses a field that the op would ignore, and the lack of one that it needs.
func (c Change) checkShape() error {
	colors, settings, lock := len(c.Colors) > 0, len(c.Options)+len(c.Text) > 0, c.Lock != nil
	var fits bool
	var takes error
	switch c.Op {
	case OpAdd:
		fits, takes = c.Asset != "", phrase.Errorf("an item's name")
	case OpRemove, OpRestore:
		fits, takes = !colors && !settings && !lock, phrase.Errorf("no colours, options, text or lock")
	case OpRecolor:
		fits, takes = colors && !settings && !lock, phrase.Errorf("colours and nothing else")
	case OpConfigure:
		fits, takes = settings && !colors && !lock, phrase.Errorf("options or text and nothing else")
	case OpLock:
		fits, takes = lock && !colors && !settings, phrase.Errorf("a lock and nothing else")
	default:
		return noSuch(phrase.Errorf("change"), string(c.Op), []string{"add", "remove", "recolor", "configure", "lock", "restore"})
	}
	switch {
	case !fits:
		return phrase.Errorf("%s takes %s", c.Op, takes)
	case c.Group == "" && c.Asset == "":
		return phrase.Errorf("%s needs a group or an item's name", c.Op)
	case len(c.Item) > 0 && c.Op != OpRestore:
		return phrase.Errorf("only restore takes a whole item")
	case len(c.Craft) > 0 && (c.Op != OpAdd || object(c.Craft) == nil):
		return phrase.Errorf("crafted details are a JSON object, and only add takes them")
	case len(c.Property) > 0 && c.Op != OpAdd:
		return phrase.Errorf("only add takes properties")
	}
	return checkProperty(c.Property)
}

const defaultColor = "Default"

var hexColor = regexp.MustCompile(`^#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})$`)

func cleanColors(colors []string) ([]string, error) {
	colors = slices.Clone(colors)
	for i, color := range colors {
		m := hexColor.FindStringSubmatch(strings.TrimSpace(color))
		switch {
		case fold(color) == "default":
			colors[i] = defaultColor
		case m == nil:
			return nil, phrase.Errorf("%.32q is not a colour; write #rrggbb or Default", color)
		case len(m[1]) == 3:
			colors[i] = string([]byte{'#', m[1][0], m[1][0], m[1][1], m[1][1], m[1][2], m[1][2]})
		default:
			colors[i] = "#" + m[1]
		}
	}
	return colors, nil
}

// drawable is the text that a client keeps on an item.
var drawable = regexp.MustCompile(`^[\p{L}\p{N}_ ~!$#%*+]*$`)

// fit checks c against a, and spells its options and fields as a does.
func (a *asset) fit(c Change) (Change, Check) {
	if a.Unsupported != "" && c.Op != OpRemove {
		return c, unsupported(reasonScripted, "%s is not supported: %s", a.Name, a.Unsupported)
	}
	if most := max(a.ColorSlots, 1); len(c.Colors) > most {
		return c, refuse(ReasonInvalid, "%d colours are too many: %s takes %d", len(c.Colors), a.Name, most)
	}
	if len(c.Options) > 0 && a.Variant.Scripted {
		return c, unsupported(reasonScripted, "only a script of the game can set the options of %s", a.Name)
	}
	var err error
	if c.Options, err = respell(c.Options, a.option); err == nil {
		c.Text, err = respell(c.Text, a.text)
	}
	if err != nil {
		return c, refuse(ReasonInvalid, "%s: %v", a.Name, err)
	}
	return c, pass
}

// respell maps each entry through spell, into a new map that is nil if empty.
func respell(in map[string]string, spell func(k, v string) (string, string, error)) (map[string]string, error) {
	var out map[string]string
	for _, k := range slices.Sorted(maps.Keys(in)) {
		k, v, err := spell(k, in[k])
		if err != nil {
			return in, err
		}
		if _, twice := out[k]; twice {
			return in, phrase.Errorf("%s is given twice", k)
		}
		if out == nil {
			out = map[string]string{}
		}
		out[k] = v
	}
	return out, nil
}

func (a *asset) option(key, value string) (string, string, error) {
	modules := a.Variant.Keys
	if len(modules) == 0 {
		return "", "", phrase.Errorf("it has no options")
	}
	i := slices.IndexFunc(modules, func(m module) bool { return m.Key == key })
	if i < 0 {
		i = slices.IndexFunc(modules, func(m module) bool {
			return fold(m.Key) == fold(key) || len(modules) == 1 && (key == "" || fold(key) == "type")
		})
	}
	var err error
	if i < 0 {
		if i, err = pick(phrase.Errorf("setting"), key, namesOf(modules, module.label)); err != nil {
			return "", "", err
		}
	}
	m := modules[i]
	j, err := pick(phrase.Errorf("option"), value, namesOf(m.Options, func(o option) string { return o.Name }))
	if err != nil {
		n, notNumber := strconv.Atoi(strings.TrimSpace(value))
		if notNumber != nil || n < 0 || n >= len(m.Options) {
			return "", "", err
		}
		j = n
	}
	return m.Key, m.Options[j].Name, nil
}

func (m module) label() string {
	if m.Name == "" {
		return m.Key
	}
	return m.Name
}

func (m module) indexOf(name string) int {
	return slices.IndexFunc(m.Options, func(o option) bool { return o.Name == name })
}

func (a *asset) text(field, text string) (string, string, error) {
	fields := slices.Sorted(maps.Keys(a.Variant.TextMax))
	if len(fields) == 0 {
		return "", "", phrase.Errorf("the catalog lists no text for it")
	}
	if field == "" {
		field = fields[0]
	}
	i, err := pick(phrase.Errorf("text field"), field, fields)
	if err != nil {
		return "", "", err
	}
	if most := a.Variant.TextMax[fields[i]]; len(utf16.Encode([]rune(text))) > most {
		return "", "", phrase.Errorf("%s holds at most %d characters", fields[i], most)
	}
	if !drawable.MatchString(text) {
		return "", "", phrase.Errorf("the game draws only letters, digits, spaces and %s", "_~!$#%*+")
	}
	return fields[i], text, nil
}
