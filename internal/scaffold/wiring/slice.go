package wiring

import (
	"go/ast"
	"go/token"
	"slices"
)

// A slice is some of the main function's statements, with all that they need.
// The variable err is left to whoever prints it to declare.
type slice struct {
	*program
	kept    map[ast.Stmt]bool
	locals  []*ast.Ident // the variables whose statements are kept
	roots   []ast.Node   // expressions that are used beside the statements
	used    []string     // package-level names
	usesErr bool
}

func newSlice(p *program) *slice { return &slice{program: p, kept: map[ast.Stmt]bool{}} }

// keep adds a statement, the test of its error, and what they need.
func (s *slice) keep(stmt ast.Stmt) {
	if s.kept[stmt] {
		return
	}
	s.kept[stmt] = true
	s.need(stmt)
	if next := slices.Index(s.body, stmt) + 1; next < len(s.body) {
		if test, ok := s.body[next].(*ast.IfStmt); ok && test.Init == nil && testsErr(test) {
			s.keep(test)
		}
	}
}

// expression returns the source of e, and adds what it needs.
func (s *slice) expression(e ast.Expr) string {
	s.roots = append(s.roots, e)
	s.need(e)
	return s.print(e)
}

func (s *slice) need(node ast.Node) {
	names(node, func(name *ast.Ident) {
		switch {
		case !s.isLocal(name):
			s.used = append(s.used, s.useGlobal(name)...)
		case name.Name == "err":
			s.usesErr = s.usesErr || s.declaredByStatement(name)
		case !same(name, s.manager) && !s.declares(node, name):
			s.needLocal(name)
		}
	})
}

// declares reports whether this very name is a declaration in a var statement,
// which does not make the variable needed.
func (s *slice) declares(node ast.Node, name *ast.Ident) bool {
	_, ok := node.(*ast.DeclStmt)
	return ok && declaredAt(name) == name.Pos()
}

func (s *slice) needLocal(name *ast.Ident) {
	if s.needs(name) {
		return
	}
	s.locals = append(s.locals, name)
	for i, stmt := range s.body {
		if i != s.creation && changes(stmt, name) && !servesProbes(stmt) {
			s.keep(stmt)
		}
	}
}

func (s *slice) needs(name *ast.Ident) bool {
	return slices.ContainsFunc(s.locals, func(local *ast.Ident) bool { return same(local, name) })
}

func (s *slice) declaredByStatement(name *ast.Ident) bool {
	return slices.ContainsFunc(s.body, func(stmt ast.Stmt) bool {
		return slices.ContainsFunc(declaredBy(stmt), func(declared *ast.Ident) bool { return same(declared, name) })
	})
}

// changes reports whether a statement may give a variable its value: it declares
// or assigns it, takes its address, or calls a method of it for the effect.
func changes(stmt ast.Stmt, name *ast.Ident) bool {
	for node := range ast.Preorder(stmt) {
		for _, target := range targets(node) {
			if root := rootName(target); root != nil && same(root, name) {
				return true
			}
		}
	}
	return false
}

func targets(node ast.Node) (all []ast.Expr) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.TypeSpec:
		return []ast.Expr{n.Name}
	case *ast.ValueSpec:
		for _, name := range n.Names {
			all = append(all, name)
		}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{n.X}
		}
	case *ast.ExprStmt:
		if call := calledBy(n); call != nil {
			return []ast.Expr{call.Fun}
		}
	}
	return all
}

// declaredBy returns the variables that a statement adds to the function's own scope.
func declaredBy(stmt ast.Stmt) (declared []*ast.Ident) {
	var candidates []ast.Expr
	switch n := stmt.(type) {
	case *ast.AssignStmt:
		candidates = n.Lhs
	case *ast.DeclStmt:
		for _, spec := range variables(n) {
			candidates = append(candidates, targets(spec)...)
		}
	}
	for _, e := range candidates {
		if name, ok := e.(*ast.Ident); ok && name.Name != "_" && declaredAt(name) == name.Pos() {
			declared = append(declared, name)
		}
	}
	return declared
}

func variables(stmt *ast.DeclStmt) []ast.Spec {
	if decl, ok := stmt.Decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
		return decl.Specs
	}
	return nil
}

// source prints the kept statements, in order, so that they compile: err is
// not declared again, and no variable goes unused.
func (s *slice) source() (lines []string) {
	for _, stmt := range s.body {
		if !s.kept[stmt] {
			continue
		}
		lines = append(lines, s.statementSource(stmt)...)
		for _, name := range declaredBy(stmt) {
			if name.Name != "err" && !s.reads(name) {
				lines = append(lines, "_ = "+name.Name)
			}
		}
	}
	return lines
}

func (s *slice) statementSource(stmt ast.Stmt) []string {
	switch n := stmt.(type) {
	case *ast.AssignStmt:
		if declared := declaredBy(n); len(declared) == 1 && declared[0].Name == "err" {
			n.Tok = token.ASSIGN
		}
	case *ast.DeclStmt:
		if specs := variables(n); specs != nil {
			return s.variableSource(specs)
		}
	}
	return []string{s.print(stmt)}
}

// variableSource declares the variables of a var statement, less those with
// neither a value nor a use.
func (s *slice) variableSource(specs []ast.Spec) (lines []string) {
	for _, spec := range specs {
		variable, _ := spec.(*ast.ValueSpec)
		if variable.Values == nil {
			variable.Names = slices.DeleteFunc(variable.Names, func(name *ast.Ident) bool { return !s.needs(name) })
		}
		if len(variable.Names) > 0 {
			lines = append(lines, "var "+s.print(variable))
		}
	}
	return lines
}

// reads reports whether what is kept uses a variable other than by assigning it.
func (s *slice) reads(name *ast.Ident) bool {
	for stmt := range s.kept {
		if readsIn(stmt, name) {
			return true
		}
	}
	return slices.ContainsFunc(s.roots, func(root ast.Node) bool { return readsIn(root, name) })
}

func readsIn(node ast.Node, name *ast.Ident) (found bool) {
	assigned := map[ast.Expr]bool{}
	for n := range ast.Preorder(node) {
		if assign, ok := n.(*ast.AssignStmt); ok {
			for _, target := range assign.Lhs {
				assigned[target] = true
			}
		}
	}
	names(node, func(other *ast.Ident) {
		found = found || same(other, name) && other.Pos() != declaredAt(name) && !assigned[other]
	})
	return found
}
