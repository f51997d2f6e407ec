package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// leftMark finds something that an operator has written on one of the cluster's own objects, such as
// a taint on a Node, and writes on none in a fresh install. States leave those objects out.
func leftMark(o *Outcome, lab Lab) *Failure {
	marks := lab.Rules().sift(History, marksIn(o))
	if len(marks) == 0 {
		return nil
	}
	fresh := freshLike(o, *o.End, lab)
	if fresh == nil {
		return nil
	}
	usual := marksIn(fresh)
	if marks = slices.DeleteFunc(marks, func(d state.Difference) bool {
		return slices.ContainsFunc(usual, func(other state.Difference) bool { return other.Object.Kind == d.Object.Kind && other.Path == d.Path })
	}); len(marks) == 0 {
		return nil
	}
	f, d := mostTellingOf(History, o, "a fresh install", marks)
	f.Message = fmt.Sprintf("%s of %s stays %s, though in a fresh install of the same objects the operator leaves it %s", d.Path, d.Object, d.Show(d.Is), d.Show(d.Was))
	return f
}

// marksIn returns how the operators' writes to the cluster's Nodes, Namespaces and ServiceAccounts leave those in the end.
func marksIn(o *Outcome) (marks []state.Difference) {
	var ledger state.Ledger
	var writes []*trace.Change
	for _, c := range o.History[:o.End.Changes] {
		if c.Object.Group != "" || !slices.Contains([]string{"Node", "Namespace", "ServiceAccount"}, c.Object.Kind) {
			continue
		}
		if ledger.Add(c, false); c.By.Role == trace.ByOperator && c.Old != nil && c.New != nil {
			writes = append(writes, c)
		}
	}
	type field struct {
		object trace.Ref
		path   string
	}
	seen := map[field]bool{}
	for _, c := range writes {
		r := ledger.Get(c.Object)
		if r.Object == nil || r.Creator != trace.ByCluster {
			continue
		}
		written := state.Changed(c)
		for _, d := range state.Diff(c.Object, r.Lasting(c.Old), r.Lasting(r.Object)) {
			if at := (field{d.Object, d.Path}); !seen[at] && slices.ContainsFunc(written, func(w state.Difference) bool { return w.Path == d.Path }) {
				marks = append(marks, d)
			}
		}
		// Only the first write of a field has what the cluster had there.
		for _, d := range written {
			seen[field{d.Object, d.Path}] = true
		}
	}
	return marks
}
