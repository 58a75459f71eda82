package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gameoffer"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
)

// An installation names a game in one of three ways, and says how the owner wants it.
type installation struct {
	Shipped   string            `json:"shipped,omitempty" help:"The key of a game that ships."`
	Zip       []byte            `json:"zip,omitempty" help:"Or a game's zip of up to 4 MiB, in base64."`
	Installed string            `json:"installed,omitempty" help:"Or the key of one of the room's, to change its inputs or its place."`
	ZipName   string            `json:"zip_name,omitempty" help:"What errors call the zip."`
	Set       map[string]string `json:"set,omitempty" help:"Values of its inputs. A new version keeps those that are not given."`
	At        *grid.Point       `json:"at,omitempty" help:"How far to shift it. A new version stays where the last was."`
	Revision  *int              `json:"revision,omitempty" help:"The revision that you saw, or 0 for none. If there is another, nothing changes."`
	DryRun    bool              `json:"dry_run,omitempty" help:"Only review it."`
}

type gameProblem struct {
	Path   string      `json:"path" help:"The field at fault: at, or such as set/prize."`
	Detail string      `json:"detail"`
	Fits   *grid.Point `json:"fits,omitempty" help:"The nearest shift at which its tiles are free."`
}

func (s *server) install(r *request) (any, error) {
	var in installation
	if _, err := r.decode(&in); err != nil {
		return nil, err
	}
	g, explain, err := s.gameOf(r, in)
	if err != nil {
		return nil, err
	}
	args := object{"game": g, "revision": in.Revision, "dry_run": in.DryRun}
	if in.Set != nil {
		args["set"] = in.Set
	}
	if in.At != nil {
		args["at"] = world.Offset(*in.At)
	}
	offer, err := call[gameoffer.Offer](s, r, actors.Request{Command: "game add", Args: args})
	if err == nil {
		return s.reviewOf(g, offer)
	}
	refusal, ok := errors.AsType[*feature.Refusal](err)
	if !ok || refusal.Reason != "bad_world" && refusal.Reason != "bad_script" {
		return nil, err
	}

	var details struct {
		Offer    gameoffer.Offer
		Problems []world.Problem
	}
	if err := json.Unmarshal(jsonOf(refusal.Details), &details); err != nil {
		return nil, err
	}
	problems := gameProblems(g, details.Problems)
	switch {
	case problems == nil:
		return nil, badGame(explain(refusal))
	case !in.DryRun:
		return nil, badField(problems[0].Path, "%s", problems[0].Detail)
	}
	review, err := s.reviewOf(g, details.Offer)
	review.Problems = problems
	return review, err
}

func badGame(err error) error {
	if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
		err = errors.New(refusal.Text)
	}
	return problem.New(http.StatusUnprocessableEntity, "bad_game", "%v", err)
}

// gameOf returns the game that in names, and a function that gives a refusal of it a file and a line.
func (s *server) gameOf(r *request, in installation) (_ world.Game, explain func(error) error, err error) {
	var read *gamefile.Game
	switch shipped, zipped, installed := in.Shipped != "", in.Zip != nil, in.Installed != ""; {
	case installed && !shipped && !zipped:
		g, err := s.installedGame(r, in.Installed)
		return g, func(err error) error { return err }, err
	case shipped && !zipped && !installed:
		if read, err = gamefile.ReadShipped(in.Shipped, s.Features...); err != nil {
			return world.Game{}, nil, notFound("No game %.60q ships. These do: %s.", in.Shipped, strings.Join(gamefile.Shipped(), ", "))
		}
	case zipped && !shipped && !installed:
		if read, err = gamefile.ReadZip(fmt.Sprintf("%.100s", cmp.Or(in.ZipName, "game.zip")), bytes.NewReader(in.Zip), s.Features...); err != nil {
			return world.Game{}, nil, badGame(err)
		}
	default:
		return world.Game{}, nil, badField("zip", "give exactly one of shipped, zip and installed.")
	}
	return read.Definition, read.Explain, nil
}

// The town's advice names the flags of "veratown game add", which a form has fields for.
var (
	setAdvice = regexp.MustCompile(` (Give it|Choose) one with --set \S+>\.`)
	atAdvice  = regexp.MustCompile(` Game \S+ would fit with --at (\S+)\.$`)
)

// gameProblems returns those that the owner can put right, with another place or other inputs.
func gameProblems(g world.Game, all []world.Problem) (problems []gameProblem) {
	for _, p := range all {
		p.Text = strings.TrimPrefix(p.Text, "game "+g.Key+": ")
		found := gameProblem{Path: strings.TrimPrefix(p.Path, "games/0/"), Detail: setAdvice.ReplaceAllString(p.Text, "")}
		var input int
		if _, err := fmt.Sscanf(found.Path, "inputs/%d", &input); err == nil && input < len(g.Inputs) && found.Detail != p.Text {
			found.Path = "set/" + g.Inputs[input].Key
		}
		var fits world.Offset
		if advice := atAdvice.FindStringSubmatch(p.Text); advice != nil && fits.UnmarshalText([]byte(advice[1])) == nil {
			found.Detail, found.Fits = strings.TrimSuffix(p.Text, advice[0]), new(grid.Point(fits))
		}
		if found.Path == "at" || strings.HasPrefix(found.Path, "set/") {
			problems = append(problems, found)
		}
	}
	return problems
}
