package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/storage/archivefile"
)

// nameFor returns the name of an archive that is given none. Such names sort in the order of the log.
func nameFor(s Summary) string {
	return fmt.Sprintf("events-%010d-%010d-%.8s.jsonl.gz", s.After+1, s.Head.Position, s.Head.Hash)
}

var usualName = regexp.MustCompile(`^events-\d+-(\d+)-([0-9a-f]{8})\.jsonl`)

// A volume is one file in the directory of archives. The file is open only while a
// block is read, so that Windows too lets it be moved or replaced.
type volume struct {
	path string
	info fs.FileInfo
	// after is the event before its first, and head its last. If the file has no
	// index, head's hash may be only its start, from the file's name, or empty.
	after, head events.Head
	// unusable is set if the file is left out.
	unusable atomic.Pointer[fault]

	mu     sync.Mutex
	footer archivefile.Footer // zero until a file without an index is copied
	blocks []archivefile.Block
	copied *spool
}

// A fault is why a file is left out, and since when.
type fault struct {
	err   error
	since time.Time
}

// retryPause is how long a file is left out after an error of the system, which may pass.
const retryPause = time.Minute

// stale reports whether v's file is to be described afresh.
func (v *volume) stale() bool {
	if f := v.unusable.Load(); f != nil && time.Since(f.since) > retryPause {
		if _, passing := errors.AsType[*fs.PathError](f.err); passing {
			return true
		}
	}
	return !v.unchanged()
}

// unchanged reports whether v's file is still the one that was described.
func (v *volume) unchanged() bool {
	now, err := os.Stat(v.path)
	return err == nil && now.Size() == v.info.Size() && now.ModTime().Equal(v.info.ModTime())
}

// describe finds out which events a file holds, and reads little of it.
func describe(ctx context.Context, path string, info fs.FileInfo) *volume {
	v := &volume{path: path, info: info}
	if m := usualName.FindStringSubmatch(filepath.Base(path)); m != nil {
		v.head.Position, _ = strconv.ParseUint(m[1], 10, 64) // 0 matches no archive
		v.head.Hash = m[2]
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		v.footer, err = archivefile.ReadFooter(file, info.Size())
	}
	if err == nil {
		v.after, v.head = v.footer.After, v.footer.Head
	} else if errors.Is(err, archivefile.ErrNoIndex) {
		err = errors.New("it is empty")
		if failed := scanLines(ctx, file, func(l line) bool {
			if l.Base != nil {
				v.after = l.Base.Head
			}
			v.head.Position, err = cmp.Or(v.head.Position, l.Through), nil
			return false
		}); failed != nil {
			err = failed
		}
	}
	if err == nil && v.after.Position >= v.head.Position {
		err = errors.New("it holds no events")
	}
	if err != nil {
		v.unusable.Store(&fault{v.damaged(err), time.Now()})
	}
	return v
}

func (v *volume) damaged(cause error) error {
	return fmt.Errorf("the archive %s can't be read: %w; restore it from a backup, or move it away to do without it and all before it", v.path, cause)
}

// findHash reads all of a file that has neither an index nor the usual name.
func (v *volume) findHash(ctx context.Context) {
	f, err := Open(v.path, nil)
	if err == nil {
		defer f.Close()
		var head events.Head
		if head, err = f.Head(ctx); err == nil {
			v.head.Hash = head.Hash
		}
	}
	if err != nil && ctx.Err() == nil {
		v.unusable.Store(&fault{v.damaged(err), time.Now()})
	}
}

// endsWith reports whether v's last event is that of h.
func (v *volume) endsWith(h events.Head) bool {
	return v.head.Position == h.Position && v.head.Hash != "" && strings.HasPrefix(h.Hash, v.head.Hash)
}

// base returns what stands for the events before v's.
func (v *volume) base(ctx context.Context) (events.Base, error) {
	if v.after.Position == 0 {
		return events.Base{}, nil
	}
	f, err := Open(v.path, nil)
	if err != nil {
		return events.Base{}, err
	}
	defer f.Close()
	base, err := f.Base(ctx)
	if err == nil && base.Head != v.after {
		err = errors.New("its base is not the one that its index names")
	}
	return base, err
}

// A page is the lines of one block. They are parsed only when they are read.
type page struct {
	of    *volume
	first uint64
	lines [][]byte
}

func (p *page) holds(position uint64) bool {
	return p.first <= position && position-p.first < uint64(len(p.lines))
}

func (p *page) event(position uint64) (e events.Event, err error) {
	if err := json.Unmarshal(p.lines[position-p.first], &e); err != nil {
		return e, fmt.Errorf("event %d: %w", position, err)
	}
	if e.Position != position {
		return e, fmt.Errorf("event %d is in the place of event %d", e.Position, position)
	}
	e.Time = e.Time.UTC()
	return e, nil
}

var unpackers = sync.Pool{New: func() any { return new(archivefile.Unpacker) }}

// page reads the block that holds a position.
func (v *volume) page(ctx context.Context, position uint64) (*page, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	file, err := os.Open(v.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if v.footer.Head.Position == 0 {
		if err := v.copy(ctx, file); err != nil {
			return nil, err
		}
	}
	var from io.ReaderAt = file
	if v.copied != nil {
		from = v.copied
	}
	if v.blocks == nil {
		if v.blocks, err = v.footer.Blocks(from); err != nil {
			return nil, err
		}
	}
	block := v.blocks[sort.Search(len(v.blocks), func(i int) bool { return v.blocks[i].First > position })-1]
	unpacker, _ := unpackers.Get().(*archivefile.Unpacker)
	defer unpackers.Put(unpacker)
	text, err := unpacker.Text(from, block)
	if err != nil {
		return nil, fmt.Errorf("at event %d: %w", block.First, err)
	}
	p := &page{v, block.First, bytes.Split(bytes.Clone(bytes.TrimSpace(text)), []byte("\n"))}
	if !p.holds(position) {
		return nil, fmt.Errorf("it lacks event %d", position)
	}
	return p, nil
}

// copy gives a file that has no index a temporary copy that has one.
func (v *volume) copy(ctx context.Context, file io.Reader) error {
	to := &spool{err: io.EOF}
	w, last := archivefile.NewWriter(to), v.after
	var failed error
	err := scanLines(ctx, file, func(l line) bool {
		if l.Base == nil {
			last, failed = l.head(), w.Add(l.Position, append(bytes.Clone(l.text), '\n'))
		}
		return failed == nil
	})
	if err == nil && failed == nil && !v.endsWith(last) {
		err = fmt.Errorf("it does not end with event %d of this log", v.head.Position)
	}
	if err = errors.Join(err, failed, w.Finish(v.after, last)); err == nil {
		v.footer, err = archivefile.ReadFooter(to, to.size)
	}
	if err != nil {
		to.close()
		return err
	}
	v.copied = to
	return nil
}

func (v *volume) hasCopy() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.copied != nil
}

// release deletes v's temporary copy, if it has one. A later read makes another.
func (v *volume) release() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.copied != nil {
		v.copied.close()
		v.copied, v.footer, v.blocks = nil, archivefile.Footer{}, nil
	}
}
