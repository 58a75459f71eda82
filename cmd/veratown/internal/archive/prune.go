package archive

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
	"github.com/veratown-bot/veratown/internal/private"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/query/audit"
	"github.com/veratown-bot/veratown/internal/query/folds"
	"github.com/veratown-bot/veratown/internal/storage/archivefile"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

// recordTime outlasts a write to the log and the next try.
const recordTime = 20 * time.Second

// A Pruner moves a running town's oldest events to archive files. It is safe for
// concurrent use, and works beside the town's actors.
type Pruner struct {
	Log  Log
	Town *actors.Town
	// Features are the town's extra ones.
	Features []func() feature.Feature
	// Dir holds the archives that are given no path.
	Dir string

	mu sync.Mutex
	// made is the digest of the last base that this Pruner has recorded.
	made string
}

// A Cut says what to prune.
type Cut struct {
	// Before is later than every event of every commit that is pruned, but for
	// those that a wrong clock has put in the future.
	Before time.Time `json:"before"`
	// Archive is the path of the file to write, if not one in [Pruner.Dir].
	Archive string `json:"archive,omitempty"`
	// Most, if set, ends the prune with the commit that reaches so many events.
	Most uint64 `json:"-"`
	// Thrifty puts off, for up to a week, an archive whose base would outweigh its events.
	Thrifty bool `json:"-"`
}

// Pruned says what was pruned, and where it is now. It is zero if nothing was.
type Pruned struct {
	Summary
	Archive string `json:"archive,omitempty"`
}

// Prune archives and drops the commits before a time, on behalf of by. It refuses
// events that fail verification.
//
// Each stage is durable before the next begins: the archive, log.pruned, the base,
// the dropping. So a crash loses nothing, and another call finishes the work.
func (p *Pruner) Prune(ctx context.Context, by string, cut Cut) (Pruned, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old, err := Whole(ctx, p.Log)
	if err != nil {
		return Pruned{}, err
	}
	if old.head, err = lastCommitBefore(ctx, old, cut.Before, cut.Most); err != nil || old.head.Position == 0 {
		return Pruned{}, err
	}
	if old.head == old.base.Head {
		return Pruned{}, p.Log.Prune(ctx, old.base)
	}
	if cut.Thrifty && tooSmall(old, cut.Before) {
		return Pruned{}, nil
	}
	base, err := p.baseFor(ctx, old)
	if err != nil {
		return Pruned{}, fmt.Errorf("nothing was pruned: %w", err)
	}
	path, err := p.store(ctx, old, cut.Archive)
	if err != nil {
		return Pruned{}, fmt.Errorf("nothing was pruned: %w", err)
	}
	err = p.record(ctx, by, base, path)
	if err == nil {
		p.made = base.Digest()
		err = p.Log.Prune(ctx, base)
	}
	if err != nil {
		return Pruned{}, fmt.Errorf("%s is written, but pruning did not finish; it is safe to prune again: %w", path, err)
	}
	return Pruned{old.Summary(), path}, nil
}

// tooSmall reports whether s is recent, and its base would add more than about 10 bytes
// to each of its events in an archive.
func tooSmall(s Span, before time.Time) bool {
	const patience, textPerEvent = 7 * 24 * time.Hour, 50
	var size uint64
	for _, part := range s.base.Parts {
		size += uint64(len(part))
	}
	return size > textPerEvent*(s.head.Position-s.base.Head.Position) && before.Sub(s.base.Time) < patience
}

