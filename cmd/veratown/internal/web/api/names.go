package api

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
)

type name struct {
	Member bc.MemberNumber `json:"member"`
	Name   string          `json:"name"`
}

// listNames leaves out the members whose names the town does not know.
func (s *server) listNames(r *request) (any, error) {
	var members []bc.MemberNumber
	if err := params(r, "members", &members, parseMembers); err != nil {
		return nil, err
	} else if members == nil {
		return nil, badParameter("members", "it is missing.")
	}
	all := each(members, func(n bc.MemberNumber) name { return name{n, s.Town.Name(n)} })
	return page[name]{Items: slices.DeleteFunc(all, func(n name) bool { return n.Name == "" })}, nil
}

func parseMembers(values []string) (members []bc.MemberNumber, err error) {
	members = make([]bc.MemberNumber, len(values))
	for i, value := range values {
		if members[i], err = search.ParseMember(value); err != nil {
			return nil, err
		}
	}
	return members, nil
}
