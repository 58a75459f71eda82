// Package dirlock lets one process at a time write a data directory.
package dirlock

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/veratown-bot/veratown/internal/private"
)

// ErrLocked means that another writer has the directory.
var ErrLocked = errors.New("in use by another Veratown")

// The holder is described beside the lock, because some systems let nobody else
// read a locked file.
const (
	lockName   = "writer.lock"
	holderName = "writer.json"
)

type holder struct {
	PID   int       `json:"pid"`
	Host  string    `json:"host"`
	Since time.Time `json:"since"`
}

// Take takes dir's writer lock without waiting, and creates dir if need be. The
// system releases the lock when the process ends, however it ends.
func Take(dir string) (*flock.Flock, error) {
	if err := private.MkdirAll(dir); err != nil {
		return nil, fmt.Errorf("create the data directory: %w", err)
	}
	l := flock.New(filepath.Join(dir, lockName), flock.SetPermissions(0o600))
	locked, err := l.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock the data directory %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("the data directory %s is %w%s; stop that one, or use another directory", dir, ErrLocked, describeHolder(dir))
	}
	// The description only improves a message, so it may fail.
	host, _ := os.Hostname()
	if text, err := json.Marshal(holder{os.Getpid(), host, time.Now().UTC()}); err == nil {
		_ = os.WriteFile(filepath.Join(dir, holderName), text, 0o600)
	}
	return l, nil
}

func describeHolder(dir string) string {
	var h holder
	text, err := os.ReadFile(filepath.Join(dir, holderName))
	if err != nil || json.Unmarshal(text, &h) != nil {
		return ""
	}
	return fmt.Sprintf(" (pid %d on host %q, since %s)", h.PID, h.Host, h.Since.Format("2006-01-02 15:04:05 MST"))
}
