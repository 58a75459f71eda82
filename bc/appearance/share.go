package appearance

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// This file turns the items of an outfit code into changes, and back.

// Adopt is [Facts.Capture] for an item from an outfit code, which any release or mod may have
// written. It drops each detail that can't be kept, and says why in a clause that holds no private text.
func (f *Facts) Adopt(item bc.Item) (c Change, dropped []error, check Check) {
	w := f.load().see(item)
	if w.asset == nil {
		return c, nil, f.load().unlisted(item)
	}
	dropped = slices.Concat(w.mendColors(), w.mendOptions(), w.mendText())
	c, check = f.Capture(w.Item)
	if w.lock() != "" && c.Lock == nil {
		dropped = append(dropped, phrase.Errorf("its lock needs a secret, a timer or a relationship"))
	}
	return c, dropped, check
}

// mendColors gives the default colour to each part that has none that we can send.
func (w *worn) mendColors() (dropped []error) {
	colors, slots := colorsOf(w.Item), max(w.asset.ColorSlots, 1)
	colors = colors[:min(len(colors), slots)]
	for i, color := range colors {
		if _, err := cleanColors([]string{color}); err != nil {
			if colors[i] = defaultColor; color != "" {
				dropped = []error{phrase.Errorf("%.32q is no colour", color)}
			}
		}
	}
	// In the game, only a colour that is not in a list stands for every part.
	if len(colors) == 1 && gjson.ParseBytes(w.Color).IsArray() {
		colors = append(colors, slices.Repeat([]string{defaultColor}, slots-1)...)
	}
	w.Color, _ = json.Marshal(colors) // strings always marshal
	return dropped
}

// mendOptions leaves w with only options that its asset has, and that we can set.
func (w *worn) mendOptions() (dropped []error) {
	record := map[string]any{}
	for _, m := range w.asset.Variant.Keys {
		i := w.typeOf(m.Key)
		if !w.get("TypeRecord").IsObject() {
			i = w.oldIndex(m)
		}
		switch {
		case i == 0:
		case w.asset.Variant.Scripted:
			dropped = []error{phrase.Errorf("only a script of the game can set its options")}
		case i < 0 || i >= len(m.Options):
			dropped = append(dropped, phrase.Errorf("the catalog lacks its choice for the setting %s", m.label()))
		default:
			record[m.Key] = i
		}
	}
	w.Item = withProperty(w.Item, map[string]any{"TypeRecord": record})
	return dropped
}

var oldModule = regexp.MustCompile(`([A-Za-z]+)(\d+)`)

// oldIndex returns the option of m in a code from before the game had TypeRecord, or -1.
// Type was then an option's name, or each module's key and index, as in "a1b0".
func (w *worn) oldIndex(m module) int {
	name := w.get("Type").Str
	switch {
	case name == "":
		return 0
	case w.asset.Variant.Kind != "modular":
		return m.indexOf(name)
	}
	for _, found := range oldModule.FindAllStringSubmatch(name, -1) {
		if found[1] == m.Key {
			i, _ := strconv.Atoi(found[2]) // too many digits give one that is out of range
			return i
		}
	}
	return 0
}

// mendText drops each text that the game would not keep.
func (w *worn) mendText() (dropped []error) {
	for _, field := range slices.Sorted(maps.Keys(w.asset.Variant.TextMax)) {
		if _, _, err := w.asset.text(field, w.get(field).Str); err != nil {
			w.Item = withProperty(w.Item, nil, field)
			dropped = append(dropped, phrase.Errorf("its %s can't be written: %v", field, err))
		}
	}
	return dropped
}

// Share returns the item that c, an [OpAdd], puts on, for an outfit code.
// Of a lock it keeps only the type, since the rest belongs to one wearer.
func (f *Facts) Share(c Change) (bc.Item, Check) {
	c, check := f.Resolve(c)
	if !check.OK() {
		return bc.Item{}, check
	}
	lock := c.Lock
	c.Lock = nil // the one part that needs a wearer
	w, check := new(fitting).dress(f.load().see(bc.Item{Group: c.Group, Name: c.Asset}), c, time.Time{})
	if lock != nil {
		w.Item = locked(w.Item, map[string]any{"LockedBy": lock.Type})
	}
	w.Craft = craftOf(w.Item)
	return w.Item, check
}

// IsPlain reports whether a lock of l's type needs no secret, timer or relationship.
func (l Lock) IsPlain() bool {
	k, err := l.kind()
	return err == nil && k.who == anyone && k.secret == nil && k.longest == 0
}
