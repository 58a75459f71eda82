package grid

import (
	"slices"
	"testing"
)

func TestBuiltinCoversItsRelease(t *testing.T) {
	f := Builtin()
	tiles, objects := slices.Collect(f.Tiles()), slices.Collect(f.Objects())
	if f.Release() != "R133" || len(tiles) != 170 || len(objects) != 372 {
		t.Errorf("%s has %d tiles and %d objects", f.Release(), len(tiles), len(objects))
	}
	for _, k := range slices.Concat(tiles, objects) {
		if k.Type == "" || k.Style == "" {
			t.Errorf("id %d has no name", k.ID)
		}
	}
	if k, ok := f.Object(4014); !ok || k.Style != "WoodLockedSilver" || k.Entry != EntryKey || k.Key != Silver {
		t.Errorf("object 4014 is %+v", k)
	}
	if k, ok := f.Tile(65535); ok {
		t.Errorf("tile 65535 is %+v", k)
	}
}

func TestFactsCannotBeChangedThroughALookup(t *testing.T) {
	k, _ := Builtin().Object(4011)
	k.DeniedBy[0] = "changed"
	if k, _ = Builtin().Object(4011); k.DeniedBy[0] != "Block" {
		t.Errorf("the table now has %v", k.DeniedBy)
	}
}

func TestParseFactsRefuses(t *testing.T) {
	table := func(objects string) string {
		return `{"release":"R1","tiles":[{"id":100}],"objects":[` + objects + `]}`
	}
	for in, cause := range map[string]string{
		table(``):                                    "required",
		table(`{"id":1}`) + "{}":                     "text follows",
		table(`{"style":"Door"}`):                    `"id" is missing`,
		table(`{"id":1},{"id":1}`):                   "id 1 is listed twice",
		table(`{"id":1,"entri":"never"}`):            `unknown field "entri"`,
		table(`{"id":1,"entry":"nevre"}`):            `unknown entry rule "nevre"`,
		table(`{"id":1,"entry":"key"}`):              `the field "key"`,
		table(`{"id":1,"moving":"north"}`):           `the field "moving"`,
		table(`{"id":1,"entry":"title"}`):            `the field "title"`,
		table(`{"id":1,"entry":"key","key":"iron"}`): `unknown key "iron"`,
	} {
		_, err := ParseFacts([]byte(in))
		wantError(t, in, err, cause)
	}
}
