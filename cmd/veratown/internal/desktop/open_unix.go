//go:build unix

package desktop

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Open shows a page in the user's browser, and does not wait for it.
func Open(path string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	} else if os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no desktop")
	}
	cmd := exec.Command(opener, path)                    //nolint:noctx,gosec // the browser outlives the bot, and the path is our own
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // or Ctrl-C would close the browser too
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
