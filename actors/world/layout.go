package world

import (
	"fmt"

	"github.com/veratown-bot/veratown/bc/grid"
)

// An Offset shifts tiles. It is written "x,y".
type Offset grid.Point

// MarshalText returns the text form.
func (o Offset) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%d,%d", o.X, o.Y), nil }

// UnmarshalText reads the text form.
func (o *Offset) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d,%d", &o.X, &o.Y)
	return err
}

// A Layout is a piece of map, drawn with a character for each tile. A space leaves a tile as it is.
type Layout struct {
	// Legend says what each character stands for, as "tile set" takes it: "floor:Tatami object:none".
	Legend map[string]string `json:"legend,omitempty" help:"What each character stands for, such as \"floor:Tatami\"."`
	Rows   []string          `json:"rows,omitempty" help:"The rows, from the top."`
}
