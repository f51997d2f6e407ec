package cause

import (
	"go/ast"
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
