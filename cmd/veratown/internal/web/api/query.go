package api

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/audit"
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

	start := q.Since
	if _, dated := events.IDTime(q.Correlation); dated && q.Earliest().After(start) {
		start = q.Earliest()
	}
	if !start.IsZero() {
		first, err := audit.Seek(ctx, s.Log, start)
		if err != nil {
			return q, err
		}
		q.low = max(q.low, first)
	}
	if !q.Until.IsZero() {
		next, err := audit.Seek(ctx, s.Log, q.Until)
		if err != nil {
			return q, err
		}
		q.high = min(q.high, next-1)
	}
	return q, nil
}

func parseOrder(s string) (descending bool, err error) {
	if !strings.EqualFold(s, "asc") && !strings.EqualFold(s, "desc") {
		return false, errors.New("it must be asc or desc")
	}
	return strings.EqualFold(s, "desc"), nil
}

// A window yields the matches from low to high, in order, until told to stop.
type window[T any] func(low, high uint64, yield func(position uint64, item T) bool) error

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
		err := read(low, high, func(position uint64, item T) bool {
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
