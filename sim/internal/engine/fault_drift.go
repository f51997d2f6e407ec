package engine

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// owned returns the live objects that an operator made for an owner.
func (r *run) owned() []*state.Record {
	return r.ledger.Live(func(record *state.Record) bool {
		return record.Creator == trace.ByOperator && record.Object.GetDeletionTimestamp() == nil && state.OwnerOf(record.Object) != nil
	})
}

func recordName(record *state.Record) string { return record.Ref.String() }

func (r *run) strikeDrift(d *schedule.Departure) {
	if record, ok := target(r, d, r.owned(), recordName); ok {
		r.drift(record, d)
	}
}

// drift edits an object if that is asked for and it has something to edit, and else deletes it.
func (r *run) drift(record *state.Record, d *schedule.Departure) {
	object := record.Ref
	resource, ok := r.server.ResourceFor(schema.GroupKind{Group: object.Group, Kind: object.Kind})
	if !ok {
		return
	}
	r.outcome.Drifted = true
	background := metav1.DeletePropagationBackground
	q := newRequest("delete", resource.GVR, object, runtime.ContentTypeJSON, &metav1.DeleteOptions{PropagationPolicy: &background})
	if edit := editOf(record); d.Variant == schedule.Edit && edit != nil {
		q = newRequest("patch", resource.GVR, object, string(types.MergePatchType), edit)
	}
	q.By = faultWriter(r.recordFault(d, &trace.Entry{Object: object, Verb: q.Verb}))
	r.perform(false, func() { r.server.Serve(q) }, func() {})
}

// editOf returns a merge patch such as a person in a hurry would send, or nil.
func editOf(record *state.Record) state.Fields {
	fields := state.Content(record.Object)
	spec, _ := fields["spec"].(state.Fields)
	if replicas, ok := spec["replicas"].(int64); ok {
		return state.Fields{"spec": state.Fields{"replicas": replicas + 1}}
	}
	if data, ok := fields["data"].(state.Fields); ok && record.Ref.Kind == "ConfigMap" {
		return state.Fields{"data": state.Fields{slices.Min(slices.Collect(maps.Keys(data))): "edited by hand"}}
	}
	return nil
}

// newRequest returns a request about one object, with body as its JSON.
func newRequest[T any](verb string, resource schema.GroupVersionResource, object trace.Ref, contentType string, body T) *apiserver.Request {
	data, err := json.Marshal(body)
	if err != nil {
		panic("the body of a " + verb + " of " + object.String() + " has no JSON form: " + err.Error())
	}
	return &apiserver.Request{
		Verb: verb, GVR: resource, Namespace: object.Namespace, Name: object.Name, Query: map[string][]string{},
		ContentType: contentType, Accept: runtime.ContentTypeJSON, Body: data,
	}
}
