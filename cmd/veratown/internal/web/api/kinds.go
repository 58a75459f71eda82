package api

import (
	"cmp"
	"encoding/json"
	"reflect"
	"sync"

	"github.com/invopop/jsonschema"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
)

type kindInfo struct {
	Section string             `json:"section" help:"Its name in paths and in the world file."`
	Kind    string             `json:"kind"`
	Noun    string             `json:"noun"`
	Title   string             `json:"title"`
	Help    string             `json:"help"`
	Feature string             `json:"feature"`
	Single  bool               `json:"single" help:"It is a setting, which has no key."`
	Limit   int                `json:"limit"`
	Schema  *jsonschema.Schema `json:"schema" help:"Of one definition, with what a form needs."`
}

// sections returns one for each of the town's kinds.
func (s *server) sections() (all []section) {
	for _, f := range s.features {
		for _, k := range f.Kinds {
			all = append(all, section{s, k, f})
		}
	}
	return all
}

func (s *server) listKinds(*request) (any, error) {
	return page[kindInfo]{Items: each(s.sections(), func(one section) kindInfo {
		k := one.kind
		info := kindInfo{
			Section: k.Section, Kind: k.Of.Kind(), Noun: one.noun(), Title: cmp.Or(k.Title, titleOf(k.Section)), Help: cmp.Or(k.About, one.owner.Summary),
			Feature: one.owner.Name, Single: k.Single, Limit: max(k.Limit, 1), Schema: s.formOf(reflect.TypeOf(k.Of), "", nil),
		}
		info.Schema.Title, info.Schema.Description = titleOf(info.Noun), info.Help
		if k.Single && info.Schema.Type == "string" {
			info.Schema.Extras = object{"x-type": "text"}
		}
		return info
	})}, nil
}

// sectionOf returns the section of the kind with that name.
func (s *server) sectionOf(kind string) string {
	for i := range s.features {
		for _, k := range s.features[i].Kinds {
			if k.Of.Kind() == kind {
				return k.Section
			}
		}
	}
	return ""
}

// A definitionID names one definition.
type definitionID struct {
	Section string `json:"section"`
	Key     string `json:"key"`
}

type defined struct {
	definitionID
	Revision   int             `json:"revision"`
	Summary    string          `json:"summary"`
	Definition json.RawMessage `json:"definition" help:"As the world file has it, but with private details sealed."`
	Uses       []definitionID  `json:"uses,omitempty"`
	Game       string          `json:"game,omitempty" help:"The game that it is a part of, and changes with."`
	Problem    string          `json:"problem,omitempty" help:"Why it can't work."`
	Tiles      []grid.Point    `json:"tiles,omitempty" help:"Where it is on the map. A patrol's are its stops, in order."`
}

type definitions struct {
	Items []defined `json:"items"`
	Off   []string  `json:"off" help:"The sections whose features are off in this room."`
}

// A survey is a room's definitions as they were last described. It is kept, since checking them all takes a while.
type survey struct {
	of    actors.Snapshot
	items func() []defined
}

// survey describes the definitions of the request's room. The list is shared, so never change it.
func (s *server) survey(r *request, now actors.Snapshot) []defined {
	if kept, ok := s.surveys.Load(r.room.Key); ok && kept.(survey).of == now {
		return kept.(survey).items()
	}
	fresh := survey{now, sync.OnceValue(func() []defined {
		return each(now.Survey(), func(one world.Standing) defined { return s.definedOf(now.Definitions(), one) })
	})}
	s.surveys.Store(r.room.Key, fresh)
	return fresh.items()
}

func (s *server) definedOf(in feature.Definitions, one world.Standing) defined {
	d := defined{
		definitionID: definitionID{s.sectionOf(one.Kind()), one.Key}, Revision: one.Revision, Summary: one.String(),
		Definition: jsonOf(one.Definition), Game: one.Whole, Tiles: world.TilesOf(in, one.Kind(), one.Key),
		Uses: each(one.Uses, func(r feature.Reference) definitionID { return definitionID{s.sectionOf(r.Kind), r.Key} }),
	}
	if one.Fault != nil {
		d.Problem = one.Fault.Error()
	}
	return d
}

func (s *server) listDefinitions(r *request) (any, error) {
	now, out, hidden := s.Town.Snapshot(r.room.Key), definitions{[]defined{}, []string{}}, map[string]bool{}
	for _, one := range s.sections() {
		hidden[one.kind.Section] = one.hiddenFrom(r)
		if !isOn(now.Definitions(), one.owner) {
			out.Off = append(out.Off, one.kind.Section)
		}
	}
	for _, d := range s.survey(r, now) {
		if !hidden[d.Section] {
			out.Items = append(out.Items, d)
		}
	}
	return out, nil
}
