package peer

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// samples returns the documents in testdata, by collection.
func samples() map[string][]bson.D {
	all := map[string][]bson.D{}
	for _, file := range must(filepath.Glob("testdata/*.json")) {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		for line := range strings.Lines(string(must(os.ReadFile(file)))) {
			var d bson.D
			must(0, bson.UnmarshalExtJSON([]byte(line), false, &d))
			all[name] = append(all[name], d)
		}
	}
	return all
}

func readText(t *testing.T, text string) (*Town, error) {
	path := filepath.Join(t.TempDir(), "export.json")
	must(0, os.WriteFile(path, []byte(text), 0o600))
	return ReadFiles(path)
}

func TestReadFiles(t *testing.T) {
	town := must(ReadFiles("testdata"))
	got := fmt.Sprint(town.Locations, town.Doors, len(town.Chips), town.Chips[1002], town.Chips[1003], town.Map != nil, town.Skipped, town.Notes)
	for _, want := range []string{
		`[bath "Bäder" at xy:12,13, disabled park "Park" at rect:20,20,22,23 yard "Yard" at rect:1,1,5,4]`,
		"{cellar 3,30 2,30 metaldown steeldooropen 10s  xy:4,30 false [] map[guest:lowsecret]}",
		"{vault 8,10 7,9 MetalDown SteelDoorOpen 8s rect:8,11,9,12  false", "2 35 1200 true",
		"door broken: doorY is missing (testdata/veratownLocations.json:3)", "location far: x,y is 77,1, which is off the map",
		"member 1005: a balance can't be -4", "member 1006: credits is not a whole number", "collection purchases",
		"door cellar was stored in lower case", `type "shower"`,
	} {
		if !strings.Contains(got, filepath.FromSlash(want)) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestEveryFormOfAnExport(t *testing.T) {
	want := must(ReadFiles("testdata")).Data
	for _, canonical := range []bool{false, true} {
		var docs []string
		for _, list := range samples() {
			for _, d := range list {
				docs = append(docs, string(must(bson.MarshalExtJSONIndent(d, canonical, false, "", "\t"))))
			}
		}
		for name, text := range map[string]string{
			"pretty": strings.Join(docs, "\n"), "array": "\ufeff[" + strings.Join(docs, ",\r\n") + "]\r\n", "twice": strings.Join(append(docs, docs...), ""),
		} {
			if got := must(readText(t, text)).Data; !reflect.DeepEqual(got, want) {
				t.Errorf("%s, canonical %t: %v", name, canonical, got)
			}
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	const ann = `{"memberNumber":1002,"credits":35}`
	for text, want := range map[string]string{
		ann + "\n" + `{"key":"v","data":{"code":"secret`: "export.json:2: what starts here",
		"[" + ann + ",\n" + ann:                          "export.json:2: what starts here",
		"[" + ann + "]\n" + ann:                          "export.json:2: what starts here",
		"":                                               "it is empty",
		"\x10\x00\x00":                                   "mongodump",
		`{"user":"bot","password":"secret"}`:             "found no location",
		ann + `{"memberNumber":1002,"credits":36}`:       "two documents disagree",
		`{"memberNumber":1002,"credits":35,"credits":36}`: "twice",
		`{"memberNumber":1002,"credits":null}`:            "member 1002: credits is null",
	} {
		town, err := readText(t, text)
		got := fmt.Sprint(err)
		if err == nil && len(town.Chips) == 0 {
			got = fmt.Sprint(town.Skipped)
		}
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%q: %s, want %q", text, got, want)
		}
	}
}

func TestReadMongo(t *testing.T) {
	server := mongotest.Start(t)
	url := server.URL(t)
	for name, docs := range samples() {
		must(server.Database(t, url).Collection(name).InsertMany(t.Context(), docs))
	}
	got, want := must(ReadMongo(t.Context(), url, "")), must(ReadFiles("testdata"))
	if !reflect.DeepEqual(got.Data, want.Data) || len(got.Skipped) != len(want.Skipped) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := ReadMongo(t.Context(), url, "mistyped"); !strings.Contains(fmt.Sprint(err), "no collections") {
		t.Errorf("a database that is not there: %v", err)
	}
}
