package games

import "strings"

// A delta makes one JSON text out of another. It works on the text, so the order of an
// object's keys, which a script can see, stays as it was.
type delta []piece

// A piece is new Text, or else Len bytes of the old text, starting From there.
type piece struct {
	Text string `json:"t,omitempty"`
	From int    `json:"f,omitempty"`
	Len  int    `json:"n,omitempty"`
}

// pieceBytes is about what a piece takes in the log, besides its text.
const pieceBytes = 24

// diff returns the delta from old to now, or nil if they are the same. It cuts both at their
// commas, and copies each run of chunks that old has too.
func diff(old, now string) delta {
	if old == now {
		return nil
	}
	offsets, at := map[string]int{}, 0
	for chunk := range strings.SplitAfterSeq(old, ",") {
		if _, seen := offsets[chunk]; !seen {
			offsets[chunk] = at
		}
		at += len(chunk)
	}
	var d delta
	// done is how much of now the pieces cover, and next is where in old the next chunk is expected.
	done, next, cost := 0, 0, 0
	at = 0
	for chunk := range strings.SplitAfterSeq(now, ",") {
		at += len(chunk)
		if !strings.HasPrefix(old[next:], chunk) {
			found, known := offsets[chunk]
			if !known {
				next += strings.IndexByte(old[next:], ',') + 1 // most often it replaces one chunk
				continue
			}
			next = found
		}
		if text := now[done : at-len(chunk)]; text != "" {
			d, cost = append(d, piece{Text: text}), cost+len(text)
		}
		if last := len(d) - 1; last >= 0 && d[last].Text == "" && d[last].From+d[last].Len == next {
			d[last].Len += len(chunk)
		} else {
			d = append(d, piece{From: next, Len: len(chunk)})
		}
		done, next = at, next+len(chunk)
	}
	if done < len(now) {
		d, cost = append(d, piece{Text: now[done:]}), cost+len(now)-done
	}
	if cost+pieceBytes*len(d) >= len(now) {
		return delta{{Text: now}}
	}
	return d
}

func (d delta) apply(old string) string {
	var now strings.Builder
	now.Grow(d.len())
	for _, p := range d {
		now.WriteString(p.Text)
		now.WriteString(old[p.From : p.From+p.Len])
	}
	return now.String()
}

// len returns that of the text which d makes.
func (d delta) len() (n int) {
	for _, p := range d {
		n += len(p.Text) + p.Len
	}
	return n
}
