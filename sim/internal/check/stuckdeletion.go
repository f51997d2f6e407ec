package check

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/state"
)

// StuckDeletion fails when an object waits, at rest, on a finalizer that no step added.
const StuckDeletion Name = "stuck-deletion"

var stuckDeletion = &Check{Name: StuckDeletion, Causes: true, AtRest: stillTerminating}

// stillTerminating passes over an object whose dependent is held by a step's finalizer, which rightly waits for that.
func stillTerminating(v *View) []*Failure {
	ledger := v.Ledger
	terminating := ledger.Live(func(r *state.Record) bool { return r.Object.GetDeletionTimestamp() != nil })
	excused := map[*state.Record]bool{}
	for _, r := range terminating {
		if slices.ContainsFunc(r.Object.GetFinalizers(), func(f string) bool { return slices.Contains(r.UserFinalizers, f) && !isClusters(f) }) {
			excuseOwners(ledger, r, excused)
		}
	}
	var failures []*Failure
	for _, r := range terminating {
		left := slices.DeleteFunc(slices.Clone(r.Object.GetFinalizers()), func(f string) bool {
			return isClusters(f) || slices.Contains(r.UserFinalizers, f)
		})
		if len(left) > 0 && !excused[r] {
			slices.Sort(left)
			failures = append(failures, &Failure{
				Check: StuckDeletion, Cause: r.Ref.Kind + " " + phrase.Gist(left[0]), Object: r.Ref, Field: "metadata.finalizers",
				Message: fmt.Sprintf("%s is still terminating at rest: nobody removes the finalizer %s", r.Ref, phrase.List(left)),
			})
		}
	}
	return failures
}

func excuseOwners(ledger *state.Ledger, r *state.Record, excused map[*state.Record]bool) {
	for _, reference := range r.Object.GetOwnerReferences() {
		if owner := ledger.ByUID(reference.UID); owner != nil && !excused[owner] {
			excused[owner] = true
			excuseOwners(ledger, owner, excused)
		}
	}
}

// isClusters reports whether a built-in controller removes the finalizer. If it
// has not, the cause is another object, or that the controller is switched off.
func isClusters(finalizer string) bool {
	domain, _, _ := strings.Cut(finalizer, "/")
	return finalizer == metav1.FinalizerDeleteDependents || finalizer == metav1.FinalizerOrphanDependents ||
		domain == "kubernetes.io" || domain == "batch.kubernetes.io" || domain == "customresourcecleanup.apiextensions.k8s.io"
}
