// Package world holds the kinds of definition that several features use, the
// conditions that they may ask about a member, and the form of a world file.
package world

import (
	"encoding/json"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A File is a room's definitions, as JSON by section. A section that it lacks says
// nothing, and an empty one says that there are none.
type File map[string]json.RawMessage

// A Diff is the way from a room's definitions to a [File]. If it has problems, it has no changes.
type Diff struct {
	Changes  []Change  `json:"changes,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
}

// A Change is what happens to one definition.
type Change struct {
	// Verb is "add", "change" or "remove", and What is such as "door vault".
	Verb    string   `json:"verb"`
	What    string   `json:"what"`
	Details []string `json:"details,omitempty"`
}

// A Problem is a reason against a [File].
type Problem struct {
	// Path is where it is, such as "doors/2" or "doors", or "" if in no one place.
	Path string `json:"path"`
	Text string `json:"text"`
}

// A Standing is a stored definition, and how it fits into its room.
type Standing struct {
	feature.Definition
	Key      string
	Revision int
	// Uses are the others that it names, also in its steps.
	Uses []feature.Reference
	// Whole is the key of the game that it is a part of, or "".
	Whole string
	// Fault says why it can't work, or is nil. One that is disabled has none.
	Fault error
}
