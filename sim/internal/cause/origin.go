package cause

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An origin is where the source takes a value from: some fields of a variable.
type origin struct {
	// typeName is the variable's, if the source states it.
	typeName string
	fields   []string
	// parts are what the variable was made from, if a call or a literal made it.
	parts []origin
	// others are what the same value may also be: a parameter as its type has it, or what a branch may have overwritten.
	others []origin
}

// anItem stands among the fields for an index, or for a range.
const anItem = "[]"

func (o origin) then(field string) origin {
	longer := origin{typeName: o.typeName, fields: append(slices.Clip(o.fields), field), parts: o.parts}
	for _, other := range o.others {
		longer.others = append(longer.others, other.then(field))
	}
	return longer
}

func (o origin) or(others ...origin) origin {
	o.others = slices.Concat(o.others, others)
	return o
}

// readings returns the origin, and what it stands for if its first field holds a part of the variable, as a builder holds a spec.
// Other types have labels and annotations too, so only a way through the spec of a known type counts.
func (o origin) readings() []origin {
	all := []origin{o}
	for _, part := range o.parts {
		if len(o.fields) < 2 {
			break
		}
		for _, whole := range (origin{typeName: part.typeName, fields: slices.Concat(part.fields, o.fields[1:]), parts: part.parts}).readings() {
			if whole.typeName != "" && whole.fields[0] == "Spec" {
				all = append(all, whole)
			}
		}
	}
	for _, other := range o.others {
		all = append(all, other.readings()...)
	}
	return all
}

// originOf follows an expression of the innermost frame back, through variables and the arguments of calls.
func (p *packages) originOf(expression ast.Expr, stack []trace.Frame) origin {
	switch e := ast.Unparen(expression).(type) {
	case *ast.StarExpr:
		return p.originOf(e.X, stack)
	case *ast.UnaryExpr:
		return p.originOf(e.X, stack)
	case *ast.SelectorExpr:
		return p.originOf(e.X, stack).then(e.Sel.Name)
	case *ast.IndexExpr:
		return p.originOf(e.X, stack).then(anItem)
	case *ast.CompositeLit:
		return origin{typeName: lastName(e.Type), parts: p.originsOf(e.Elts, stack)}
	case *ast.KeyValueExpr:
		return p.originOf(e.Value, stack)
	case *ast.TypeAssertExpr:
		return origin{typeName: lastName(e.Type)}
	case *ast.Ident:
		return p.originOfVariable(e, stack)
	case *ast.CallExpr:
		if method, ok := e.Fun.(*ast.SelectorExpr); ok && len(e.Args) == 0 {
			if field, gets := strings.CutPrefix(method.Sel.Name, "Get"); gets {
				return p.originOf(method.X, stack).then(field)
			} else if method.Sel.Name == "DeepCopy" {
				return p.originOf(method.X, stack)
			}
		}
		return origin{parts: p.originsOf(e.Args, stack)}
	}
	return origin{}
}

func (p *packages) originsOf(expressions []ast.Expr, stack []trace.Frame) (all []origin) {
	for _, e := range expressions {
		all = append(all, p.originOf(e, stack))
	}
	return all
}

// mostFollowed bounds the variables that are followed for one expression. Each branch that appends to a list doubles the ways back.
const mostFollowed = 300

// originOfVariable takes the last place before a use at which a variable of that name gets a value.
func (p *packages) originOfVariable(use *ast.Ident, stack []trace.Frame) origin {
	if p.followed++; p.followed > mostFollowed {
		return origin{}
	}
	function := p.functionAt(stack[0])
	isIt := func(name *ast.Ident) bool { return name.Name == use.Name }
	isTarget := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return ok && isIt(name)
	}
	for _, node := range slices.Backward(slices.Collect(ast.Preorder(function))) {
		if loop, ok := node.(*ast.RangeStmt); ok && loop.X.End() < use.Pos() && use.Pos() < loop.End() && isTarget(loop.Value) {
			return p.originOf(loop.X, stack).then(anItem)
		}
		if node.End() > use.Pos() {
			continue
		}
		switch n := node.(type) {
		case *ast.AssignStmt:
			if i := slices.IndexFunc(n.Lhs, isTarget); i == 0 || i > 0 && len(n.Lhs) == len(n.Rhs) {
				if !isSkippable(function, n, use) {
					return p.originOf(n.Rhs[i], stack)
				}
				return p.originOf(n.Rhs[i], stack).or(p.originOfVariable(&ast.Ident{Name: use.Name, NamePos: n.Pos()}, stack))
			} else if i >= 0 {
				return origin{}
			}
		case *ast.ValueSpec:
			if i := slices.IndexFunc(n.Names, isIt); i >= 0 && len(n.Names) == len(n.Values) {
				return p.originOf(n.Values[i], stack)
			} else if i >= 0 {
				return origin{typeName: lastName(n.Type)}
			}
		case *ast.Field:
			if i := slices.IndexFunc(n.Names, isIt); i >= 0 {
				given := p.originOfArgument(function, n.Names[i], stack[1:])
				if len(given.fields) == 0 {
					given.typeName = lastName(n.Type)
					return given
				}
				return given.or(origin{typeName: lastName(n.Type)})
			}
		}
	}
	return origin{}
}

// isSkippable reports whether an assignment is in a branch that ends before a use.
func isSkippable(function *ast.FuncDecl, assignment *ast.AssignStmt, use *ast.Ident) bool {
	return slices.ContainsFunc(slices.Collect(ast.Preorder(function)), func(node ast.Node) bool {
		_, branches := node.(*ast.IfStmt)
		return branches && node.Pos() < assignment.Pos() && assignment.End() < node.End() && node.End() < use.Pos()
	})
}

// originOfArgument follows a parameter or a receiver into the line that calls the function.
func (p *packages) originOfArgument(function *ast.FuncDecl, parameter *ast.Ident, callers []trace.Frame) origin {
	if len(callers) == 0 {
		return origin{}
	}
	for _, node := range p.nodesAt(callers[0]) {
		call, ok := node.(*ast.CallExpr)
		if !ok || lastName(call.Fun) != function.Name.Name {
			continue
		}
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && slices.Contains(namesIn(function.Recv), parameter) {
			return p.originOf(method.X, callers)
		}
		if i := slices.Index(namesIn(function.Type.Params), parameter); i >= 0 && i < len(call.Args) {
			return p.originOf(call.Args[i], callers)
		}
	}
	// A function literal has a frame of its own, before that of the function around it.
	if p.spans(function, callers[0]) {
		return p.originOfArgument(function, parameter, callers[1:])
	}
	return origin{}
}

func namesIn(list *ast.FieldList) (names []*ast.Ident) {
	if list != nil {
		for _, field := range list.List {
			names = append(names, field.Names...)
		}
	}
	return names
}

// lastName is Pod for *corev1.Pod.
func lastName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return lastName(e.X)
	}
	return ""
}
