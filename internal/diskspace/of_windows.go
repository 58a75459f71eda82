package diskspace

import "golang.org/x/sys/windows"

// Of returns the space of the disk that holds dir.
func Of(dir string) (s Space, err error) {
	path, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(path, &s.Free, &s.Size, nil)
	}
	return s, err
}
