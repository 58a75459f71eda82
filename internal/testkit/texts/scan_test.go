package texts

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/internal/phrase"
)

const root = "../../.."

// sinks are the functions that make texts, with the places of their formats. A function that
// hands one of its own parameters to a sink becomes one too.
var sinks = map[string][]int{
	"Textf": {0}, "Add": {0}, "Refuse": {1}, "Mistakef": {0}, "Tell": {1}, "phrase.Errorf": {0}, "feature.Count": {1, 2},
	"Define": {1}, "DefineLater": {1}, "DefineFor": {1}, "actors/feature define": {1}, "actors/feature Count": {1, 2},
}

// A text is an English source, and the first place that has it.
type text struct {
	source string
	at     token.Position
}

type file struct {
	*ast.File
	dir string
}

// A scan finds the texts in the source, by its syntax alone.
type scan struct {
	set       *token.FileSet
	files     []file
	constants map[string]ast.Expr // by folder and name
	texts     []text
	// dynamic has the formats that are no constants.
	dynamic []token.Position
	// passed has the formats that are a sink's own parameters.
	passed map[ast.Expr]bool
}

func scanSource(t *testing.T) *scan {
	s := &scan{set: token.NewFileSet(), constants: map[string]ast.Expr{}, passed: map[ast.Expr]bool{}}
	for _, top := range []string{"actors", "bc", "internal"} {
		err := filepath.WalkDir(filepath.Join(root, top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || slices.Contains([]string{"testkit", "actortest", "bcsim", "testdata", "storage", "query"}, entry.Name()) {
				return errOr(err, filepath.SkipDir)
			}
			if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return nil
			}
			parsed, err := parser.ParseFile(s.set, path, nil, parser.SkipObjectResolution)
			dir, _ := filepath.Rel(root, filepath.Dir(path))
			s.files = append(s.files, file{parsed, filepath.ToSlash(dir)})
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, f := range s.files {
		s.noteConstants(f)
	}
	for s.findSinks() {
	}
	for _, f := range s.files {
		s.findTexts(f)
	}
	return s
}

func errOr(err, other error) error {
	if err != nil {
		return err
	}
	return other
}

func (s *scan) noteConstants(f file) {
	ast.Inspect(f.File, func(n ast.Node) bool {
		if d, ok := n.(*ast.GenDecl); ok && d.Tok == token.CONST {
			for _, spec := range d.Specs {
				for i, value := range spec.(*ast.ValueSpec).Values {
					s.constants[f.dir+" "+spec.(*ast.ValueSpec).Names[i].Name] = value
				}
			}
		}
		return true
	})
}

// formatsOf returns those of a call, if it is of a sink.
func formatsOf(dir string, call *ast.CallExpr) (formats []ast.Expr) {
	name, from := "", ""
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		name = fun.Name
	case *ast.SelectorExpr:
		name = fun.Sel.Name
		if x, ok := fun.X.(*ast.Ident); ok {
			from = x.Name
		}
	}
	for _, key := range []string{from + "." + name, dir + " " + name, name} {
		for _, i := range sinks[key] {
			if i < len(call.Args) {
				formats = append(formats, call.Args[i])
			}
		}
		if formats != nil {
			break
		}
	}
	// Times, regions and counters have an Add too. A text's has a literal, or passes arguments on.
	if name == "Add" && formats != nil && !call.Ellipsis.IsValid() {
		if literal, ok := formats[0].(*ast.BasicLit); len(call.Args) == 1 && (!ok || literal.Kind != token.STRING) {
			return nil
		}
	}
	return formats
}

// functions calls visit for each that has a name, declared or assigned.
func functions(f file, visit func(name string, of *ast.FuncType, body ast.Node)) {
	ast.Inspect(f.File, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Body != nil {
				visit(n.Name.Name, n.Type, n.Body)
			}
		case *ast.AssignStmt:
			name, named := n.Lhs[0].(*ast.Ident)
			if literal, ok := n.Rhs[0].(*ast.FuncLit); ok && named {
				visit(name.Name, literal.Type, literal.Body)
			}
		}
		return true
	})
}

