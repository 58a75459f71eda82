//go:build unix

package terminal

// EnableEscapes has nothing to do, as every Unix terminal obeys escape sequences.
func EnableEscapes() (undo func()) { return func() {} }

// DisablePausing has nothing to do, as a click pauses no Unix terminal.
func DisablePausing() (undo func()) { return func() {} }
