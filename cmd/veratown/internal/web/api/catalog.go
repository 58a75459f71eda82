package api

import (
	"reflect"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/actors/feature"
)

// A commandInfo describes one command.
type commandInfo struct {
	Name        string             `json:"name"`
	Feature     string             `json:"feature"`
	Usage       string             `json:"usage"`
	Summary     string             `json:"summary"`
	Admin       bool               `json:"admin" help:"In chat it is for admins. Every token has an admin's rights."`
	Chat        bool               `json:"chat" help:"Members can type it."`
	MembersOnly bool               `json:"members_only" help:"It acts as the member who gives it, so no token can."`
	ReadOnly    bool               `json:"read_only" help:"A read-only token may give it."`
	Scriptable  bool               `json:"scriptable" help:"Rules and games may give it."`
	Secret      bool               `json:"secret" help:"Its arguments may hold a secret, so keep them in no history."`
	Arguments   *jsonschema.Schema `json:"arguments,omitempty" help:"Absent if it only takes a whole line."`
	Result      *jsonschema.Schema `json:"result,omitempty" help:"Absent if its result is only a text."`
}

func (s *server) listCommands(*request) (any, error) {
	return page[commandInfo]{Items: s.commands(func(v any) *jsonschema.Schema { return newSchemas().whole(v) })}, nil
}

// commands describes the town's commands, by name. It gets each result's schema from schemaOf.
func (s *server) commands(schemaOf func(any) *jsonschema.Schema) (all []commandInfo) {
	for _, f := range s.features {
		for _, c := range f.Commands {
			if strings.HasPrefix(f.Name, feature.Prefix) {
				all = slices.DeleteFunc(all, func(other commandInfo) bool { return displaces(c, other) })
			}
			info := commandInfo{
				Name: c.Name, Feature: f.Name, Usage: c.Usage, Summary: c.Summary, Admin: c.Admin,
				Chat: c.Traits&feature.NoChat == 0, MembersOnly: c.Traits&feature.Personal != 0,
				ReadOnly: c.Traits&(feature.ReadOnly|feature.Confidential) == feature.ReadOnly, Scriptable: c.Traits&feature.Scriptable != 0,
				Secret: c.Secret || c.Private,
			}
			if c.Result != nil {
				info.Arguments = s.argumentSchema(c.Parameters)
				if reflect.TypeOf(c.Result) != reflect.TypeFor[feature.Text]() {
					info.Result = schemaOf(c.Result)
				}
			}
			all = append(all, info)
		}
	}
	slices.SortFunc(all, func(a, b commandInfo) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// displaces reports whether c, which is not built in, takes the place of other.
func displaces(c feature.Command, other commandInfo) bool {
	return !strings.HasPrefix(other.Feature, feature.Prefix) && strings.HasPrefix(other.Name+" ", c.Name+" ")
}
