package cause

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// packages holds the functions of some folders that have not been visited yet.
type packages struct {
	files     *token.FileSet
	functions []*ast.FuncDecl
	// followed counts the variables that have been followed back.
	followed int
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

func (p *packages) spans(node ast.Node, f trace.Frame) bool {
	from, to := p.files.Position(node.Pos()), p.files.Position(node.End())
	return filepath.Clean(f.File) == from.Filename && from.Line <= f.Line && f.Line <= to.Line
}

func (p *packages) around(stack []trace.Frame) []*ast.FuncDecl {
	return p.visit(func(function *ast.FuncDecl) bool {
		return slices.ContainsFunc(stack, func(f trace.Frame) bool { return p.spans(function, f) })
	})
}

func (p *packages) functionAt(f trace.Frame) *ast.FuncDecl {
	if i := slices.IndexFunc(p.functions, func(function *ast.FuncDecl) bool { return p.spans(function, f) }); i >= 0 {
		return p.functions[i]
	}
	return nil
}

// nodesAt returns those that take in a line, from the outermost.
func (p *packages) nodesAt(f trace.Frame) []ast.Node {
	function := p.functionAt(f)
	if function == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(ast.Preorder(function)), func(node ast.Node) bool { return !p.spans(node, f) })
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
