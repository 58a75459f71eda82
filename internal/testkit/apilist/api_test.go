package apilist

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var rewrite = flag.Bool("rewrite", false, "write testdata/api.txt afresh")

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

const module = "github.com/veratown-bot/veratown/"

const root, list = "../../..", "testdata/api.txt"

func TestTheAPIIsAsListed(t *testing.T) {
	now := exported(t)
	if *rewrite {
		if err := os.WriteFile(list, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(list)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	for _, line := range promised {
		if !slices.Contains(now, line) {
			t.Errorf("removed or changed, which breaks its users: %s", line)
		}
	}
	for _, line := range now {
		if !slices.Contains(promised, line) {
			t.Errorf("new; if users need it, promise it with -rewrite: %s", line)
		}
	}
}

// exported returns a line for each name that another module may rely on, in order.
func exported(t *testing.T) []string {
	var lines []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := d.Name()
		if d.IsDir() && path != "." && (name[0] == '.' || slices.Contains([]string{"internal", "testdata", "node_modules"}, name)) {
			return fs.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" {
			return err
		}
		l := lister{t: t, file: file}
		for _, decl := range file.Decls {
			l.decl(decl)
		}
		for _, line := range l.lines {
			lines = append(lines, strings.TrimSuffix(path, "/"+name)+": "+line)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// A lister describes one file's exported names.
type lister struct {
	t     *testing.T
	file  *ast.File
	lines []string
}

func (l *lister) add(name string, e ast.Expr) {
	l.lines = append(l.lines, strings.TrimSpace(name+" "+l.text(name, e)))
}

// text spells the type e without its parameters' names, which may change. It fails
// the test if e names a type that is internal, or that another module may change.
func (l *lister) text(of string, e ast.Expr) string {
	if e == nil {
		return ""
	}
	ast.Inspect(e, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncType:
			dropNames(n.Params)
			dropNames(n.Results)
		case *ast.SelectorExpr:
			for _, spec := range l.file.Imports {
				path := strings.Trim(spec.Path.Value, `"`)
				if isOurs := strings.HasPrefix(path, module); isOurs && !strings.Contains(path, "/internal/") || !isOurs && !strings.Contains(path, ".") {
					continue
				}
				name := types.ExprString(n.X)
				if spec.Name != nil && spec.Name.Name == name || strings.HasSuffix(majorVersion.ReplaceAllString(path, ""), "/"+name) {
					l.t.Errorf("package %s: %s shows %s, of %s", l.file.Name, of, types.ExprString(n), path)
				}
			}
		}
		return true
	})
	return types.ExprString(e)
}

func dropNames(fields *ast.FieldList) {
	if fields == nil {
		return
	}
	var bare []*ast.Field
	for _, f := range fields.List {
		bare = append(bare, slices.Repeat([]*ast.Field{{Type: f.Type}}, max(1, len(f.Names)))...)
	}
	fields.List = bare
}

func (l *lister) decl(decl ast.Decl) {
	switch d := decl.(type) {
	case *ast.FuncDecl:
		if !d.Name.IsExported() {
			return
		} else if d.Recv == nil {
			l.add(d.Name.Name, d.Type)
		} else if receiver := types.ExprString(d.Recv.List[0].Type); token.IsExported(strings.TrimPrefix(receiver, "*")) {
			l.add("("+receiver+")."+d.Name.Name, d.Type)
		}
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			switch s := spec.(type) {
			case *ast.ValueSpec:
				for _, name := range s.Names {
					if name.IsExported() {
						l.add(name.Name+" "+d.Tok.String(), s.Type)
					}
				}
			case *ast.TypeSpec:
				if s.Name.IsExported() {
					l.typ(s.Name.Name, s.Type)
				}
			}
		}
	}
}

func (l *lister) typ(name string, e ast.Expr) {
	var members *ast.FieldList
	switch e := e.(type) {
	case *ast.StructType:
		l.add(name+" struct", nil)
		members = e.Fields
	case *ast.InterfaceType:
		l.add(name+" interface", nil)
		members = e.Methods
	default:
		l.add(name+" type", e)
		return
	}
	for _, m := range members.List {
		if len(m.Names) == 0 {
			l.add(name+" embeds", m.Type)
		}
		for _, member := range m.Names {
			if member.IsExported() {
				l.add(name+"."+member.Name, m.Type)
			}
		}
	}
}
