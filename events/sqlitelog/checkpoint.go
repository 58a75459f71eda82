package sqlitelog

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// checkpointAfter is how long a commit may be in the write-ahead file alone. By
// itself SQLite waits until that file has 4 MB, which can take a quiet room days.
const checkpointAfter = 2 * time.Second

// A checkpointer keeps events.db close behind its write-ahead file, for whoever
// copies only the one.
type checkpointer struct {
	db *sql.DB

	mu      sync.Mutex
	timer   *time.Timer // nil unless a checkpoint is due
	stopped bool
}

// soon sees to it that a checkpoint begins within checkpointAfter.
func (c *checkpointer) soon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil && !c.stopped {
		c.timer = time.AfterFunc(checkpointAfter, c.run)
	}
}

func (c *checkpointer) run() {
	c.mu.Lock()
	c.timer = nil
	c.mu.Unlock()
	// An open read or a full disk holds a checkpoint up, and loses nothing.
	if whole, err := c.now(context.Background()); err != nil || !whole {
		c.soon()
	}
}

// now moves what it can into the main file, and reports whether that was all.
func (c *checkpointer) now(ctx context.Context) (whole bool, err error) {
	var busy, written, moved int
	err = c.db.QueryRowContext(context.WithoutCancel(ctx), `PRAGMA wal_checkpoint(PASSIVE)`).Scan(&busy, &written, &moved)
	return busy == 0 && moved == written, err
}

func (c *checkpointer) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	if c.timer != nil {
		c.timer.Stop()
	}
}
