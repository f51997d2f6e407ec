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
	if kind, name, who := neverGiven(f.Run, f.Message); lacked == "" && name != "" && r.Action == installing && f.Check == check.ErrorLoop {
		missing := kind + " " + name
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

var (
	notFound = regexp.MustCompile(`([\w.-]+) \\?"([^"\\]+)\\?" not found`)
	// inOwnWords is how operators say the same.
	inOwnWords = regexp.MustCompile(`(?i)not found|(to|not) find|not exist|missing`)
)

// neverGiven returns the object that an error of a run says is missing, if that was never there, and who wants it.
// One that is named after a sample is the operator's own to make, unless it is a Node.
func neverGiven(run *check.Outcome, message string) (kind, name, who string) {
	var applied []*unstructured.Unstructured
	for _, s := range run.Plan.Steps {
		if s.Object != nil {
			applied = append(applied, s.Object)
		}
	}
	kind, name = missedIn(message, applied)
	switch {
	case name == "" || slices.ContainsFunc(run.Created, func(o trace.Ref) bool { return o.Name == name }):
		return "", "", ""
	case slices.ContainsFunc(applied, func(o *unstructured.Unstructured) bool { return reference.Mentions(o.Object, name) }):
		return kind, name, "a sample names"
	case kind != "Node" && kind != "nodes" && slices.ContainsFunc(applied, func(o *unstructured.Unstructured) bool { return strings.Contains(name, o.GetName()) }):
		return "", "", ""
	}
	return kind, name, "the operator needs"
}

// missedIn returns the object that an error says is missing.
func missedIn(message string, applied []*unstructured.Unstructured) (kind, name string) {
	if found := notFound.FindStringSubmatch(message); found != nil {
		return found[1], found[2]
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(` "'/\:,()`, r) })
	for _, o := range applied {
		for _, name := range reference.Names(o.Object["spec"]) {
			if name != o.GetName() && slices.Contains(words, name) && inOwnWords.MatchString(message) {
				return "Secret or ConfigMap", name
			}
		}
	}
	return "", ""
}
