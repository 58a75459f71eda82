package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/bc/grid"
)

const (
	catalogSchema  = 1
	maxCatalogSize = 16 << 20
)

// A Catalog holds the facts in a file that veratown-catalog wrote. A nil field
// stands for the built-in table.
type Catalog struct {
	Map    *grid.Facts
	Assets *appearance.Facts
	// SkippedMap is the release of the file's map facts if they gave way to the
	// built-in ones, which only a later release replaces.
	SkippedMap string
}

func (d *draft) parseCatalog(s string) (Catalog, error) {
	path, err := d.parsePath(s)
	if err != nil || d.storageOnly {
		return Catalog{}, err
	}
	c, err := readCatalog(path)
	if err != nil {
		return Catalog{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func readCatalog(path string) (Catalog, error) {
	text, err := ReadText(path, maxCatalogSize)
	if err != nil {
		return Catalog{}, err
	}
	var file struct {
		Schema int             `json:"schema"`
		Map    json.RawMessage `json:"map"`
		Assets json.RawMessage `json:"assets"`
	}
	switch err := json.Unmarshal([]byte(text), &file); {
	case err != nil:
		return Catalog{}, fmt.Errorf("not a file that veratown-catalog wrote: %w", err)
	case file.Schema > catalogSchema:
		return Catalog{}, fmt.Errorf("schema %d is newer than this veratown reads; use the veratown-catalog of its version", file.Schema)
	case file.Schema != catalogSchema || file.Map == nil || file.Assets == nil:
		return Catalog{}, errors.New(`not a file that veratown-catalog wrote: "schema", "map" and "assets" are all required`)
	}
	var c Catalog
	if c.Map, err = grid.ParseFacts(file.Map); err != nil {
		return Catalog{}, err
	}
	if c.Assets, err = appearance.ParseFacts(file.Assets); err != nil {
		return Catalog{}, err
	}
	release := releaseNumber(c.Map.Release())
	if release == 0 {
		return Catalog{}, fmt.Errorf("map facts: want a release such as R134, not %.32q", c.Map.Release())
	}
	if release <= releaseNumber(grid.Builtin().Release()) {
		c.Map, c.SkippedMap = nil, c.Map.Release()
	}
	return c, nil
}

// releaseNumber returns 134 for "R134" and "R134Beta1", and 0 for what is no release.
func releaseNumber(release string) (n int) {
	_, _ = fmt.Sscanf(strings.TrimSpace(release), "R%d", &n)
	return max(n, 0)
}
