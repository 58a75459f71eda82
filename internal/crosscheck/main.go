// Crosscheck type-checks the programs as other systems see them:
//
//	go run ./internal/crosscheck windows/amd64 darwin/arm64
//
// It takes seconds where a cross build takes minutes, because it generates no code
// and reads only the declarations of other modules. So it can't find a fault inside those.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	c := checker{token.NewFileSet(), map[string]*ast.File{}}
	for _, platform := range os.Args[1:] {
		if err := c.check(platform); err != nil {
			fmt.Fprintf(os.Stderr, "%s:\n%v\n", platform, err)
			os.Exit(1)
		}
	}
}

// A listed is a package as "go list" describes it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Module          struct{ Main bool }
}

// A checker keeps the files that it has parsed, as most serve every platform.
type checker struct {
	positions *token.FileSet
	parsed    map[string]*ast.File
}

func (c checker) check(platform string) error {
	goos, goarch, _ := strings.Cut(platform, "/")
	list := exec.CommandContext(context.Background(), "go", "list", "-deps", "-tags=grpcnotrace", "-json=ImportPath,Dir,GoFiles,ImportMap,Module", "./cmd/...")
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOFLAGS="), os.Stderr
	out, err := list.Output()
	if err != nil {
		return err
	}
	var faults []error
	done := map[string]*types.Package{"unsafe": types.Unsafe}
	for packages := json.NewDecoder(bytes.NewReader(out)); packages.More(); { // each comes after its imports
		var p listed
		if err := packages.Decode(&p); err != nil {
			return err
		}
		if done[p.ImportPath] != nil {
			continue
		}
		files, err := c.parse(p)
		if err != nil {
			return err
		}
		config := types.Config{
			Importer:         importer{done, p.ImportMap},
			Sizes:            types.SizesFor("gc", goarch),
			IgnoreFuncBodies: !p.Module.Main,
			Error:            func(err error) { faults = append(faults, err) },
		}
		done[p.ImportPath], _ = config.Check(p.ImportPath, c.positions, files, nil) // Error has them all
	}
	return errors.Join(faults...)
}

func (c checker) parse(p listed) (files []*ast.File, err error) {
	for _, name := range p.GoFiles {
		path := filepath.Join(p.Dir, name)
		if c.parsed[path] == nil {
			if c.parsed[path], err = parser.ParseFile(c.positions, path, nil, parser.SkipObjectResolution); err != nil {
				return nil, err
			}
		}
		files = append(files, c.parsed[path])
	}
	return files, nil
}

// An importer finds a checked package. Go's own packages import vendored ones under other names.
type importer struct {
	done    map[string]*types.Package
	renamed map[string]string
}

func (i importer) Import(path string) (*types.Package, error) {
	if renamed, ok := i.renamed[path]; ok {
		path = renamed
	}
	return i.done[path], nil
}
