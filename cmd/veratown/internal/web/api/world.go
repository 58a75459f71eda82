package api

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/problem"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/worldfile"
)

const yamlType mediaType = "application/yaml"

func (s *server) getWorld(r *request) (any, error) { return s.worldFile(r, false) }

func (s *server) exportWorld(r *request) (any, error) {
	if r.readOnly() {
		return nil, problem.New(http.StatusForbidden, "read_only", "A read-only token gets the world file only with its private details sealed.")
	}
	return s.worldFile(r, true)
}

// worldFile returns the room's. With open, its private details are in the clear.
func (s *server) worldFile(r *request, open bool) (any, error) {
	var withMap bool
	if err := param(r, "map", &withMap, strconv.ParseBool); err != nil {
		return nil, err
	}
	sections, err := s.Town.Snapshot(r.room.Key).Export(open)
	if err != nil {
		return nil, feature.Refuse("wrong_key", "The world file can't be made: %v.", err)
	}
	var m *grid.Map
	if withMap {
		if m, err = s.lockedMap(r); err != nil {
			return nil, err
		}
	}
	text, err := worldfile.Format(sections, m, s.Features...)
	return download{r.room.Key + ".yaml", string(yamlType), text}, err
}

// lockedMap returns the room's map with its doors locked, as a world file has it.
func (s *server) lockedMap(r *request) (*grid.Map, error) {
	got, err := call[struct {
		Map json.RawMessage `json:"map"`
	}](s, r, actors.Request{Command: "map get"})
	if err != nil {
		return nil, err
	}
	return grid.ParseMapData(got.Map)
}

type upload struct {
	Text        string `json:"text" help:"The world file."`
	Add         bool   `json:"add,omitempty" help:"Remove nothing that the file lacks."`
	Fingerprint string `json:"fingerprint,omitempty" help:"That of its preview. Applying needs it."`
}

type fileProblem struct {
	Line int    `json:"line,omitempty"`
	Path string `json:"path,omitempty" help:"In place of the line, from the command \"world apply\"."`
	Text string `json:"text"`
}

func (s *server) previewWorld(r *request) (any, error) { return s.takeWorld(r, true) }
func (s *server) putWorld(r *request) (any, error)     { return s.takeWorld(r, false) }

// takeWorld previews or applies an upload. Its fingerprint has one half for the definitions, and one for the map.
func (s *server) takeWorld(r *request, preview bool) (any, error) {
	select {
	case s.uploading <- struct{}{}:
		defer func() { <-s.uploading }()
	case <-r.Context().Done():
		return nil, problem.New(http.StatusServiceUnavailable, "busy", "Other world files were being read for all of %s, so nothing was changed. Try again.", patience)
	}
	var body upload
	if _, err := r.decode(&body); err != nil {
		return nil, err
	}
	seen, seenMap, _ := strings.Cut(body.Fingerprint, ".")
	if !preview && strings.TrimSpace(seen) == "" {
		return nil, badField("fingerprint", "it is missing. A preview of the file gives it.")
	}
	file := worldfile.Parse(body.Text, s.Features...)
	if file.Err() != nil {
		return nil, badWorld(file)
	}
	newMap, err := s.mapChange(r, file.Map)
	if err != nil {
		return nil, err
	} else if !preview && newMap != seenMap {
		return nil, feature.Refuse(staleRevision, "The map has changed since that difference was shown, so nothing was applied.")
	}
	args := object{"world": file.Sections, "add": body.Add, "dry_run": preview}
	if !preview {
		args["fingerprint"] = seen
	}
	d, err := s.change(r, "world apply", args)
	if err != nil {
		return nil, placed(file, err)
	} else if newMap == "" {
		return d, nil
	}
	d.Changes = append(d.Changes, world.Change{Verb: "change", What: "the map"})
	if preview {
		d.Fingerprint += "." + newMap
	} else if _, err := call[any](s, r, actors.Request{Command: "map set", Args: object{"map": file.Map.MapData()}}); err != nil {
		return nil, feature.Refuse("map_not_set", "The definitions are as the file says, but not the map, so apply the file again. %v", err)
	}
	return d, nil
}

// mapChange returns a digest of the way from the room's map to m, or "" if m is nil or the same.
func (s *server) mapChange(r *request, m *grid.Map) (string, error) {
	if m == nil {
		return "", nil
	}
	now, err := s.lockedMap(r)
	if _, refused := errors.AsType[*feature.Refusal](err); err != nil && !refused { // a room may have no map
		return "", err
	} else if worldfile.SameMap(now, m) {
		return "", nil
	}
	if room := s.Town.Room(r.room.Key); room == nil || !room.IsAdmin(room.Self) {
		return "", feature.Refuse("not_admin",
			`The file has another map, and only a bot that is in the room as an admin can change that. Wait for it, or remove the file's "map" line.`)
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(now.Export()+m.Export()))), nil
}

// placed gives the problems of a refused file their lines. It returns any other error as it is.
func placed(file *worldfile.File, err error) error {
	refusal, ok := errors.AsType[*feature.Refusal](err)
	var problems []world.Problem
	if !ok || refusal.Reason != "bad_world" || json.Unmarshal(jsonOf(refusal.Details["problems"]), &problems) != nil || problems == nil {
		return err
	}
	for _, p := range problems {
		file.Problemf(p.Path, "%s", p.Text)
	}
	return badWorld(file)
}

func badWorld(file *worldfile.File) error {
	var all []fileProblem
	for line, text := range file.Problems {
		all = append(all, fileProblem{Line: line, Text: text})
	}
	return problem.New(http.StatusUnprocessableEntity, "bad_world",
		"The file has mistakes, so nothing was changed. The first is in line %d: %s", all[0].Line, all[0].Text).With("problems", all)
}