// record makes log.pruned durable. It does not wait for long for a log that is down.
func (p *Pruner) record(ctx context.Context, by string, base events.Base, path string) error {
	limited, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	err := p.Town.Record(limited, by, coreevent.LogPruned{
		Through: base.Head.Position, Hash: base.Head.Hash, Digest: base.Digest(), Archive: filepath.Base(path),
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("the log has taken nothing for %v, and the bot's output says why; if its disk is full, free a few MB", recordTime)
	}
	return err
}

// lastCommitBefore returns the head of s's base if no commit ends before t. Events
// whose time is yet to come are from a clock that was ahead. They go by the time of
// those that follow them, and so hold no pruning up.
func lastCommitBefore(ctx context.Context, s Span, t time.Time, most uint64) (events.Head, error) {
	cut, last := s.base.Head, s.base.Head // last is the last event before t
	now := time.Now()
	for e, err := range s.Read(ctx, 1) {
		if err != nil {
			return cut, err
		}
		if e.Commit == e.Position && last.Position == e.Position-1 {
			cut = last
			if most > 0 && cut.Position-s.base.Head.Position >= most {
				return cut, nil
			}
		}
		if e.Time.Before(t) {
			last = events.Head{Position: e.Position, Hash: e.Hash}
		} else if !e.Time.After(now) {
			return cut, nil
		}
	}
	if last == s.head {
		return last, nil
	}
	return cut, nil
}

func (p *Pruner) baseFor(ctx context.Context, s Span) (events.Base, error) {
	ctx, end := progress.Step(ctx, "Checking the old events")
	defer end()
	base := events.Base{Head: s.head, Parts: map[string]json.RawMessage{}}
	if err := p.vouched(ctx, s.base); err != nil {
		return base, err
	}
	catalog, err := events.NewCatalog(actors.EventTypes(p.Features...)...)
	if err != nil {
		return base, err
	}
	verifier, err := audit.NewVerifier(catalog, s.base)
	if err != nil {
		return base, err
	}
	moment, err := folds.MomentFrom(s.base)
	if err != nil {
		return base, err
	}
	for e, err := range s.Read(ctx, 1) {
		if err != nil {
			return base, err
		}
		if err := verifier.Apply(e); err != nil {
			return base, fmt.Errorf("the log fails verification: %w", err)
		}
		if err := moment.Apply(e); err != nil {
			return base, err
		}
		base.Time = e.Time
	}
	if base.Parts[audit.Part], err = verifier.State(); err != nil {
		return base, err
	}
	if base.Parts[folds.MomentPart], err = json.Marshal(moment); err != nil {
		return base, err
	}
	base.Parts[actors.BasePart], err = actors.Fold(ctx, s, p.Features...)
	return base, err
}

// vouched makes sure that the chain covers the base that a new one is built on,
// which would otherwise pass a change in it off as true.
func (p *Pruner) vouched(ctx context.Context, base events.Base) error {
	digest := base.Digest()
	if base.Head.Position == 0 || digest != "" && digest == p.made {
		return nil
	}
	for e, err := range p.Log.Read(ctx, 1) {
		if err != nil {
			return err
		}
		var pruned coreevent.LogPruned
		if e.Type == pruned.EventType() && json.Unmarshal(e.Data, &pruned) == nil && pruned.Digest == digest {
			return nil
		}
	}
	return errors.New("the log fails verification: no log.pruned event vouches for its base")
}

// store writes s to path, or to a file in p.Dir, reads it back, and returns its path. It
// replaces no file, but takes over one with the same events, as a crash may have left.
func (p *Pruner) store(ctx context.Context, s Span, path string) (string, error) {
	ctx, end := progress.Step(ctx, "Writing the archive")
	defer end()
	dir := p.Dir
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		dir, path = path, ""
	}
	named := path != ""
	if !named {
		if err := private.MkdirAll(dir); err != nil {
			return "", fmt.Errorf("create the directory for archives: %w", err)
		}
		path = filepath.Join(dir, nameFor(s.Summary()))
		removePartials(dir)
	}
	if info, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		if err != nil {
			return "", err
		}
		switch {
		case info.Mode().IsRegular() && readBack(ctx, path, s) == nil:
			return path, wholefile.Sync(path)
		case ctx.Err() != nil:
			return "", ctx.Err()
		case named:
			return "", fmt.Errorf("%s exists already; give the archive another name", path)
		}
		// A restored log is cut where it was before, so a damaged archive would be in the way for ever.
		if err := os.Rename(path, path+"."+rand.Text()[:10]+".replaced"); err != nil {
			return "", err
		}
	}
	if err := s.writeArchive(ctx, path); err != nil {
		return "", err
	}
	if err := readBack(ctx, path, s); err != nil {
		return "", errors.Join(fmt.Errorf("the new archive can't be read back: %w", err), os.Remove(path))
	}
	return path, nil
}

// removePartials deletes the half-written archives that crashes have left. A recent
// one may be the work of another town that shares the directory.
func removePartials(dir string) {
	entries, _ := os.ReadDir(dir) // the archive's own write reports a bad directory
	for _, entry := range entries {
		partial, _ := filepath.Match(".events-*.partial", entry.Name())
		if info, err := entry.Info(); partial && err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// readBack makes sure that the file at path gives exactly s, by its text and by its index if it has one.
func readBack(ctx context.Context, path string, s Span) error {
	f, err := Open(path, nil)
	if err != nil {
		return err
	}
	defer f.Close()
	base, err := f.Base(ctx)
	if err != nil {
		return err
	}
	last := base.Head
	for e, err := range f.Read(ctx, 1) {
		if err != nil {
			return err
		}
		if e.Position != last.Position+1 || e.Hash != e.Sum(last.Hash) {
			return fmt.Errorf("event %d is missing or was changed", last.Position+1)
		}
		last = events.Head{Position: e.Position, Hash: e.Hash}
	}
	if last != s.head || base.Head != s.base.Head || base.Digest() != s.base.Digest() {
		return errors.New("it holds other events")
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	footer, err := archivefile.ReadFooter(f.in, info.Size())
	switch {
	case errors.Is(err, archivefile.ErrNoIndex):
		return nil
	case err != nil:
		return err
	case footer.After != base.Head || footer.Head != last:
		return errors.New("its index names other events")
	}
	_, err = footer.Blocks(f.in)
	return err
}
