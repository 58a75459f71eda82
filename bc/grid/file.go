package grid

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/veratown-bot/veratown/bc/internal/lzstring"
)

// MaxFileSize is the most that [Read] takes, in bytes, and the most that an
// export may expand to, in characters. BC cannot carry a map of a fifth of it.
const MaxFileSize = 1 << 20

// noEffects is what BC exports as the lighting of a map that has none.
const noEffects = "EAApAIABfwb/e/9//284fg=="

// Read parses a map file: the export string from BC's /mapcopy, or MapData as
// JSON. The file may be UTF-8 or, with a byte order mark, UTF-16; it may be
// wrapped over lines, and be in quotes.
//
// Unlike [ParseMapData], Read insists on exactly one tile and one object for
// each point, because a file with any other number has been damaged.
func Read(data []byte) (*Map, error) {
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("the map file is over the limit of %d MiB", MaxFileSize>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || strings.ContainsRune(string(data), 0) {
		return nil, errors.New("the map file is not UTF-8 text: save it as UTF-8")
	}

	var m *Map
	switch text := unwrap(string(data)); {
	case text == "":
		return nil, errors.New("the map file is empty")
	case strings.ContainsAny(text, "{["): // an export has neither
		m, err = ParseMapData(json.RawMessage(text))
	default:
		m, err = parseExport(text)
	}
	if err != nil {
		return nil, err
	}
	if len(m.tiles) != area || len(m.objects) != area {
		return nil, fmt.Errorf("the map has %d Tiles and %d Objects, but needs %d of each: copy it again with /mapcopy",
			len(m.tiles), len(m.objects), area)
	}
	return m, nil
}

// unwrap undoes what mail, chat and consoles do to a long line. Neither form of
// a map gives a line break any meaning, not even inside a JSON string.
func unwrap(text string) string {
	text = strings.TrimSpace(strings.NewReplacer("\r", "", "\n", "").Replace(text))
	if inner := stringValue(json.RawMessage(text)); inner != "" {
		text = inner
	}
	return strings.TrimSpace(strings.Trim(strings.TrimPrefix(text, "```json"), "\"'`“”‘’"))
}

func parseExport(text string) (*Map, error) {
	const hint = "the map file is neither MapData JSON nor a whole export from /mapcopy"
	text = strings.Join(strings.Fields(strings.TrimPrefix(text, "/mappaste ")), "")
	compressed, effects, _ := strings.Cut(text, "@")
	if strings.Contains(effects, "@") {
		return nil, errors.New(hint + `: it has more than one "@"`)
	}
	units, err := lzstring.Decompress(compressed, MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hint, err)
	}
	m, err := ParseMapData(jsonText(units))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", hint, err)
	}
	if effects != "" && effects != noEffects {
		m.rest["Effects"] = appendString(nil, unitsOf(effects))
	}
	return m, nil
}

// Export returns m as BC's /mapcopy would, for /mappaste or [Read].
// A nil m gives "".
func (m *Map) Export() string {
	if m == nil {
		return ""
	}
	effects := stringValue(m.rest["Effects"])
	if effects == "" {
		effects = noEffects
	}
	unlit := *m
	unlit.rest = maps.Clone(m.rest)
	delete(unlit.rest, "Effects")
	return lzstring.Compress(unitsOf(string(unlit.MapData()))) + "@" + effects
}
