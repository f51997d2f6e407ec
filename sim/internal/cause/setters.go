package cause

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// settersOf returns the lines that set a field of the path, in the functions of a stack or else in the
// nearest ones that those lead to. It goes by names alone, and returns none if there are more than a few.
func settersOf(path string, stack []trace.Frame) []trace.Frame {
	source := readPackages(stack)
	for level := source.around(stack); len(level) > 0; level = source.namedBy(level) {
		for _, field := range slices.Backward(fieldsOf(path)) {
			if lines := source.linesSetting(field, level); len(lines) > suspects {
				return nil
			} else if len(lines) > 0 {
				return lines
			}
		}
	}
	return nil
}

// keys matches the parts of a path that name an item of a list or of a well-known map.
var keys = regexp.MustCompile(`\[[^\]]*\]|\b(labels|annotations|data)\..*`)

func fieldsOf(path string) []string { return strings.Split(keys.ReplaceAllString(path, "$1"), ".") }

// sets reports whether a node assigns to a field or to an item of it, deletes an item, or calls the field's setter.
func sets(node ast.Node, field string) bool {
	isField := func(target ast.Expr) bool {
		for {
			switch e := target.(type) {
			case *ast.IndexExpr:
				target = e.X
			case *ast.StarExpr:
				target = e.X
			case *ast.CallExpr:
				return isSelector(e.Fun, "Get"+field)
			default:
				return isSelector(e, field)
			}
		}
	}
	switch n := node.(type) {
	case *ast.AssignStmt:
		return slices.ContainsFunc(n.Lhs, isField)
	case *ast.IncDecStmt:
		return isField(n.X)
	case *ast.CallExpr:
		builtin, _ := n.Fun.(*ast.Ident)
		return isSelector(n.Fun, "Set"+field) || builtin != nil && builtin.Name == "delete" && len(n.Args) > 0 && isField(n.Args[0])
	}
	return false
}

func isSelector(e ast.Expr, name string) bool {
	selector, ok := e.(*ast.SelectorExpr)
	return ok && strings.EqualFold(selector.Sel.Name, name)
}

// packages holds the functions of some folders that have not been visited yet.
type packages struct {
	files     *token.FileSet
	functions []*ast.FuncDecl
}

func readPackages(stack []trace.Frame) *packages {
	p, names := &packages{files: token.NewFileSet()}, map[string]bool{}
	for _, frame := range stack {
		names[filepath.Clean(frame.File)] = true
		others, _ := filepath.Glob(filepath.Join(filepath.Dir(frame.File), "*.go"))
		for _, name := range others {
			if !strings.HasSuffix(name, "_test.go") {
				names[name] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		file, err := parser.ParseFile(p.files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				p.functions = append(p.functions, function)
			}
		}
	}
	return p
}

func (p *packages) visit(wanted func(*ast.FuncDecl) bool) (visited []*ast.FuncDecl) {
	p.functions = slices.DeleteFunc(p.functions, func(function *ast.FuncDecl) bool {
		if wanted(function) {
			visited = append(visited, function)
			return true
		}
		return false
	})
	return visited
}

func (p *packages) linesSetting(field string, functions []*ast.FuncDecl) (lines []trace.Frame) {
	for _, function := range functions {
		for node := range ast.Preorder(function) {
			if sets(node, field) {
				at := p.files.Position(node.Pos())
				lines = append(lines, trace.Frame{Function: function.Name.Name, File: at.Filename, Line: at.Line})
			}
		}
	}
	return slices.Compact(lines)
}

func (p *packages) around(stack []trace.Frame) []*ast.FuncDecl {
	return p.visit(func(function *ast.FuncDecl) bool {
		from, to := p.files.Position(function.Pos()), p.files.Position(function.End())
		return slices.ContainsFunc(stack, func(f trace.Frame) bool {
			return filepath.Clean(f.File) == from.Filename && from.Line <= f.Line && f.Line <= to.Line
		})
	})
}

// namedBy visits the functions that the given ones name.
func (p *packages) namedBy(functions []*ast.FuncDecl) []*ast.FuncDecl {
	named := map[string]bool{}
	for _, function := range functions {
		for node := range ast.Preorder(function) {
			if identifier, ok := node.(*ast.Ident); ok {
				named[identifier.Name] = true
			}
		}
	}
	return p.visit(func(function *ast.FuncDecl) bool { return named[function.Name.Name] })
}
