package expression

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/reconsim/reconsim/internal/shape"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// A guess is what an expression's value is known to be. The zero value is anything.
type guess struct {
	shape.Shape
	many bool   // it is a list of such values
	path string // such as Pod.status.phase
	// otherwise is the literal that stands in for an absent value, or nil.
	otherwise any
}

func (g guess) item() guess {
	if g.many {
		return guess{Shape: g.Shape, path: g.path}
	}
	return guess{Shape: g.Item(), path: g.path + "[]"}
}

// A scope holds the variables that stand for objects or their parts.
type scope map[string]guess

func (s scope) with(name string, g guess) scope {
	s = maps.Clone(s)
	s[name] = g
	return s
}

// A fieldChecker follows objects through an expression, and keeps the first mistake: a kind or a field that
// does not exist, or a comparison with a value that the field cannot have. Behind has() or ?, those would pass.
type fieldChecker struct {
	kinds *catalog.Catalog
	err   error
	// namespaces are those that the expression reads by a literal name.
	namespaces []string
}

func checkFields(e ast.Expr, each *Selector, kinds *catalog.Catalog) (namespaces []string, err error) {
	c, variables := fieldChecker{kinds: kinds}, scope{}
	if each != nil {
		variables["self"] = c.objectOf(each.Kind)
	}
	c.visit(e, variables)
	slices.Sort(c.namespaces)
	return slices.Compact(c.namespaces), c.err
}

func (c *fieldChecker) objectOf(kind catalog.Kind) guess {
	known, _ := c.kinds.Shapes.Of(kind.GroupVersionKind) // the catalog names only versions that exist
	return guess{Shape: known.Shape, path: kind.Kind}
}

func (c *fieldChecker) fail(path string, err error) {
	if err != nil && c.err == nil {
		c.err = fmt.Errorf("%s: %w", path, err)
	}
}

func (c *fieldChecker) visit(e ast.Expr, variables scope) guess {
	switch e.Kind() {
	case ast.IdentKind:
		return variables[e.AsIdent()]
	case ast.SelectKind:
		if field := c.field(c.visit(e.AsSelect().Operand(), variables), e.AsSelect().FieldName()); !e.AsSelect().IsTestOnly() {
			return field
		}
	case ast.CallKind:
		return c.call(e.AsCall(), variables)
	case ast.ComprehensionKind:
		return c.loop(e.AsComprehension(), variables)
	case ast.ListKind:
		for _, item := range e.AsList().Elements() {
			c.visit(item, variables)
		}
	default:
	}
	return guess{}
}

func (c *fieldChecker) field(of guess, name string) guess {
	if of.many {
		return guess{}
	}
	field, err := of.Field(name)
	c.fail(of.path, err)
	return guess{Shape: field, path: of.path + "." + name}
}

// loop also covers cel.bind, whose variable is the accumulator of a loop over nothing.
func (c *fieldChecker) loop(loop ast.ComprehensionExpr, variables scope) guess {
	item, start := c.visit(loop.IterRange(), variables).item(), c.visit(loop.AccuInit(), variables)
	variables = variables.with(loop.AccuVar(), start)
	inside := variables.with(loop.IterVar(), guess{}).with(cmp.Or(loop.IterVar2(), loop.IterVar()), item)
	c.visit(loop.LoopStep(), inside)
	if added := appended(loop.LoopStep()); added != nil {
		if each := c.visit(added, inside); !each.many && each.otherwise == nil {
			return guess{Shape: each.Shape, many: true, path: each.path}
		}
	}
	return c.visit(loop.Result(), variables)
}

// appended returns what the step of a filter or a map adds to its list, or nil for any other loop.
func appended(step ast.Expr) ast.Expr {
	switch call := step.AsCall(); call.FunctionName() {
	case operators.Conditional:
		return appended(call.Args()[1])
	case operators.Add:
		if items := call.Args()[1].AsList().Elements(); len(items) == 1 {
			return items[0]
		}
	}
	return nil
}

func (c *fieldChecker) call(call ast.CallExpr, variables scope) guess {
	var target guess
	if call.IsMemberFunction() {
		target = c.visit(call.Target(), variables)
	}
	args := call.Args()
	values := make([]guess, len(args))
	for i, arg := range args {
		values[i] = c.visit(arg, variables)
	}
	switch call.FunctionName() {
	case "get", "list":
		if len(args) > 1 {
			if namespace, _ := args[1].AsLiteral().(types.String); namespace != "" {
				c.namespaces = append(c.namespaces, string(namespace))
			}
		}
		return c.read(args[0], call.FunctionName() == "list")
	case operators.OptSelect, operators.Index, operators.OptIndex:
		if name, isField := args[1].AsLiteral().(types.String); isField {
			return c.field(values[0], string(name))
		}
		return values[0].item()
	case operators.Equals, operators.NotEquals:
		c.compare(values[0], args[1])
		c.compare(values[1], args[0])
	case operators.In:
		for _, item := range args[1].AsList().Elements() {
			c.compare(values[0], item)
		}
		if name, isText := args[0].AsLiteral().(types.String); isText {
			c.field(values[1], string(name))
		}
	case "orValue":
		switch args[0].Kind() {
		case ast.LiteralKind:
			target.otherwise = args[0].AsLiteral()
			return target
		case ast.ListKind, ast.MapKind:
			return target
		default:
		}
	}
	return guess{}
}

func (c *fieldChecker) read(kindName ast.Expr, many bool) guess {
	name, literal := kindName.AsLiteral().(types.String)
	if !literal {
		return guess{}
	}
	kind, err := c.kinds.Named(string(name))
	c.err = cmp.Or(c.err, err)
	objects := c.objectOf(kind)
	objects.many = many
	return objects
}

func (c *fieldChecker) compare(field guess, other ast.Expr) {
	switch literal := other.AsLiteral().(type) {
	case types.String, types.Int, types.Bool:
		if field.otherwise != any(literal) {
			c.fail(field.path, field.CanEqual(literal.Value()))
		}
	}
}
