package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"
)

var (
	//go:embed assets.js
	assetsScript string
	//go:embed map.js
	mapScript string
)

// browser is all that the game's scripts get of one.
const browser = `
var console = {log() {}, info() {}, debug() {}, warn() {}, error() {}, assert() {}};
var document = {addEventListener() {}};
function setTimeout() {}
function clearTimeout() {}
`

const export = `(release => {
	const unsupported = [];
	return JSON.stringify({
		schema: 1,
		map: {release, ...veratownMap(unsupported)},
		assets: {release, ...veratownAssets(unsupported)},
		unsupported,
	});
})(%q)`

var (
	// wanted picks the scripts that define assets and the map. The rest need a real browser.
	wanted = regexp.MustCompile(`^(Scripts/(BitString|Common|Pose|Asset|ExtendedItem|ModularItem|TypedItem|VibratorMode|` +
		`Property|TextItem|NoArch|PortalLink|VariableHeight)|Screens/Inventory/.*|Assets/Female3DCG/Female3DCG(Extended)?|` +
		`Screens/Online/ChatRoom/ChatRoomMapView)\.js$`)
	scriptTag   = regexp.MustCompile(`(?s)<!--.*?-->|<script\b[^>]*\bsrc=["'](?:\./)?([^"'?]+)`)
	gameVersion = regexp.MustCompile(`\bGameVersion\s*=\s*["'](R[0-9]+\w*)["']`)
)

// evaluate runs a checkout's scripts, in the order of its index.html, in an
// engine that can reach neither files nor the network.
func evaluate(ctx context.Context, checkout fs.FS) (*catalog, error) {
	if _, err := fs.Stat(checkout, "BondageClub/index.html"); err == nil { // the game's own repository
		if checkout, err = fs.Sub(checkout, "BondageClub"); err != nil {
			return nil, err
		}
	}
	index, err := fs.ReadFile(checkout, "index.html")
	if err != nil {
		return nil, fmt.Errorf("not a checkout of the game: %w", err)
	}
	game, err := fs.ReadFile(checkout, "Scripts/Game.js")
	if err != nil {
		return nil, fmt.Errorf("not a checkout of the game: %w", err)
	}
	release := gameVersion.FindSubmatch(game)
	if release == nil {
		return nil, errors.New("found no GameVersion in Scripts/Game.js")
	}

	vm := goja.New()
	vm.SetParserOptions(parser.WithDisableSourceMaps) // or a comment could make the parser read any file
	vm.SetMaxCallStackSize(2000)
	defer context.AfterFunc(ctx, func() { vm.Interrupt(context.Cause(ctx)) })()

	if _, err := vm.RunScript("browser", browser); err != nil {
		return nil, err
	}
	for _, tag := range scriptTag.FindAllSubmatch(index, -1) {
		name := string(tag[1])
		if !wanted.MatchString(name) {
			continue
		}
		source, err := fs.ReadFile(checkout, name)
		if err != nil {
			return nil, err
		}
		if _, err := vm.RunScript(name, string(source)); err != nil {
			return nil, fmt.Errorf("running %s: %w", name, err)
		}
	}
	result, err := vm.RunScript("export", assetsScript+mapScript+fmt.Sprintf(export, release[1]))
	if err != nil {
		return nil, fmt.Errorf("reading the game's tables: %w", err)
	}
	var c catalog
	if err := json.Unmarshal([]byte(result.String()), &c); err != nil {
		return nil, fmt.Errorf("reading the game's tables: %w", err)
	}
	return &c, nil
}
