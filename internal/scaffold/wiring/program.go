package wiring

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/format"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// A program is a parsed main package.
type program struct {
	files   *token.FileSet
	decls   []ast.Decl
	globals []global
	imports []Import
	taken   []string

	main     *ast.FuncDecl // the function that makes the manager
	body     []ast.Stmt    // its statements, up to the manager's start
	creation int           // the one of them that makes the manager
	manager  *ast.Ident
	options  ast.Expr
}

func parseProgram(dir string, taken []string) (*program, error) {
	pkg, err := build.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	p := &program{files: token.NewFileSet(), taken: taken}
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(p.files, filepath.Join(dir, name), nil, 0)
		if err != nil {
			return nil, err
		}
		p.decls = append(p.decls, file.Decls...)
		p.imports = append(p.imports, importsOf(file)...)
	}
	if !slices.ContainsFunc(p.decls, p.findManager) {
		return nil, fmt.Errorf("%s has no statement like `mgr, err := ctrl.NewManager(config, options)`, so its wiring cannot be read; "+
			"write the test by hand, with sim.Manager", dir)
	}
	p.splitGlobals()
	return p, nil
}

func (p *program) findManager(decl ast.Decl) bool {
	f, ok := decl.(*ast.FuncDecl)
	if !ok || f.Body == nil {
		return false
	}
	for i, stmt := range f.Body.List {
		if manager, options := makesManager(stmt); manager != nil {
			p.main, p.body, p.creation, p.manager, p.options = f, f.Body.List, i, manager, options
			if start := slices.IndexFunc(p.body, p.startsManager); start > i {
				p.body = p.body[:start]
			}
			return true
		}
	}
	return false
}

func makesManager(stmt ast.Stmt) (manager *ast.Ident, options ast.Expr) {
	assign, ok := stmt.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 2 {
		return nil, nil
	}
	call, ok := assign.Rhs[0].(*ast.CallExpr)
	if !ok || len(call.Args) != 2 || lastName(call.Fun) != "NewManager" && dotted(call.Fun) != "manager.New" {
		return nil, nil
	}
	manager, _ = assign.Lhs[0].(*ast.Ident)
	return manager, call.Args[1]
}

func (p *program) startsManager(stmt ast.Stmt) (found bool) {
	calls(stmt, func(_ string, call *ast.CallExpr) { found = found || dotted(call.Fun) == p.manager.Name+".Start" })
	return found
}

func (p *program) file() string { return p.files.Position(p.main.Pos()).Filename }

// option returns the value of a field in the literal of the manager's options.
func (p *program) option(field string) ast.Expr {
	options := p.options
	if name, ok := options.(*ast.Ident); ok {
		options = initialValue(name)
	}
	literal, ok := options.(*ast.CompositeLit)
	if !ok {
		return nil
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && lastName(pair.Key) == field {
			return pair.Value
		}
	}
	return nil
}

// isLocal reports whether name stands for something declared in the main function.
func (p *program) isLocal(name *ast.Ident) bool {
	return p.main.Pos() < declaredAt(name) && declaredAt(name) < p.main.End()
}

// print returns the source of a node. Printing a tree that was parsed cannot fail.
func (p *program) print(node ast.Node) string {
	var out strings.Builder
	if err := format.Node(&out, p.files, node); err != nil {
		panic(fmt.Errorf("printing %s: %w", p.files.Position(node.Pos()), err))
	}
	return out.String()
}
