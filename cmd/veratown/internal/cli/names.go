package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/names"
)

// A roster reads and shows members by the names that a town last saw. The zero roster knows none.
type roster struct{ *names.Book }

// roster returns the town's. A file may be of any town, so it has no names.
func (f sourceFlags) roster(cmd *cobra.Command) roster {
	if f.file != "" {
		return roster{}
	}
	cfg, err := f.load(cmd)
	if err != nil { // opening the log reports it
		return roster{}
	}
	book, err := names.Open(cfg.Data)
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), inertText("Members are shown without their names: "+err.Error()))
	}
	return roster{book}
}

// parseMember reads a number, or a name that fits just one member.
func (r roster) parseMember(typed string) (bc.MemberNumber, error) {
	n, err := search.ParseMember(typed)
	if err == nil {
		return n, nil
	}
	name := strings.Trim(typed, ` @"“”`)
	found := r.Find(name)
	if len(found) == 0 || strings.EqualFold(name, "me") {
		return 0, fmt.Errorf("%w, nor a name that the town knows", err)
	} else if len(found) > 1 {
		return 0, fmt.Errorf("%q could be any of %s; give the number", name, r.labels(found[:min(len(found), 20)]))
	}
	return found[0], nil
}

// parseBy reads who caused something. A member may be given by name.
func (r roster) parseBy(typed string) (string, error) {
	if by, err := search.ParseBy(typed); err == nil {
		return by, nil
	}
	n, err := r.parseMember(typed)
	if err != nil {
		return "", fmt.Errorf("%w; a requester may also be token:NAME, rule:KEY, game:KEY, sealed, cli or system", err)
	}
	return events.ByMember(n), nil
}

func (r roster) labels(members []bc.MemberNumber) string {
	labels := make([]string, len(members))
	for i, n := range members {
		labels[i] = r.Label(n)
	}
	return strings.Join(labels, ", ")
}

// requester returns an event's By, or "Alice #12" if that is a member whose name is known.
func (r roster) requester(by string) string {
	if n, err := search.ParseMember(by); err == nil && r.Name(n) != "" {
		return r.Label(n)
	}
	return by
}
