package api

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/internal/typing"
)

// maxSearch bounds the words to look for, in bytes.
const maxSearch = 200

type activity struct {
	Settled uint64 `json:"settled" help:"No row up to this position will change. Pass it as after to read what may have."`
	page[*activityRow]
}

// listActivity folds the log itself, so it reaches as far back as that does.
func (s *server) listActivity(r *request) (any, error) {
	var f rowFilter
	r.query.Set("order", "desc")
	q, err := s.query(r, "type")
	if err == nil {
		err = cmp.Or(param(r, "search", &f.search, parseSearch), param(r, "about", &f.about, among(rowKinds)), param(r, "outcome", &f.outcome, among(rowOutcomes)))
	}
	if err != nil {
		return nil, err
	}
	head, err := s.Log.Head(r.Context())
	if err == nil && q.Timed() {
		err = s.narrow(r.Context(), &q)
	}
	if err != nil {
		return nil, err
	}
	f.room, f.member, f.nameOf = q.Room, q.Member, s.Town.Name
	found, err := scan(q, firstWindow, eventReach, func(low, high uint64, yield func(uint64, *activityRow) bool) error {
		book := newRowBook(s.Catalog, low, high)
		for e, err := range s.logFor(r).Read(r.Context(), low-min(low-1, lookBack)) {
			if err != nil {
				return err
			} else if book.endsBefore(e.Position) {
				break
			}
			book.add(e)
		}
		for _, row := range book.finish(head.Position) {
			if f.keeps(row) && !yield(row.Position, row) {
				break
			}
		}
		return nil
	})
	return activity{head.Position - min(head.Position, rowReach), found}, err
}

func parseSearch(s string) (string, error) {
	if len(s) > maxSearch {
		return "", fmt.Errorf("it can have %d bytes", maxSearch)
	}
	return strings.ToLower(typing.Fold(s)), nil
}

// among returns a parser that takes one of some words.
func among(words []string) func(string) (string, error) {
	return func(s string) (string, error) {
		if word := strings.ToLower(s); slices.Contains(words, word) {
			return word, nil
		}
		return "", fmt.Errorf("%.40q is none of %s", s, strings.Join(words, ", "))
	}
}

// A rowFilter keeps the rows that pass all of its fields that are set.
type rowFilter struct {
	search, about, outcome, room string
	member                       bc.MemberNumber
	nameOf                       func(bc.MemberNumber) string
}

// keeps counts a row of no room as one of every room, and a command that moved someone as a move too.
func (f rowFilter) keeps(row *activityRow) bool {
	return (f.room == "" || row.Room == "" || row.Room == f.room) &&
		(f.member == 0 || slices.Contains(row.Members, f.member)) &&
		(f.about == "" || row.About == f.about || f.about == aboutMove && row.moves(f.member)) &&
		(f.outcome == "" || row.Outcome == f.outcome) &&
		(f.search == "" || f.finds(row))
}

var mention = regexp.MustCompile(`#\d+`)

// finds reports whether each word is in what a reader sees of the row, or names a member whom it concerns.
func (f rowFilter) finds(row *activityRow) bool {
	parts := slices.Concat([]string{"!" + row.Title, row.Who, row.Room, row.Outcome, row.Reason}, row.Results)
	for _, a := range row.Actions {
		parts = append(parts, a.Text)
	}
	for _, n := range row.Members {
		parts = append(parts, n.String())
	}
	text := strings.ToLower(mention.ReplaceAllStringFunc(strings.Join(parts, " "), func(number string) string {
		n, _ := search.ParseMember(number)
		return f.nameOf(n) + " " + number + " "
	}))
	for word := range strings.FieldsSeq(strings.ReplaceAll(f.search, `"`, " ")) {
		if word = strings.TrimRight(word, ".,:"); strings.HasPrefix(word, "#") || strings.HasPrefix(word, "@") {
			if n, err := search.ParseMember(word[1:]); err == nil {
				word = n.String() + " " // so that #1 is not #12
			}
		}
		if !strings.Contains(text, strings.TrimPrefix(word, "@")) {
			return false
		}
	}
	return true
}
