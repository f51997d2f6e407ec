package cause

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A misuse is a way in which an unset field makes a line panic.
type misuse struct {
	message, act string
	kinds        []reflect.Kind
}

var misuses = []misuse{
	{"nil pointer dereference", "follows that nil pointer", []reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Func}},
	{"assignment to entry in nil map", "writes into that nil map", []reflect.Kind{reflect.Map}},
	{"with length 0", "takes an item of that empty list", []reflect.Kind{reflect.Slice}},
}

// refusal is a call of panic under a test for nil.
var refusal = misuse{act: "panics on purpose without it", kinds: []reflect.Kind{reflect.Pointer, reflect.Map, reflect.Slice}}

// unsetField finds the field that a panicking line takes for granted, and the object that lacked it when the code was given it,
// or else the reconciler that lacks it.
func unsetField(q *inquiry) *found {
	panicked := entries(q.Trace).where(isPanic).first()
	if q.Check != "panic" || panicked == nil || len(panicked.Stack) == 0 {
		return nil
	}
	source := readPackages(panicked.Stack)
	nodes := source.nodesAt(panicked.Stack[0])
	m, operands := refusal, testedForNil(nodes)
	if i := slices.IndexFunc(misuses, func(m misuse) bool { return strings.Contains(panicked.Detail, m.message) }); i >= 0 {
		m, operands = misuses[i], misuses[i].operandsIn(nodes)
	}
	var origins []origin
	for _, operand := range operands {
		source.followed = 0
		origins = append(origins, source.originOf(operand, panicked.Stack).readings()...)
	}
	inputs := inputsOf(q.Trace, panicked)
	for _, from := range origins {
		for _, input := range slices.Backward(inputs) {
			for _, object := range input.Held {
				if path := m.unsetIn(object, from); path != "" {
					ref := trace.Ref{Kind: input.Object.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
					return &found{lines: slices.Concat(linesOf(panicked), linesOf(input)), text: fmt.Sprintf(
						"%s, and %s %s.", giving(input, ref.String()+" with no "+path), panicked.Stack[0], m.act)}
				}
			}
		}
	}
	return m.unsetInReconciler(panicked, origins)
}

// unsetInReconciler finds a field that the setup has left out, such as a recorder that only the tests set.
func (m misuse) unsetInReconciler(panicked *trace.Entry, origins []origin) *found {
	if panicked.Reconcile == nil {
		return nil
	}
	reconciler := reflect.Indirect(reflect.ValueOf(panicked.Reconcile.Reconciler))
	for _, from := range origins {
		if _, unset := m.follow(reconciler, from.fields); unset && from.typeName == reconciler.Type().Name() {
			return &found{lines: linesOf(panicked), text: fmt.Sprintf("The field %s of the reconciler %s is not set, and %s %s.",
				strings.ReplaceAll(strings.Join(from.fields, "."), "."+anItem, anItem), from.typeName, panicked.Stack[0], m.act)}
		}
	}
	return nil
}

// inputsOf returns the reads of the reconcile that panicked. For a panic outside any, it returns the last notification and the reads since.
func inputsOf(all entries, panicked *trace.Entry) entries {
	if panicked.Reconcile != nil {
		return all.in(panicked.Reconcile).where(isKind(trace.Read))
	}
	move := all.before(panicked).where((*trace.Entry).IsMove).last()
	if move == nil || move.Kind != trace.Notification {
		return nil
	}
	return append(entries{move}, all.before(panicked).after(move).where(isKind(trace.Read))...)
}

func giving(input *trace.Entry, what string) string {
	if input.Kind == trace.Notification {
		return "An event gave " + what + " to a handler of " + input.Text
	}
	return "The " + verb(input) + at(input) + " gave " + what
}

// testedForNil returns what the statement just around a call of panic has found to be nil.
func testedForNil(nodes []ast.Node) []ast.Expr {
	var condition ast.Expr
	for _, node := range nodes {
		switch n := node.(type) {
		case *ast.IfStmt:
			if condition = nil; slices.Contains(nodes, ast.Node(n.Body)) {
				condition = n.Cond
			}
		case *ast.CallExpr:
			if lastName(n.Fun) == "panic" && condition != nil {
				return nilIn(condition)
			}
		}
	}
	return nil
}

func nilIn(condition ast.Expr) []ast.Expr {
	switch e, ok := ast.Unparen(condition).(*ast.BinaryExpr); {
	case !ok:
	case e.Op == token.LAND || e.Op == token.LOR:
		return append(nilIn(e.X), nilIn(e.Y)...)
	case e.Op == token.EQL && lastName(e.Y) == "nil":
		return []ast.Expr{e.X}
	}
	return nil
}

// operandsIn returns the expressions that the nodes use in that way, but for those that they compare with something.
func (m misuse) operandsIn(nodes []ast.Node) (operands []ast.Expr) {
	compared := map[string]bool{}
	for _, node := range nodes {
		var pointer, indexed ast.Expr
		switch n := node.(type) {
		case *ast.BinaryExpr:
			compared[types.ExprString(n.X)] = true
		case *ast.StarExpr:
			pointer = n.X
		case *ast.SelectorExpr:
			pointer = n.X
		case *ast.CallExpr:
			pointer = n.Fun
		case *ast.IndexExpr:
			indexed = n.X
		}
		if pointer != nil && m.kinds[0] == reflect.Pointer {
			operands = append(operands, pointer)
		} else if indexed != nil && m.kinds[0] != reflect.Pointer {
			operands = append(operands, indexed)
		}
	}
	return slices.DeleteFunc(operands, func(e ast.Expr) bool {
		return compared[types.ExprString(e)] || compared["len("+types.ExprString(e)+")"]
	})
}

// unsetIn returns the path of the field that an origin stands for, if the object may be its variable and lacks that field.
// The variable may also hold the object, as a list does. A single field says too little unless the object's type is known.
func (m misuse) unsetIn(object metav1.Object, from origin) string {
	value := reflect.ValueOf(object)
	typeName := reflect.Indirect(value).Type().Name()
	for i, field := range from.fields {
		fits := i == 0 && from.typeName == typeName || i == 2 && from.typeName == typeName+"List"
		doubtful := i == 0 && from.typeName != "" || strings.HasSuffix(from.typeName, "List") || i == len(from.fields)-1 || field == "ObjectMeta"
		if path, unset := m.follow(value, from.fields[i:]); unset && (fits || !doubtful) {
			return strings.TrimPrefix(path, ".")
		}
		if field == "Spec" || field == "Status" {
			break
		}
	}
	if paths := m.unsetInParts(value, reflect.Indirect(value).Type().PkgPath(), from); len(paths) == 1 && from.typeName != typeName {
		return strings.TrimPrefix(paths[0], ".")
	}
	return ""
}

// unsetInParts is for a variable of one of the types that an API package builds its objects from. It returns the paths at which a part of that type lacks the field.
func (m misuse) unsetInParts(value reflect.Value, api string, from origin) (paths []string) {
	below := func(step string, inner reflect.Value) {
		for _, rest := range m.unsetInParts(inner, api, from) {
			paths = append(paths, step+rest)
		}
	}
	switch value = reflect.Indirect(value); {
	case value.Kind() == reflect.Slice:
		for i := range value.Len() {
			below(fmt.Sprintf("[%d]", i), value.Index(i))
		}
	case value.Kind() != reflect.Struct || value.Type().PkgPath() != api:
	case value.Type().Name() == from.typeName:
		if path, unset := m.follow(value, from.fields); unset {
			paths = append(paths, path)
		}
	default:
		for i := range value.NumField() {
			below(stepTo(value.Type().Field(i)), value.Field(i))
		}
	}
	return paths
}

// stepTo is empty for a field that JSON inlines.
func stepTo(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return strings.TrimSuffix("."+name, ".")
}

// follow goes down the Go fields of a value, and names them as JSON does.
func (m misuse) follow(value reflect.Value, fields []string) (path string, unset bool) {
	if len(fields) == 0 {
		return "", slices.Contains(m.kinds, value.Kind()) && (value.IsNil() || value.Kind() == reflect.Slice && value.Len() == 0)
	}
	if value = reflect.Indirect(value); value.Kind() == reflect.Slice && fields[0] == anItem {
		for i := range value.Len() {
			if rest, unset := m.follow(value.Index(i), fields[1:]); unset {
				return fmt.Sprintf("[%d]%s", i, rest), true
			}
		}
	}
	if value.Kind() != reflect.Struct {
		return "", false
	}
	field, ok := value.Type().FieldByName(fields[0])
	inner, err := value.FieldByIndexErr(field.Index)
	if !ok || err != nil {
		return "", false
	}
	// A promoted field has the structs that embed it before it.
	for depth := range field.Index {
		path += stepTo(value.Type().FieldByIndex(field.Index[:depth+1]))
	}
	rest, unset := m.follow(inner, fields[1:])
	return path + rest, unset
}
