// Package games holds the games that ship with Veratown.
package games

import "embed"

// FS has a folder for each, under the name that "veratown game add" takes.
//
//go:embed cards levers race
var FS embed.FS
