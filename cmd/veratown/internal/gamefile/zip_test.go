package gamefile_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/gamefile"
)

// An entry is written as it is, whatever its header claims.
type entry struct {
	zip.FileHeader
	raw []byte
}

func zipOf(t testing.TB, f files, entries ...entry) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		must(t, err)
		_, err = io.WriteString(w, f[name])
		must(t, err)
	}
	for _, e := range entries {
		w, err := archive.CreateRaw(&e.FileHeader)
		must(t, err)
		_, err = w.Write(e.raw)
		must(t, err)
	}
	must(t, archive.Close())
	return data.Bytes()
}

func saved(t *testing.T, data []byte) (path string) {
	return filepath.Join(files{"toy.zip": string(data)}.write(t), "toy.zip")
}

func unzipped(t *testing.T, data []byte) map[string]bool {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	names := map[string]bool{}
	for _, f := range archive.File {
		names[f.Name] = true
	}
	return names
}

// bomb returns an entry that expands to 1 GiB, and claims another size.
func bomb(t *testing.T, claimed uint64) entry {
	var block bytes.Buffer
	w, _ := flate.NewWriter(&block, flate.BestSpeed)
	_, err := w.Write(make([]byte, 1<<20))
	must(t, err)
	must(t, w.Flush())
	raw := bytes.Repeat(block.Bytes(), 1<<10)
	return entry{zip.FileHeader{Name: "zeros.bin", Method: zip.Deflate, CompressedSize64: uint64(len(raw)), UncompressedSize64: claimed}, raw}
}

func TestBadZipsAreRefusedByName(t *testing.T) {
	game := files{"game.yaml": head}
	named := func(name string) []byte { return zipOf(t, game, entry{FileHeader: zip.FileHeader{Name: name}}) }
	link := entry{FileHeader: zip.FileHeader{Name: "game.js"}}
	link.SetMode(fs.ModeSymlink)
	crowd := files{}
	for i := range 2001 {
		crowd[fmt.Sprint(i)] = ""
	}
	for want, data := range map[string][]byte{
		`toy.zip: it is over 4 MiB`:                     make([]byte, 4<<20+1),
		`toy.zip: it has over 2000 files`:               zipOf(t, crowd),
		`neither a game.yaml nor a whole zip`:           zipOf(t, toy)[:200],
		`toy.zip: it has no game.yaml`:                  zipOf(t, files{"game.js": ""}),
		`a game in "a/" and another in "b/"`:            zipOf(t, files{"a/game.yaml": head, "b/game.yaml": head}),
		`"zeros.bin": the zip expands too far`:          zipOf(t, game, bomb(t, 1<<30)),
		`"zeros.bin": the zip is damaged`:               zipOf(t, game, bomb(t, 10)),
		`"x": the zip is damaged: its files claim more`: zipOf(t, game, entry{FileHeader: zip.FileHeader{Name: "x", CompressedSize64: 1 << 20}}),
		`"x": this file has a password`:                 zipOf(t, game, entry{FileHeader: zip.FileHeader{Name: "x", Flags: 1}}),
		`"game.js": this is a link`:                     zipOf(t, game, link),
		`"../x": this path leads outside`:               named("../x"),
		`"a/../../x/": this path leads outside`:         named("a/../../x/"),
		`x.js": this path leads outside`:                named(`a\..\..\x.js`),
		`"/x": this path leads outside`:                 named("/x"),
		`"C:x": this path leads outside`:                named("C:x"),
		`"./game.yaml": the zip has two files`:          named("./game.yaml"),
		`"a.js": another file also counts as "A.js"`:    zipOf(t, game.with(files{"a.js": "", "A.js": ""})),
	} {
		_, err := gamefile.ReadZip("toy.zip", bytes.NewReader(data))
		wantError(t, err, want)
	}
}

// What is read from a zip names no path outside it, and packs to a zip with the same modules.
func FuzzReadZip(f *testing.F) {
	f.Add(zipOf(f, toy))
	// Nothing checks a sum of 0, so changes to these get further.
	bare := func(name, text string) entry {
		return entry{zip.FileHeader{Name: name, CompressedSize64: uint64(len(text)), UncompressedSize64: uint64(len(text))}, []byte(text)}
	}
	f.Add(zipOf(f, nil, bare("a/game.yaml", toy["game.yaml"]), bare(`a\lib\x.js`, "//"), bare("a/map.txt", "#.#")))
	f.Fuzz(func(t *testing.T, data []byte) {
		g, err := gamefile.ReadZip("toy.zip", bytes.NewReader(data))
		if err != nil {
			return
		}
		for name := range g.Definition.Files {
			if !fs.ValidPath(name) || strings.ContainsAny(name, `\:`) {
				t.Errorf("it has the module %q", name)
			}
		}
		_, packed, err := g.Pack()
		must(t, err)
		again, err := gamefile.ReadZip("toy.zip", bytes.NewReader(packed))
		must(t, err)
		if !slices.Equal(slices.Sorted(maps.Keys(again.Definition.Files)), slices.Sorted(maps.Keys(g.Definition.Files))) {
			t.Errorf("packing changes its modules from %q to %q", g.Definition.Files, again.Definition.Files)
		}
	})
}
