package person

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

const (
	// logPatience is how long a denial waits for the log before it gets a file.
	logPatience = 500 * time.Millisecond
	// denyTime bounds the wait for the actor's answer, which a disk that hangs holds up.
	denyTime = 3 * time.Second
	// fileRetry is the pause after a file could not be written or removed.
	fileRetry = 5 * time.Second

	// A denial that the log has not taken is a file named filePrefix and the member's
	// number. It is empty, so that it needs no space on a disk that is full.
	filePrefix = "outfit-deny-"
)

// A Storage says where a denial is kept.
type Storage int

// The places of a denial. Only one that is InMemory is lost when the town stops.
const (
	InMemory Storage = iota
	InFile
	InLog
)

var errNoDir = errors.New("this town keeps nothing beside its log")

// Deny forbids changes to member n's outfit before it returns, whatever the state
// of the log. Then is told where that is kept.
func (r *Registry) Deny(sh *runtime.Scope, n bc.MemberNumber, then func(Storage)) {
	r.mu.Lock()
	r.vetoed[n] = true
	r.mu.Unlock()
	sh.Send(r.ref, note{data: Denied{n}, reply: sh.Expect(denyTime, func(answer any) {
		storage, _ := answer.(Storage) // no answer promises nothing
		then(storage)
	})})
}

// readDenials returns the members whose denials an earlier run left in dir.
func readDenials(dir string) (map[bc.MemberNumber]bool, error) {
	denied := map[bc.MemberNumber]bool{}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("look for outfit denials that are not yet logged: %w", err)
	}
	for _, e := range entries {
		number, ours := strings.CutPrefix(e.Name(), filePrefix)
		if n, err := strconv.Atoi(number); ours && err == nil {
			denied[bc.MemberNumber(n)] = true
		}
	}
	return denied, nil
}

// resumeDenials takes up the denials that an earlier run or core left pending.
func (c *core) resumeDenials() {
	defer c.sh.SetCause(c.sh.Cause())
	for _, n := range slices.Sorted(maps.Keys(c.pending)) {
		c.sh.SetCause(runtime.Cause{By: events.ByMember(n)})
		c.note(note{data: Denied{n}})
	}
}

// secure answers reply once member n's denial is durable: in the log if that takes
// it in time, and else in a file, which is removed when the log has caught up.
func (c *core) secure(n bc.MemberNumber, reply runtime.Reply) {
	c.pending[n] = true
	c.unlogged[n]++
	patience := logPatience
	if c.sh.Env.LogDown.Load() {
		patience = 0
	}
	stopWaiting := c.sh.After(patience, func() {
		if err := c.updateFile(n); err != nil {
			c.sh.Env.Logger.Error("a member's outfit denial can't be stored, and is lost if the bot stops now", "member", int(n), "error", err)
			c.sh.Answer(reply, InMemory)
			return
		}
		c.sh.Answer(reply, InFile)
	})
	c.sh.AnswerDurably(c.sh.Expect(0, func(any) {
		stopWaiting()
		c.sh.Answer(reply, InLog)
		if c.unlogged[n]--; c.unlogged[n] > 0 {
			return
		}
		delete(c.unlogged, n)
		if err := c.updateFile(n); err != nil {
			c.sh.Env.Logger.Warn("the file of a denial that is now logged can't be removed; a start would repeat the denial", "error", err)
		}
	}), true)
}

// updateFile gives member n a file if the log lacks a denial of theirs, and none
// otherwise. After a failure it tries again by itself.
func (c *core) updateFile(n bc.MemberNumber) error {
	path := filepath.Join(c.dir, filePrefix+strconv.Itoa(int(n)))
	var err error
	switch unlogged := c.unlogged[n] > 0; {
	case unlogged && c.dir == "":
		return errNoDir
	case unlogged:
		err = wholefile.WriteBytes(path, nil)
	default:
		if err = c.removeFile(path); err == nil {
			delete(c.pending, n)
		}
	}
	if err != nil && !c.retry.Pending() {
		c.retry.Set(c.sh, fileRetry, func() {
			for n := range c.pending {
				_ = c.updateFile(n) // the first failure was reported
			}
		})
	}
	return err
}

func (c *core) removeFile(path string) error {
	if c.dir == "" {
		return nil
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
