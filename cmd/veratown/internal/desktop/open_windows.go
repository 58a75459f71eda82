package desktop

import "golang.org/x/sys/windows"

// Open shows a page in the user's browser, and does not wait for it.
func Open(path string) error {
	file, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	return windows.ShellExecute(0, nil, file, nil, nil, windows.SW_SHOWNORMAL)
}
