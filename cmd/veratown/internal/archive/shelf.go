package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// A shelf is the archives that lead up to a log's base without a gap, oldest first.
type shelf struct {
	volumes []*volume
	// start is the event before the first that can be read.
	start events.Head
	// damage, if set, is why the archive that ends at start is left out.
	damage error
}

func (s shelf) holding(position uint64) *volume {
	i := sort.Search(len(s.volumes), func(i int) bool { return s.volumes[i].head.Position >= position })
	if i == len(s.volumes) || position <= s.start.Position {
		return nil
	}
	return s.volumes[i]
}

// look returns the shelf as it is now, and the log's own base. It follows the hashes
// back from that base, and so passes over spare archives and those of other towns.
func (h *History) look(ctx context.Context) (shelf, events.Base, error) {
	// An archive is written before its base is stored, so this order can't miss one.
	base, err := events.BaseOf(ctx, h.log)
	if err != nil || base.Head.Position == 0 {
		return shelf{}, base, err
	}
	h.looking.Lock()
	defer h.looking.Unlock()
	s := shelf{start: base.Head}
	endingAt, err := h.list(ctx)
	for s.start.Position > 0 {
		var best *volume
		s.damage = err
		for _, v := range endingAt[s.start.Position] {
			if v.head.Hash == "" && v.unusable.Load() == nil {
				v.findHash(ctx)
			}
			switch fault := v.unusable.Load(); {
			case v.head.Hash != "" && !v.endsWith(s.start):
			case fault != nil:
				s.damage = fault.err
			case best == nil || v.after.Position < best.after.Position:
				best = v
			}
		}
		if best == nil {
			break
		}
		s.volumes, s.start, s.damage = append(s.volumes, best), best.after, nil
	}
	if ctx.Err() != nil {
		return shelf{}, base, ctx.Err()
	}
	slices.Reverse(s.volumes)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shelf = s
	return s, base, nil
}

// list returns the directory's archives by their last positions. It opens only those that have changed.
func (h *History) list(ctx context.Context) (map[uint64][]*volume, error) {
	entries, err := os.ReadDir(h.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	files, endingAt := map[string]*volume{}, map[uint64][]*volume{}
	for _, entry := range entries {
		name := entry.Name()
		if ext := strings.ToLower(filepath.Ext(name)); ext != ".gz" && ext != ".jsonl" {
			continue
		}
		v := h.files[name]
		if v == nil || v.stale() {
			path := filepath.Join(h.dir, name)
			info, err := os.Stat(path)
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			if v = describe(ctx, path, info); ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
		files[name], endingAt[v.head.Position] = v, append(endingAt[v.head.Position], v)
	}
	for name, v := range h.files {
		if files[name] != v {
			v.release()
		}
	}
	h.files = files
	return endingAt, err
}

// A Gap is what keeps a [History] from reaching back to the first event.
type Gap struct {
	// Through is the last position that can't be read, or 0 if all can.
	Through uint64
	// Damaged is set if its archive is there, but can't be read.
	Damaged bool
	// Why names that archive.
	Why string
}

// Gap finds the latest archive that is missing. To name it, it may read many events.
func (h *History) Gap(ctx context.Context) (Gap, error) {
	s, _, err := h.look(ctx)
	if err != nil || s.start.Position == 0 {
		return Gap{}, err
	}
	if s.damage != nil {
		return Gap{s.start.Position, true, s.damage.Error()}, nil
	}
	name := "that ends there"
	for e, err := range h.Read(ctx, s.start.Position+1) {
		if err != nil {
			break // the caller's own read reports it
		}
		var pruned coreevent.LogPruned
		if e.Type == pruned.EventType() && json.Unmarshal(e.Data, &pruned) == nil && pruned.Through == s.start.Position {
			name = pruned.Archive
			break
		}
	}
	return Gap{Through: s.start.Position, Why: fmt.Sprintf("the archive %s is not in %s", name, h.dir)}, ctx.Err()
}
