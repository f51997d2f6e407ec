package cause

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// verb is such as "status update".
func verb(e *trace.Entry) string {
	if e.Kind == trace.Read && e.Verb == "get" {
		return "read"
	}
	return strings.TrimSpace(e.Subresource + " " + e.Verb)
}

// act is such as "status update of Widget demo at widget.go:31".
func act(e *trace.Entry) string {
	switch {
	case e.Verb == "call":
		return fmt.Sprintf("call %q%s", e.Text, at(e))
	case e.Object.Name == "" && e.Verb == "list":
		return "list of each " + e.Object.Kind + at(e)
	case e.Object.Name == "":
		return verb(e) + " of " + phrase.A(e.Object.Kind) + at(e)
	}
	return verb(e) + " of " + e.Object.String() + at(e)
}

func at(e *trace.Entry) string {
	if len(e.Stack) == 0 {
		return ""
	}
	return " at " + e.Stack[0].String()
}

// news is such as "the deletion of Pod a".
func news(c *trace.Change) string {
	switch {
	case c.Old == nil:
		return "the new " + c.Object.String()
	case c.New == nil:
		return "the deletion of " + c.Object.String()
	}
	return "the update of " + c.Object.String()
}

// linesOf returns the line that made an entry. If that is in a helper, which a line of another file calls by name, this line follows.
// If it is in a framework, the project's nearest line does.
func linesOf(e *trace.Entry) []trace.Frame {
	if own := slices.IndexFunc(e.Stack, func(f trace.Frame) bool { return !compat.InDependency(f.File) }); own > 0 {
		return []trace.Frame{e.Stack[0], e.Stack[own]}
	}
	n := min(1, len(e.Stack))
	if len(e.Stack) > 1 && e.Stack[1].File != e.Stack[0].File {
		helper := strings.TrimSuffix(e.Stack[0].Function, "[...]")
		if strings.Contains(e.Stack[1].Source().Code, helper[strings.LastIndex(helper, ".")+1:]+"(") {
			n = 2
		}
	}
	return e.Stack[:n:n]
}

// linesOfBoth returns the lines that made two entries of one reconcile, and then the
// lines of the function in which the ways to them part. What must change is often between those.
func linesOfBoth(a, b *trace.Entry) []trace.Frame {
	if len(a.Stack) == 0 || len(b.Stack) == 0 {
		return append(linesOf(a), linesOf(b)...)
	}
	i, j := len(a.Stack)-1, len(b.Stack)-1
	for i > 0 && j > 0 && a.Stack[i] == b.Stack[j] && a.Stack[i-1].Function == b.Stack[j-1].Function {
		i, j = i-1, j-1
	}
	return []trace.Frame{a.Stack[0], b.Stack[0], a.Stack[i], b.Stack[j]}
}
