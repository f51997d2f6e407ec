package cause

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// lastingError finds the request or the read whose error a reconcile returns at every try.
func lastingError(q *inquiry) *found {
	if q.Check != "error-loop" {
		return nil
	}
	end := q.run.where(func(e *trace.Entry) bool {
		return e.Kind == trace.End && e.Reconcile.Err != nil && strings.Contains(q.Message, e.Reconcile.Err.Error())
	}).last()
	if end == nil {
		return nil
	}
	returned := end.Reconcile.Err.Error()
	failed := q.run.in(end.Reconcile).where(func(e *trace.Entry) bool {
		return e.Kind == trace.Request && e.Err != nil && strings.Contains(returned, e.Err.Error()) ||
			e.Kind == trace.Read && strings.Contains(returned, notInCache(e.Object).Error())
	}).last()
	if failed == nil {
		return ownError(q.run.in(end.Reconcile), returned)
	}
	f := &found{lines: linesOf(failed), text: fmt.Sprintf("The %s fails, and the reconcile returns that error again and again.", act(failed))}
	last := q.run.before(failed).changing(isOf(failed.Object)).last()
	if last != nil && slices.ContainsFunc(last.Changes, func(c *trace.Change) bool { return c.Object == failed.Object && c.New == nil }) {
		f.evidence, f.text = entries{last}, fmt.Sprintf("%s %s was there, and has been deleted.", f.text, failed.Object)
	}
	return f
}

// ownError finds the line that logs, or else that makes, an error which the pass was not given.
func ownError(pass entries, returned string) *found {
	const own = "The reconcile makes that error itself, and returns it again and again."
	if pass.has(isFailure) {
		return nil // The operator may have put that error into words of its own.
	}
	if log := pass.where(func(e *trace.Entry) bool { return e.Kind == trace.Log && strings.Contains(e.Text, returned) }).first(); log != nil {
		return &found{lines: linesOf(log), text: fmt.Sprintf("%s It first logs the error%s.", own, at(log))}
	}
	var stack []trace.Frame
	for _, e := range pass {
		stack = append(stack, e.Stack...)
	}
	if lines := readPackages(stack).wording(returned); len(lines) == 1 {
		return &found{lines: lines, text: fmt.Sprintf("%s Its words are at %s.", own, lines[0])}
	}
	return nil
}

// wording returns the calls of errors.New and fmt.Errorf whose text comes last in an error, which is where the innermost one stands.
func (p *packages) wording(err string) (lines []trace.Frame) {
	const telling = 12
	latest := 0
	for _, function := range p.functions {
		for node := range ast.Preorder(function) {
			text, _, _ := strings.Cut(errorTextOf(node), "%")
			start := strings.LastIndex(err, text)
			if len(text) < telling || start < latest {
				continue
			}
			if start > latest {
				lines, latest = nil, start
			}
			place := p.files.Position(node.Pos())
			lines = append(lines, trace.Frame{Function: function.Name.Name, File: place.Filename, Line: place.Line})
		}
	}
	return lines
}

func errorTextOf(node ast.Node) (text string) {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) == 0 || !slices.Contains([]string{"errors.New", "fmt.Errorf"}, types.ExprString(call.Fun)) {
		return ""
	}
	if literal, ok := call.Args[0].(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(literal.Value) // The parser has read it.
	}
	return text
}

// notInCache is what controller-runtime answers a read with, since the trace does not record that.
func notInCache(object trace.Ref) error {
	return apierrors.NewNotFound(schema.GroupResource{Group: object.Group, Resource: object.Kind}, object.Name)
}
