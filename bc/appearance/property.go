package appearance

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

const priorityKey = "OverridePriority"

// reservedKeys are the keys of Property that a [Change] can't set directly. They
// follow from its options or its lock, or belong to one wearer.
var reservedKeys = slices.Concat(lockFields, []string{
	"TypeRecord", "Difficulty", "Expression", "PortalLinkCode",
	"Type", "Hide", "HideItem", "HideItemExclude", "UnHide", "AllowActivity", "AllowActivityOn",
	effects.key, blocks.key, exposes.key, attrs.key, setPose.key, allowPose.key, needs.key,
})

// freeProperty returns the keys of w's Property that no other field of a [Change] stands for.
func (w worn) freeProperty() map[string]any {
	var free map[string]any
	_ = json.Unmarshal(w.Property, &free) // what isn't an object has no keys
	maps.DeleteFunc(free, func(key string, _ any) bool {
		_, isText := w.asset.Variant.TextMax[key]
		return isText || slices.Contains(reservedKeys, key)
	})
	return free
}

func checkProperty(property map[string]any) error {
	for _, key := range reservedKeys {
		if _, ok := property[key]; ok {
			return phrase.Errorf("the property %s can't be set directly", key)
		}
	}
	if _, err := json.Marshal(property); err != nil {
		return phrase.Errorf("a property must be a JSON value")
	}
	return nil
}

// agrees reports whether w and other have the same value, or none, for a key of Property.
func (w worn) agrees(other worn, key string) bool {
	return reflect.DeepEqual(w.get(key).Value(), other.get(key).Value())
}

// craftOf returns an item's crafted details, without the secrets of the lock that
// they may name.
func craftOf(item bc.Item) json.RawMessage {
	craft := object(item.Craft)
	if craft == nil {
		return nil
	}
	if preset := object(craft["ItemProperty"]); preset != nil {
		maps.DeleteFunc(preset, func(key string, _ json.RawMessage) bool { return slices.Contains(lockFields, key) })
		craft["ItemProperty"], _ = json.Marshal(preset) // its values are valid JSON
	}
	data, _ := json.Marshal(craft) // likewise
	return data
}
