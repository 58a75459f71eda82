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

// readPatience is how long a prune waits for open reads to end. Ours last for one
// page, but another program's may last for ever.
const readPatience = 10 * time.Second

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

// catchUp tries until the main file has everything, and reports whether that came
// about within patience. SQLite could do the waiting, but appends would wait with it.
func (c *checkpointer) catchUp(ctx context.Context, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); ; {
		if whole, err := c.now(ctx); err != nil || whole || !time.Now().Before(deadline) {
			return err == nil && whole
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return false
		}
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
