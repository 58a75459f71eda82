//go:build unix

package diskspace

import "golang.org/x/sys/unix"

// Of returns the space of the disk that holds dir.
func Of(dir string) (Space, error) {
	var fs unix.Statfs_t
	err := unix.Statfs(dir, &fs)
	block := uint64(fs.Bsize)
	return Space{Free: uint64(fs.Bavail) * block, Size: fs.Blocks * block}, err //nolint:unconvert // its type differs between systems
}
