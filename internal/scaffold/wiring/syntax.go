package wiring

import (
	"go/ast"
	"go/token"
)

// declaredAt identifies what a name stands for by the place of its declaration
// in the same file. The parser's resolution is enough for that, and unlike
// go/types it needs none of the imported packages.
func declaredAt(name *ast.Ident) token.Pos {
	if name.Obj == nil {
		return token.NoPos
	}
	return name.Obj.Pos()
}

// initialValue returns the value in a variable's declaration, or nil.
func initialValue(name *ast.Ident) ast.Expr {
	if name.Obj == nil {
		return nil
	}
	switch decl := name.Obj.Decl.(type) {
	case *ast.AssignStmt:
		return decl.Rhs[0]
	case *ast.ValueSpec:
		if len(decl.Values) > 0 {
			return decl.Values[0]
		}
	}
	return nil
}

func same(a, b *ast.Ident) bool { return a.Obj == b.Obj && a.Name == b.Name }

// names visits each name below node that is looked up in a scope, so no field or method.
func names(node ast.Node, visit func(*ast.Ident)) {
	members := map[ast.Node]bool{}
	ast.Inspect(node, func(n ast.Node) bool {
		for _, member := range membersOf(n) {
			members[member] = true
		}
		if name, ok := n.(*ast.Ident); ok && !members[n] {
			visit(name)
		}
		return true
	})
}

func membersOf(node ast.Node) (members []ast.Node) {
	switch n := node.(type) {
	case *ast.SelectorExpr:
		members = append(members, n.Sel)
	case *ast.FuncDecl:
		if n.Recv != nil {
			members = append(members, n.Name)
		}
	case *ast.StructType:
		for _, field := range n.Fields.List {
			for _, name := range field.Names {
				members = append(members, name)
			}
		}
	case *ast.CompositeLit:
		_, isMap := n.Type.(*ast.MapType)
		for _, element := range n.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && !isMap {
				members = append(members, pair.Key)
			}
		}
	}
	return members
}

func mentions(node ast.Node, name *ast.Ident) (found bool) {
	names(node, func(other *ast.Ident) { found = found || same(name, other) })
	return found
}

// calls visits each call below node, with the last name of what is called.
func calls(node ast.Node, visit func(name string, call *ast.CallExpr)) {
	for n := range ast.Preorder(node) {
		if call, ok := n.(*ast.CallExpr); ok {
			visit(lastName(call.Fun), call)
		}
	}
}

// lastName is c for c and for a.b.c.
func lastName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

// dotted is a.b for a.b, and empty for any other kind of expression.
func dotted(e ast.Expr) string {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		if left, ok := selector.X.(*ast.Ident); ok {
			return left.Name + "." + selector.Sel.Name
		}
	}
	return ""
}

// rootName is a for a, *a, a.b and a[i].b, and otherwise nil.
func rootName(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return rootName(e.X)
	case *ast.IndexExpr:
		return rootName(e.X)
	case *ast.StarExpr:
		return rootName(e.X)
	}
	return nil
}

// calledBy returns the call that is all of a statement, or nil.
func calledBy(stmt ast.Stmt) *ast.CallExpr {
	if e, ok := stmt.(*ast.ExprStmt); ok {
		call, _ := e.X.(*ast.CallExpr)
		return call
	}
	return nil
}

// verbatim is an expression that prints as the given source, in the place of another node.
func verbatim(at ast.Node, source string) *ast.Ident {
	return &ast.Ident{NamePos: at.Pos(), Name: source}
}
