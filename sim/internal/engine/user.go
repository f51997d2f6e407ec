package engine

import (
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/truth"
)

// userManager is the field manager of steps.
const userManager = "user"

func userWriter(entry *trace.Entry) apiserver.Writer {
	return apiserver.Writer{Manager: userManager, Tag: &author{Writer: trace.Writer{Role: trace.ByUser, Name: "the user"}, entry: entry}}
}

// act makes a step. One that cannot be made yet is tried again whenever something
// has happened: its target may be on its way, or a webhook's operator down. At
// rest it has its last try.
func (r *run) act(s *step.Step) bool {
	if s.Verb == step.Do {
		return r.do(s)
	}
	for atRest := false; ; {
		err := r.attempt(s)
		switch {
		case r.over || err == nil:
			return !r.over
		case atRest:
			r.judge(r.stalls)
			r.end(Result{Err: &StepError{Step: s, Err: err}})
			return false
		}
		atRest = r.awaitNews()
	}
}

// awaitNews waits until something has changed, and reports whether rest came first.
func (r *run) awaitNews() (atRest bool) {
	serving := r.serving()
	changes := len(r.ledger.History)
	resting := r.resting(r.Quiet)
	r.until(func(now time.Time, idle bool) (reached bool, askAt time.Time) {
		if r.serving() != serving || len(r.ledger.History) != changes && r.progress.Last.Equal(now) {
			return true, now
		}
		atRest, askAt = resting(now, idle)
		return atRest, askAt
	})
	return atRest
}

// serving counts the operators that are up.
func (r *run) serving() int {
	n := 0
	for _, p := range r.running() {
		if p.Ready() {
			n++
		}
	}
	return n
}

func (r *run) attempt(s *step.Step) error {
	q, err := r.requestOf(s)
	if err != nil {
		return err
	}
	entry := r.recordStep(s)
	q.By = userWriter(entry)
	var response *apiserver.Response
	done := false
	r.perform(false, func() { response = r.server.Serve(q) }, func() { done = true })
	if !r.until(func(now time.Time, _ bool) (bool, time.Time) { return done, now.Add(time.Minute) }) {
		return nil
	}
	if response.Err == nil || s.Verb == step.Delete && apierrors.IsNotFound(response.Err) {
		return nil
	}
	entry.Err = response.Err
	return fmt.Errorf("the cluster refuses it: %w", response.Err)
}

// requestOf returns the request that makes a step, or why it has to wait.
func (r *run) requestOf(s *step.Step) (*apiserver.Request, error) {
	gvk := s.Object.GroupVersionKind()
	resource, ok := r.server.ResourceFor(gvk.GroupKind())
	if !ok {
		return nil, fmt.Errorf("the cluster has no kind %s in %s; add the file of its CustomResourceDefinition to the CRDs", gvk.Kind, gvk.GroupVersion())
	}
	object := refOf(resource, truth.Namespace(resource, s.Object.GetNamespace()), s.Object.GetName())
	target, exists := r.server.Get(resource, object.Namespace, object.Name)
	gvr := gvk.GroupVersion().WithResource(resource.GVR.Resource)
	switch s.Verb {
	case step.Delete:
		return newRequest("delete", gvr, object, runtime.ContentTypeJSON, &s.Options), nil
	case step.Patch:
		if !exists {
			return nil, fmt.Errorf("%s never came to exist; apply it first, or check its name and namespace", object)
		}
		q := newRequest("patch", gvr, object, string(types.MergePatchType), struct{}{})
		q.Body = []byte(s.Patch)
		return q, nil
	default:
		return r.applyRequest(s.Object, gvr, object, target)
	}
}

func (r *run) applyRequest(given *unstructured.Unstructured, gvr schema.GroupVersionResource, object trace.Ref, target kinds.Object) (*apiserver.Request, error) {
	if target != nil && target.GetDeletionTimestamp() != nil {
		return nil, fmt.Errorf("%s never finished terminating; it waits for the finalizers %v", object, target.GetFinalizers())
	}
	applied := given.DeepCopy()
	applied.SetNamespace(object.Namespace)
	if err := r.resolveOwners(applied); err != nil {
		return nil, err
	}
	q := newRequest("patch", gvr, object, string(types.ApplyYAMLPatchType), applied.Object)
	q.Query.Set("force", "true")
	q.Query.Set("fieldManager", userManager)
	return q, nil
}

// resolveOwners gives each owner reference that lacks a UID its live owner's.
func (r *run) resolveOwners(obj *unstructured.Unstructured) error {
	references := obj.GetOwnerReferences()
	for i, reference := range references {
		if reference.UID != "" {
			continue
		}
		resource, ok := r.server.ResourceFor(schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind())
		if !ok {
			return errors.New("the cluster has no kind " + reference.Kind + ", which its owner has")
		}
		owner, ok := r.server.Get(resource, truth.Namespace(resource, obj.GetNamespace()), reference.Name)
		if !ok {
			return fmt.Errorf("its owner, %s %s, never came to exist", reference.Kind, reference.Name)
		}
		references[i].UID = owner.GetUID()
		obj.SetOwnerReferences(references)
	}
	return nil
}
