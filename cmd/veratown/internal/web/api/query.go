package api

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/internal/query/audit"
)

// firstWindow is how many positions a query reads at first. Each further window
// is twice as wide, so a dense filter reads little and a sparse one reads seldom.
const firstWindow = 1000

// A query searches the positions from low to high, both included.
type query struct {
	search.Filter
	low, high  uint64
	descending bool
	limit      int
	// spans, unless nil, are the only parts that can match.
	spans []audit.Span
}

// query reads the parameters that /events and /journal share. The one named sort
// has the types or kinds.
func (s *server) query(r *request, sort string) (q query, err error) {
	ctx := r.Context()
	var after, cursor uint64
	before := uint64(math.MaxInt64)
	err = cmp.Or(
		param(r, "order", &q.descending, parseOrder),
		param(r, "after", &after, parsePosition),
		param(r, "before", &before, parsePosition),
		param(r, "cursor", &cursor, parsePosition),
		param(r, "since", &q.Since, parseTime),
		param(r, "until", &q.Until, parseTime),
		param(r, "room", &q.Room, parseLower),
		param(r, "member", &q.Member, search.ParseMember),
		param(r, "by", &q.By, search.ParseBy),
		param(r, "correlation", &q.Correlation, parseLower),
		params(r, "stream", &q.Streams, search.ParsePatterns),
		params(r, sort, &q.Types, search.ParsePatterns),
		params(r, "status", &q.Statuses, search.ParseStatuses),
	)
	if err != nil {
		return q, err
	}
	if !q.Until.IsZero() && !q.Since.Before(q.Until) {
		return q, badParameter("since", "it must be before until.")
	}
	if cursor > 0 && q.descending {
		before = min(before, cursor)
	} else {
		after = max(after, cursor)
	}
	log, err := s.extent(ctx)
	if err != nil {
		return q, err
	}
	q.low, q.high, q.limit = max(log.First, after+1), min(log.Head, max(before, 1)-1), r.limit
	return q, nil
}

func (s *server) timeline() *audit.Timeline { return &audit.Timeline{Log: s.Log, Store: s.Store} }

// narrow confines q to the parts of the log that its period and correlation allow.
func (s *server) narrow(ctx context.Context, q *query) (err error) {
	if q.spans, err = q.Spans(ctx, s.timeline()); len(q.spans) == 0 {
		q.high = 0
		return err
	}
	q.low, q.high = max(q.low, q.spans[0].First), min(q.high, q.spans[len(q.spans)-1].Last)
	return nil
}

func parseOrder(s string) (descending bool, err error) {
	if !strings.EqualFold(s, "asc") && !strings.EqualFold(s, "desc") {
		return false, errors.New("it must be asc or desc")
	}
	return strings.EqualFold(s, "desc"), nil
}

// A window yields the matches from low to high, in order, until told to stop.
type window[T any] func(low, high uint64, yield func(position uint64, item T) bool) error

// within reads only those parts of a window that are in spans, unless that is nil.
func (read window[T]) within(spans []audit.Span, low, high uint64, yield func(uint64, T) bool) error {
	if spans == nil {
		return read(low, high, yield)
	}
	more := true
	for _, s := range spans {
		if first, last := max(low, s.First), min(high, s.Last); more && first <= last {
			if err := read(first, last, func(position uint64, item T) bool { more = yield(position, item); return more }); err != nil {
				return err
			}
		}
	}
	return nil
}

// scan returns q's next page. It looks at about reach positions at most, the first
// width of them at once. Its cursor is the last position that it has dealt with.
func scan[T any](q query, width, reach uint64, read window[T]) (page[T], error) {
	type match struct {
		position uint64
		item     T
	}
	p := page[T]{Items: []T{}}
	for seen := uint64(0); q.low <= q.high; width *= 2 {
		width = min(width, q.high-q.low+1)
		low, high := q.low, q.low+width-1
		if q.descending {
			low, high = q.high-width+1, q.high
		}
		var found []match
		want := q.limit - len(p.Items)
		err := read.within(q.spans, low, high, func(position uint64, item T) bool {
			if found = append(found, match{position, item}); len(found) > want {
				found = found[1:]
			}
			return q.descending || len(found) < want
		})
		if err != nil {
			return p, err
		}
		last := high
		if q.descending {
			last = low
			slices.Reverse(found)
		}
		for _, m := range found {
			p.Items = append(p.Items, m.item)
		}
		if len(found) == want {
			last = found[want-1].position
		}
		if q.descending {
			q.high = last - 1
		} else {
			q.low = last + 1
		}
		if seen += width; q.low <= q.high && (len(found) == want || seen >= reach) {
			p.Next = strconv.FormatUint(last, 10)
			break
		}
	}
	return p, nil
}