// findSinks adds the functions that pass a parameter on as a format, and reports whether there were new ones.
func (s *scan) findSinks() (more bool) {
	for _, f := range s.files {
		functions(f, func(name string, of *ast.FuncType, body ast.Node) {
			var parameters []string
			for _, field := range of.Params.List {
				for _, n := range field.Names {
					if typ, ok := field.Type.(*ast.Ident); ok && typ.Name == "string" {
						parameters = append(parameters, n.Name)
					} else {
						parameters = append(parameters, "")
					}
				}
			}
			keys := []string{f.dir + " " + name}
			if token.IsExported(name) && name != "Count" {
				keys = append(keys, name)
			}
			ast.Inspect(body, func(n ast.Node) bool {
				call, ok := n.(*ast.CallExpr)
				if !ok {
					return true
				}
				for _, format := range formatsOf(f.dir, call) {
					id, ok := format.(*ast.Ident)
					if !ok || !slices.Contains(parameters, id.Name) {
						continue
					}
					s.passed[id] = true
					for _, key := range keys {
						if i := slices.Index(parameters, id.Name); !slices.Contains(sinks[key], i) {
							sinks[key], more = append(sinks[key], i), true
						}
					}
				}
				return true
			})
		})
	}
	return more
}

// listed are the types whose Summary, Help and Noun members read, through feature.Listed.
var listed = []string{"Feature", "Command", "Kind", "Trigger"}

func isListed(of ast.Expr) bool {
	switch of := of.(type) {
	case *ast.SelectorExpr:
		return slices.Contains(listed, of.Sel.Name)
	case *ast.ArrayType:
		return isListed(of.Elt)
	}
	return false
}

func isListedField(name *ast.Ident) bool {
	return slices.Contains([]string{"Summary", "Help", "Noun"}, name.Name)
}

func (s *scan) findTexts(f file) {
	ast.Inspect(f.File, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			for _, format := range formatsOf(f.dir, n) {
				if !s.passed[format] && !s.add(f.dir, format) {
					s.dynamic = append(s.dynamic, s.set.Position(format.Pos()))
				}
			}
		case *ast.FuncDecl:
			if name := kindName(n); name != nil && strings.HasPrefix(f.dir, "actors") {
				s.add(f.dir, name)
			}
		case *ast.Field:
			if noun := neededArgument(n); noun != "" && strings.HasPrefix(f.dir, "actors") {
				s.texts = append(s.texts, text{noun, s.set.Position(n.Pos())})
			}
		case *ast.CompositeLit:
			if isListed(n.Type) {
				s.addFields(f.dir, n)
			}
		case *ast.AssignStmt:
			for i, left := range n.Lhs {
				if field, ok := left.(*ast.SelectorExpr); ok && isListedField(field.Sel) && i < len(n.Rhs) && !strings.HasPrefix(f.dir, "actors/internal") {
					s.add(f.dir, n.Rhs[i])
				}
			}
		}
		return true
	})
}

// neededArgument returns what a command's argument is called when it is missing, or "" if the field is none that can be.
func neededArgument(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
	name, how, _ := strings.Cut(tag.Get("arg"), ",")
	if name == "" || name == "-" || how != "" && how != "rest" {
		return ""
	}
	return cmp.Or(tag.Get("noun"), name)
}

// kindName returns what a definition's method Kind returns, or nil for any other function.
func kindName(d *ast.FuncDecl) ast.Expr {
	if d.Name.Name != "Kind" || d.Type.Params.NumFields() > 0 || len(d.Body.List) != 1 {
		return nil
	}
	return d.Body.List[0].(*ast.ReturnStmt).Results[0]
}

func (s *scan) addFields(dir string, literal *ast.CompositeLit) {
	for _, element := range literal.Elts {
		switch element := element.(type) {
		case *ast.CompositeLit:
			s.addFields(dir, element)
		case *ast.KeyValueExpr:
			if name, ok := element.Key.(*ast.Ident); ok && isListedField(name) {
				s.add(dir, element.Value)
			}
		}
	}
}

// add notes a format, and reports whether it is a constant.
func (s *scan) add(dir string, format ast.Expr) bool {
	value, constant := s.value(dir, format)
	if template := phrase.Parse(value); constant && template.Worded {
		s.texts = append(s.texts, text{template.Source, s.set.Position(format.Pos())})
	}
	return constant
}

func (s *scan) value(dir string, e ast.Expr) (string, bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		value, err := strconv.Unquote(e.Value)
		return value, err == nil
	case *ast.Ident:
		if value := s.constants[dir+" "+e.Name]; value != nil {
			return s.value(dir, value)
		}
	case *ast.BinaryExpr:
		left, leftOK := s.value(dir, e.X)
		right, rightOK := s.value(dir, e.Y)
		return left + right, leftOK && rightOK
	}
	return "", false
}
