package eventdoc

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/events"
)

var module = path.Dir(reflect.TypeFor[events.Event]().PkgPath()) + "/"

// A source reads the comments of the module's types, a package at a time.
type source struct {
	root     string
	packages map[string]declarations
	err      error // the first
}

// declarations holds a package's types by name.
type declarations map[string]declaration

type declaration struct {
	doc       string
	file      string     // from the module's root
	constants []constant // those that are text
}

type constant struct{ value, doc string }

// lookup returns the zero declaration for a type from outside the module.
func (s *source) lookup(t reflect.Type) declaration {
	dir, ours := strings.CutPrefix(t.PkgPath(), module)
	if ours && s.packages[dir] == nil {
		s.packages[dir] = declarations{}
		s.err = cmp.Or(s.err, s.packages[dir].read(s.root, dir))
	}
	return s.packages[dir][t.Name()]
}

func (ds declarations) read(root, dir string) error {
	names, err := filepath.Glob(filepath.Join(root, dir, "*.go"))
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, decl := range file.Decls {
			if group, ok := decl.(*ast.GenDecl); ok {
				ds.add(group, path.Join(dir, filepath.Base(name)))
			}
		}
	}
	return err
}

func (ds declarations) add(group *ast.GenDecl, file string) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			d := ds[spec.Name.Name]
			d.doc, d.file = cmp.Or(spec.Doc.Text(), group.Doc.Text()), file
			ds[spec.Name.Name] = d
		case *ast.ValueSpec:
			of, typed := spec.Type.(*ast.Ident)
			if group.Tok != token.CONST || !typed || len(spec.Values) != 1 {
				continue
			}
			if literal, ok := spec.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
				value, _ := strconv.Unquote(literal.Value) // the parser has checked it
				doc := strings.TrimPrefix(cmp.Or(spec.Doc.Text(), spec.Comment.Text()), spec.Names[0].Name+" is ")
				d := ds[of.Name]
				d.constants = append(d.constants, constant{value, doc})
				ds[of.Name] = d
			}
		}
	}
}
