package bcsim

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"slices"
	"sync"

	"github.com/veratown-bot/veratown/bc/internal/assettable"
)

// An asset is what a client needs to know of one to judge a change.
type asset struct {
	body, required, cosplay, lockable, disabled bool

	only       rank
	difficulty int
	options    map[string]int // how many, for each key of a TypeRecord
	dependents [][2]string    // group and name; no name means any
}

func lookUp(item object) (asset, bool) {
	if item == nil {
		return asset{}, false
	}
	a, ok := assets()[assetKey(item)]
	return a, ok
}

type assetRow struct {
	Group, Name string
	Flags       []string
	Difficulty  int
	AlsoRemoves []struct {
		Group, Name string
		Types       json.RawMessage
	}
	Variant struct {
		Keys []struct {
			Key     string
			Options []struct{ Lockable bool }
		}
	}
}

var assets = sync.OnceValue(func() map[[2]string]asset {
	var file struct {
		Groups []struct {
			Name, Kind        string
			Required, Cosplay bool
		}
		Assets []assetRow
	}
	r, err := gzip.NewReader(bytes.NewReader(assettable.Gzip))
	if err == nil {
		err = json.NewDecoder(r).Decode(&file)
	}
	if err != nil {
		panic("bcsim: the built-in assets: " + err.Error())
	}
	groups := map[string]asset{}
	for _, g := range file.Groups {
		groups[g.Name] = asset{body: g.Kind == "body", required: g.Required, cosplay: g.Cosplay}
	}
	table := map[[2]string]asset{}
	for _, row := range file.Assets {
		table[[2]string{row.Group, row.Name}] = row.over(groups[row.Group])
	}
	return table
})

// over adds the row to what its group says.
func (row assetRow) over(a asset) asset {
	is := func(flag string) bool { return slices.Contains(row.Flags, flag) }
	a.cosplay, a.lockable, a.disabled, a.difficulty = a.cosplay || is("cosplay"), is("lockable"), is("disabled"), row.Difficulty
	if is("ownerOnly") || is("familyOnly") {
		a.only = ownerOnly
	} else if is("loverOnly") {
		a.only = loverOrOwner
	}
	for _, d := range row.AlsoRemoves {
		if d.Types == nil {
			a.dependents = append(a.dependents, [2]string{d.Group, d.Name})
		}
	}
	a.options = map[string]int{}
	for _, k := range row.Variant.Keys {
		if len(k.Options) > 0 {
			a.options[k.Key] = len(k.Options)
		}
		for _, o := range k.Options {
			a.lockable = a.lockable || o.Lockable
		}
	}
	return a
}
