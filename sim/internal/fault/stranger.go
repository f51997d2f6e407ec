package fault

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// The variants of the faults that change objects.
const (
	edit   = "edit"
	remove = "delete"
)

// stranger is the writer of what an entry of a fault changes.
func stranger(entry *trace.Entry) apiserver.Writer {
	return world.Writer("another-writer", trace.Writer{Role: trace.ByFault, Name: "another writer"}, entry)
}

// isChild reports whether an operator made an object for an owner, and it is not being deleted.
func isChild(r *state.Record) bool {
	return r.Creator == trace.ByOperator && r.Object.GetDeletionTimestamp() == nil && state.OwnerOf(r.Object) != nil
}

func nameOfRecord(r *state.Record) string { return r.Ref.String() }

// send records a strike, and makes its request as a stranger. build is given the object's resource.
func (in *Injector) send(d *schedule.Departure, object trace.Ref, build func(schema.GroupVersionResource) *apiserver.Request) {
	if served, ok := in.ResourceOf(object); ok {
		q := build(served.GVR)
		q.By = stranger(in.Record(d, &trace.Entry{Object: object, Verb: q.Verb, Subresource: q.Subresource, Version: in.Server.Version()}))
		in.Perform(func() { in.Server.Serve(q) }, func() {})
	}
}

func (in *Injector) delete(d *schedule.Departure, object trace.Ref) {
	in.send(d, object, func(served schema.GroupVersionResource) *apiserver.Request {
		options := &metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}
		return world.NewRequest("delete", served, object, runtime.ContentTypeJSON, options)
	})
}

// tellChange says what a stranger's request did.
func tellChange(e *trace.Entry) string {
	if len(e.Changes) > 0 {
		return "someone " + phrase.Change(e.Changes[0])
	}
	return "someone tries to change " + e.Object.String()
}
