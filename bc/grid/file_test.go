package grid

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/veratown-bot/veratown/bc/internal/lzstring"
)

// An exportCase is a map and what /mapcopy gives for it in BC's R131 client.
type exportCase struct {
	Name   string
	Map    json.RawMessage
	Export string
}

func exportCases(t testing.TB) []exportCase {
	t.Helper()
	data, err := os.ReadFile("testdata/exports.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []exportCase
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return cases
}

func TestExportAgreesWithTheGame(t *testing.T) {
	for _, c := range exportCases(t) {
		if got := parse(t, string(c.Map)).Export(); got != c.Export {
			t.Errorf("%s:\ngot  %s\nwant %s", c.Name, got, c.Export)
		}
	}
}

func TestReadTakesFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			s, _ = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s + "\r\n")
			return s
		}
	}
	line := regexp.MustCompile(`.{76}`)
	for name, save := range map[string]func(string) string{
		"clean":        func(s string) string { return s },
		"BOM":          func(s string) string { return "\uFEFF" + s },
		"UTF-16 LE":    utf16(unicode.LittleEndian),
		"UTF-16 BE":    utf16(unicode.BigEndian),
		"padded":       func(s string) string { return "\n\t " + s + "\u00a0\r\n\r\n" },
		"wrapped":      func(s string) string { return line.ReplaceAllString(s, "$0\r\n") },
		"quotes":       func(s string) string { return "'" + s + "'\n" },
		"curly quotes": func(s string) string { return "“" + s + "”" },
		"JSON string":  func(s string) string { b, _ := json.Marshal(s); return string(b) },
		"code fence":   func(s string) string { return "```json\n" + s + "\n```\n" },
	} {
		for _, c := range exportCases(t) {
			want := parse(t, string(c.Map)).MapData()
			for _, file := range []string{c.Export, "/mappaste " + c.Export, string(c.Map)} {
				if m, err := Read([]byte(save(file))); err != nil || !slices.Equal(m.MapData(), want) {
					t.Errorf("%s, %s, %.12s…: another map, or %v", c.Name, name, file, err)
				}
			}
		}
	}
}

func TestReadTakesExportsWithoutLighting(t *testing.T) {
	want := sketch(t, ".+.")
	old, _, _ := strings.Cut(want.Export(), "@")
	if m, err := Read([]byte(old)); err != nil || !want.SameWays(m) {
		t.Errorf("another map, or %v", err)
	}
}

func TestReadRefuses(t *testing.T) {
	export := sketch(t, ".").Export()
	for in, cause := range map[string]string{
		"\uFEFF\r\n":                       "empty",
		"{\"Type\":\"\xe9\"}":              "not UTF-8",
		"N\x004\x00":                       "not UTF-8",
		"my map!":                          "neither MapData JSON nor",
		"// mine\n{}":                      "not valid JSON",
		`{"Type":"Always","Tiles":"dd"}`:   "2 Tiles and 0 Objects",
		export[:60]:                        "cut short",
		export + "\n" + export:             `more than one "@"`,
		strings.Repeat(" ", MaxFileSize+1): "limit of 1 MiB",

		lzstring.Compress(unitsOf("hello")):              "not valid JSON",
		lzstring.Compress(make([]uint16, MaxFileSize+1)): "expands past the size limit",
	} {
		_, err := Read([]byte(in))
		wantError(t, in, err, cause)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range exportCases(f) {
		f.Add([]byte(c.Export))
		f.Add([]byte(strconv.Quote(c.Export[:len(c.Export)/2])))
		f.Add([]byte(c.Map))
	}
	f.Add([]byte("\xff\xfe{\x00"))
	f.Add([]byte(`{"Type":"Never","Tiles":"\ud800","CellData":{"0":{"Type":"Teleporter"}}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Read(data)
		if err != nil {
			return
		}
		if back, err := Read([]byte(m.Export())); err != nil || !m.Complete() || !m.SameWays(back) {
			t.Errorf("the map did not survive its export: %v", err)
		}
	})
}
