package check

import (
	"context"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// HeldLock asks about a Lease that is still held in the end and never expires, where a fresh install holds fewer.
// States leave Leases out. The operator may have its own way to break a lock, so this is always a question.
const HeldLock Name = "held-lock"

var heldLock = &Check{Name: HeldLock, OptIn: true, AtEnd: noteLocks, Judge: func(o *Outcome, lab Lab) []*Failure {
	if len(o.Locks) == 0 {
		return nil
	}
	// They are counted, since a name may hold a UID.
	fresh := freshLike(o, *o.End, lab)
	if fresh == nil || len(o.Locks) <= len(fresh.Locks) {
		return nil
	}
	lock := o.Locks[slices.IndexFunc(o.Locks, func(held trace.Ref) bool { return !slices.Contains(fresh.Locks, held) })]
	return []*Failure{{
		Check: HeldLock, Cause: lock.Kind, Object: lock, Run: o, Entries: o.End.Entries, Question: true, Compared: true,
		Message: fmt.Sprintf("%s is still held at the end and never expires, though a fresh install of the same objects leaves no such lock", lock),
	}}
}}

func noteLocks(v *View) []*Failure {
	leases := &unstructured.UnstructuredList{}
	leases.SetGroupVersionKind(coordinationv1.SchemeGroupVersion.WithKind("LeaseList"))
	if err := v.Ask(HeldLock, "the list of Leases", func(ctx context.Context, cluster client.Reader) error { return cluster.List(ctx, leases) }); err != nil {
		v.Reject(err)
	}
	v.Outcome.Locks = nil
	for _, lease := range leases.Items {
		if spec := mapAt(lease.Object, "spec"); spec["holderIdentity"] != nil && spec["holderIdentity"] != "" && spec["leaseDurationSeconds"] == nil {
			v.Outcome.Locks = append(v.Outcome.Locks, trace.Ref{Group: coordinationv1.GroupName, Kind: "Lease", Namespace: lease.GetNamespace(), Name: lease.GetName()})
		}
	}
	return nil
}
