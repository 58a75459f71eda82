package archive

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/events"
)

const (
	// keptPages is enough for a search by time to find again the blocks of the one before.
	keptPages = 16
	// keptCopies bounds the temporary copies of archives that have no index.
	keptCopies = 8
)

// A History reads a town's archives and then its log, as one [events.Reader]. It
// reaches back as far as the archives follow on from one another, and its base is
// that of the earliest. It is safe for concurrent use, also beside a prune.
type History struct {
	log events.Reader
	dir string
	// OnDamage, if set, is told of an archive that fails to be read, which is then left
	// out until its file changes. Otherwise each read that needs that archive fails.
	OnDamage func(error)

	looking sync.Mutex // held while the directory is read
	files   map[string]*volume

	mu     sync.Mutex
	shelf  shelf     // as of the last look
	pages  []*page   // the most recently used first
	copies []*volume // those that have a temporary copy, oldest first
}

// NewHistory joins log to the archives in dir, which need not exist.
func NewHistory(log events.Reader, dir string) *History { return &History{log: log, dir: dir} }

// Close deletes h's temporary files. It leaves the log open.
func (h *History) Close() {
	h.looking.Lock()
	defer h.looking.Unlock()
	for _, v := range h.files {
		v.release()
	}
}

// Head implements [events.Reader].
func (h *History) Head(ctx context.Context) (events.Head, error) { return h.log.Head(ctx) }

// Base implements [events.Bases]. It is zero unless an archive is missing.
func (h *History) Base(ctx context.Context) (events.Base, error) { return h.BaseNear(ctx, 0) }

// BaseNear returns the latest base at or before a position, or else the earliest.
func (h *History) BaseNear(ctx context.Context, position uint64) (events.Base, error) {
	for {
		s, base, err := h.look(ctx)
		if err != nil || len(s.volumes) == 0 || position >= base.Head.Position {
			return base, err
		}
		v := s.holding(max(position, s.start.Position) + 1)
		if base, err = v.base(ctx); err == nil {
			return base, nil
		} else if err := h.failed(ctx, v, err); err != nil {
			return events.Base{}, err
		}
	}
}

// Read implements [events.Reader].
func (h *History) Read(ctx context.Context, from uint64) iter.Seq2[events.Event, error] {
	return func(yield func(events.Event, error) bool) {
		r := reading{History: h, next: max(from, 1), yield: yield}
		for !r.over {
			h.mu.Lock()
			v := h.shelf.holding(r.next)
			h.mu.Unlock()
			var err error
			if v != nil {
				err = r.fromVolume(ctx, v)
			} else {
				err = r.fromLog(ctx)
			}
			if err != nil {
				yield(events.Event{}, err)
				return
			}
		}
	}
}

// A reading is one call to Read, which goes back and forth between the archives and the log.
type reading struct {
	*History
	yield func(events.Event, error) bool
	next  uint64
	begun bool // from now on, to skip pruned events would leave a gap
	over  bool
}

func (r *reading) give(e events.Event) bool {
	r.next, r.begun, r.over = e.Position+1, true, !r.yield(e, nil)
	return !r.over
}

func (r *reading) fromVolume(ctx context.Context, v *volume) error {
	p, err := r.page(ctx, v, r.next)
	for err == nil && p.holds(r.next) && r.next <= v.head.Position {
		var e events.Event
		if e, err = p.event(r.next); err == nil && !r.give(e) {
			return nil
		}
	}
	if err == nil {
		return nil
	}
	if err := r.failed(ctx, v, err); err != nil {
		return err
	}
	_, _, err = r.look(ctx)
	return err
}

// fromLog reads to the log's end, unless it finds that the next event was pruned.
func (r *reading) fromLog(ctx context.Context) error {
	for e, err := range r.log.Read(ctx, r.next) {
		if errors.Is(err, events.ErrPruned) || err == nil && e.Position > r.next {
			switch s, base, err := r.look(ctx); {
			case err != nil || s.holding(r.next) != nil:
				return err
			case r.next > base.Head.Position: // a gap in the log itself is for an audit to find
			case r.begun:
				return fmt.Errorf("at position %d: %w", r.next, events.ErrPruned)
			default:
				r.next = s.start.Position + 1
				return nil
			}
		}
		if err != nil || !r.give(e) {
			return err
		}
	}
	r.over = true
	return nil
}

// page returns the block of v that holds a position, from memory if it can.
func (h *History) page(ctx context.Context, v *volume, position uint64) (p *page, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	h.mu.Lock()
	if i := slices.IndexFunc(h.pages, func(p *page) bool { return p.of == v && p.holds(position) }); i >= 0 {
		p = h.pages[i]
		h.pages = slices.Delete(h.pages, i, i+1)
	}
	h.mu.Unlock()
	if p == nil {
		if p, err = v.page(ctx, position); err != nil {
			return nil, err
		}
		if v.hasCopy() {
			h.noteCopy(v)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pages = slices.Insert(h.pages[:min(len(h.pages), keptPages-1)], 0, p)
	return p, nil
}

func (h *History) noteCopy(v *volume) {
	var oldest *volume
	h.mu.Lock()
	h.copies = append(slices.DeleteFunc(h.copies, func(other *volume) bool { return other == v }), v)
	if len(h.copies) > keptCopies {
		oldest, h.copies = h.copies[0], h.copies[1:]
	}
	h.mu.Unlock()
	if oldest != nil {
		oldest.release()
	}
}

// failed takes a failure to read v. It returns nil if the caller is to look again,
// which will not find the same volume.
func (h *History) failed(ctx context.Context, v *volume, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err, moved := v.damaged(cause), !v.unchanged()
	if !moved && h.OnDamage == nil {
		return err
	}
	if v.unusable.CompareAndSwap(nil, &fault{err, time.Now()}) && !moved {
		h.OnDamage(err)
	}
	return nil
}
