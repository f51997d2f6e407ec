package hunt

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// excuses reports whether a failure follows from something that is not simulated. That
// leaves the verdict open only if the samples need it as they are.
func (r *runner) excuses(t trial, f *check.Failure) bool {
	lacked, asGiven := phrase.List(f.Run.Remarks.Lacked(f.Message)), t.Sort == workload.Lifecycle && t.Change == nil
	if object, who := neverGiven(f.Run, f.Message); lacked == "" && who != "" && r.Action == installing && f.Check == check.ErrorLoop {
		missing := object.Kind + " " + object.Name
		r.Excuse(f, missing, who+" the "+missing+", which nothing makes", "Add that to the samples")
		return true
	}
	if missed := f.Run.Remarks.Missed; lacked == "" && len(missed) > 0 && r.Action == installing && f.Check == check.ErrorLoop {
		files := phrase.List(missed)
		r.Excuse(f, files, "the operator looked for "+files+", which its image may hold", "Supply that under `files` in reconsim.yaml")
		return true
	}
	// If the samples do without the other program, nothing suggests that the operator relies on it.
	if f.Grantor != "" && r.Action == installing && !leavesWorkWhole(f) {
		r.Excuse(f, "grant by "+f.Grantor, "the samples need a right that the account "+f.Grantor+" can grant", "Name a file with the binding in a further --manifests")
		return true
	}
	if lacked == "" || asGiven {
		return r.Excused(f)
	}
	r.cannotJudge(t, lacked, "the operator needs "+lacked+", which is not simulated")
	return true
}

// neverGiven returns the object that an error of a run says is missing, if that was never there, and who wants it.
// One that is named after a sample is the operator's own to make, unless it is a Node.
func neverGiven(run *check.Outcome, message string) (_ reference.Missing, who string) {
	var applied []*unstructured.Unstructured
	for _, s := range run.Plan.Steps {
		if s.Object != nil {
			applied = append(applied, s.Object)
		}
	}
	m := missedIn(message, applied)
	switch {
	case m.Name == "" || slices.ContainsFunc(run.Created, func(o trace.Ref) bool { return o.Name == m.Name }):
		return reference.Missing{}, ""
	case slices.ContainsFunc(applied, func(o *unstructured.Unstructured) bool { return reference.Mentions(o.Object, m.Name) }):
		return m, "a sample names"
	case !m.Is("Node") && slices.ContainsFunc(applied, func(o *unstructured.Unstructured) bool { return strings.Contains(m.Name, o.GetName()) }):
		return reference.Missing{}, ""
	}
	return m, "the operator needs"
}

// inOwnWords is how operators say that an object was not found.
var inOwnWords = regexp.MustCompile(`(?i)not found|(to|not) find|not exist|missing`)

// missedIn returns the object that an error says is missing.
func missedIn(message string, applied []*unstructured.Unstructured) reference.Missing {
	if missing := reference.MissingIn(message); missing != nil {
		return missing[0]
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(` "'/\:,()`, r) })
	for _, o := range applied {
		for _, name := range reference.Names(o.Object["spec"]) {
			if name != o.GetName() && slices.Contains(words, name) && inOwnWords.MatchString(message) {
				return reference.Missing{Kind: "Secret or ConfigMap", Name: name}
			}
		}
	}
	return reference.Missing{}
}
