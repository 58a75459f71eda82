// Package assettable holds the built-in asset facts, which the bot and the
// simulator each read with code of their own.
package assettable

import _ "embed" // for the table

// Gzip is the table, as gzipped JSON. It must not be changed.
//
//go:embed facts.json.gz
var Gzip []byte
