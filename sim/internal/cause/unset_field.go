package cause

import (
	"fmt"
	"go/ast"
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
	kind         reflect.Kind
}

var misuses = []misuse{
	{"nil pointer dereference", "follows that nil pointer", reflect.Pointer},
	{"assignment to entry in nil map", "writes into that nil map", reflect.Map},
	{"with length 0", "takes an item of that empty list", reflect.Slice},
}

// unsetField finds the field that a panicking line takes for granted, and the object that lacked it when the reconcile read it.
func unsetField(q *inquiry) *found {
	panicked := entries(q.Trace).where(isPanic).first()
	if q.Check != "panic" || panicked == nil || len(panicked.Stack) == 0 {
		return nil
	}
	i := slices.IndexFunc(misuses, func(m misuse) bool { return strings.Contains(panicked.Detail, m.message) })
	if i < 0 {
		return nil
	}
	m, source := misuses[i], readPackages(panicked.Stack)
	reads := entries(q.Trace).in(panicked.Reconcile).where(isKind(trace.Read))
	for _, operand := range m.operandsIn(source.nodesAt(panicked.Stack[0])) {
		from := source.originOf(operand, panicked.Stack)
		for _, read := range slices.Backward(reads) {
			for _, object := range read.Held {
				if path := m.unsetIn(object, from); path != "" {
					ref := trace.Ref{Kind: read.Object.Kind, Namespace: object.GetNamespace(), Name: object.GetName()}
					return &found{lines: slices.Concat(linesOf(panicked), linesOf(read)), text: fmt.Sprintf(
						"The %s gave %s with no %s, and %s %s.", verb(read)+at(read), ref, path, panicked.Stack[0], m.act)}
				}
			}
		}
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
		case *ast.IndexExpr:
			indexed = n.X
		}
		if pointer != nil && m.kind == reflect.Pointer {
			operands = append(operands, pointer)
		} else if indexed != nil && m.kind != reflect.Pointer {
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
		doubtful := i == 0 && from.typeName != "" || strings.HasSuffix(from.typeName, "List") || i == len(from.fields)-1
		if path, unset := m.follow(value, from.fields[i:]); unset && (fits || !doubtful) {
			return strings.TrimPrefix(path, ".")
		}
		if field == "Spec" || field == "Status" {
			break
		}
	}
	return ""
}

// follow goes down the Go fields of a value, and names them as JSON does.
func (m misuse) follow(value reflect.Value, fields []string) (path string, unset bool) {
	if len(fields) == 0 {
		return "", value.Kind() == m.kind && (value.IsNil() || m.kind == reflect.Slice && value.Len() == 0)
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
		if name, _, _ := strings.Cut(value.Type().FieldByIndex(field.Index[:depth+1]).Tag.Get("json"), ","); name != "" {
			path += "." + name
		}
	}
	rest, unset := m.follow(inner, fields[1:])
	return path + rest, unset
}
