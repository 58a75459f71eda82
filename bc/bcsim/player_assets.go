package bcsim

import "strings"

// An asset is what a client needs to know of one to judge a change.
type asset struct {
	body, required, cosplay, lockable, disabled bool

	only       rank
	difficulty int
	options    map[string]int // how many, for each key of a TypeRecord
	dependents [][2]string    // group and name; no name means any
}

func lookUp(item object) (asset, bool) {
	return asset{lockable: strings.HasPrefix(item["Group"].str(), "Item")}, item != nil
}
