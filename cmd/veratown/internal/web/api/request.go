package api

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
)

const defaultLimit, maxLimit = 100, 1000

// A request has had the parts that many paths share read and checked.
type request struct {
	*http.Request
	query  url.Values
	room   actors.Room     // {room}
	member bc.MemberNumber // {n}
	limit  int
	// untimed is its context without the deadline of [patience].
	untimed context.Context
}

func (s *server) read(raw *http.Request, known []string) (r *request, err error) {
	r = &request{Request: raw, limit: defaultLimit}
	if r.query, err = url.ParseQuery(raw.URL.RawQuery); err != nil {
		return nil, problem.New(http.StatusBadRequest, "bad_parameter", "The query cannot be read: %v.", err)
	}
	// Neither a slip nor an unset variable may turn a filter off.
	for _, name := range slices.Sorted(maps.Keys(r.query)) {
		if !slices.Contains(known, name) {
			return nil, problem.New(http.StatusBadRequest, "bad_parameter", "There is no parameter %.40q. This takes %s.",
				name, cmp.Or(strings.Join(known, ", "), "none")).With("parameter", name)
		}
		if slices.ContainsFunc(r.query[name], func(v string) bool { return strings.Trim(v, ", ") == "" }) {
			return nil, badParameter(name, "it is empty.")
		}
	}
	if key := raw.PathValue("room"); key != "" {
		// Asking the town about any other key would start that room's features.
		i := slices.IndexFunc(s.Rooms, func(room actors.Room) bool { return strings.EqualFold(room.Key, key) })
		if i < 0 {
			return nil, notFound("The town runs no room with the key %.60q. %s/rooms lists them.", key, prefix)
		}
		r.room = s.Rooms[i]
	}
	if n := raw.PathValue("n"); n != "" {
		if r.member, err = search.ParseMember(n); err != nil {
			return nil, badParameter("n", "%v.", err)
		}
	}
	return r, param(r, "limit", &r.limit, parseLimit)
}

// param stores a parameter's parsed value, unless it was not given.
func param[T any](r *request, name string, out *T, parse func(string) (T, error)) error {
	return params(r, name, out, func([]string) (T, error) {
		if len(r.query[name]) > 1 {
			return *out, fmt.Errorf("it is given %d times", len(r.query[name]))
		}
		return parse(strings.TrimSpace(r.query.Get(name)))
	})
}

// params is like param for a list, whose values are repeated or have commas between them.
func params[T any](r *request, name string, out *T, parse func([]string) (T, error)) (err error) {
	if !r.query.Has(name) {
		return nil
	}
	values := strings.FieldsFunc(strings.Join(r.query[name], ","), func(r rune) bool { return r == ',' })
	if len(values) > defaultLimit {
		return badParameter(name, "it can have %d values.", defaultLimit)
	}
	if *out, err = parse(values); err != nil {
		return badParameter(name, "%v.", err)
	}
	return nil
}

func parseLimit(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil || n < 1 || n > maxLimit {
		return 0, fmt.Errorf("%.40q is not a number from 1 to %d", s, maxLimit)
	}
	return n, nil
}

func parsePosition(s string) (uint64, error) {
	n, err := strconv.ParseUint(s, 10, 62)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a position in the log", s)
	}
	return n, nil
}

func parseTime(s string) (time.Time, error) {
	// A query turns the plus of an offset into a space.
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.ReplaceAll(s, " ", "+")))
	if err != nil {
		return t, fmt.Errorf("%.40q is not a time such as 2026-12-25T18:30:00Z", s)
	}
	return t, nil
}

func parseLower(s string) (string, error) { return strings.ToLower(s), nil }

// A page is part of a list. Items is never nil.
type page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" help:"Present if there may be more, even after an empty page. Repeat the request with it as cursor."`
}

// pageOf returns the page that r asks for, of a list that is all at hand. The
// cursor is the last item's key, so changes to the list make it skip nothing.
func pageOf[T any](r *request, all []T, key func(T) string) page[T] {
	cursor := r.query.Get("cursor")
	all = slices.DeleteFunc(append([]T{}, all...), func(item T) bool { return cursor != "" && key(item) <= cursor })
	slices.SortFunc(all, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	if len(all) <= r.limit {
		return page[T]{Items: all}
	}
	return page[T]{all[:r.limit], key(all[r.limit-1])}
}

// memberKey sorts as the number does.
func memberKey(n bc.MemberNumber) string { return fmt.Sprintf("%016d", int64(n)) }

// list returns s, or an empty list for nil, which JSON would write as null.
func list[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}

// each converts a list. The result is never nil.
func each[In, Out any](all []In, convert func(In) Out) []Out {
	out := make([]Out, len(all))
	for i, v := range all {
		out[i] = convert(v)
	}
	return out
}
