package terminal

import "golang.org/x/sys/windows"

// EnableEscapes makes the console obey the escape sequences for colours and the
// cursor. Windows' classic console would print them.
func EnableEscapes() (undo func()) {
	const escapes = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	undoOut, undoErr := changeMode(windows.Stdout, escapes, 0), changeMode(windows.Stderr, escapes, 0)
	return func() {
		undoErr()
		undoOut()
	}
}

// DisablePausing keeps a click in the classic console from starting a selection.
// Until that ended, the next line of the log would wait, and the bot with it.
func DisablePausing() (undo func()) {
	// With mouse input left on, Windows Terminal would send us the clicks rather than select.
	return changeMode(windows.Stdin, windows.ENABLE_EXTENDED_FLAGS, windows.ENABLE_QUICK_EDIT_MODE|windows.ENABLE_MOUSE_INPUT)
}

// changeMode does nothing if h is a file or a pipe.
func changeMode(h windows.Handle, on, off uint32) (undo func()) {
	var mode uint32
	if windows.GetConsoleMode(h, &mode) != nil || windows.SetConsoleMode(h, mode&^off|on) != nil {
		return func() {}
	}
	return func() { _ = windows.SetConsoleMode(h, mode) }
}
