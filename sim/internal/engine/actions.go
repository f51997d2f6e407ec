package engine

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// recordAction may be called on any goroutine.
func (r *run) recordAction(c *call) {
	if r.Spec.Actions && c.request != nil {
		action := r.actionOf(c.request)
		r.post(func() { r.Result.Actions = append(r.Result.Actions, action) })
	}
}

// actionOf returns a request as client-go's fakes would have recorded it.
func (r *run) actionOf(q *apiserver.Request) clienttesting.Action {
	options := metav1.ListOptions{
		LabelSelector: q.Query.Get("labelSelector"), FieldSelector: q.Query.Get("fieldSelector"), ResourceVersion: q.Query.Get("resourceVersion"),
	}
	switch q.Verb {
	case "get":
		return clienttesting.NewGetSubresourceAction(q.GVR, q.Namespace, q.Subresource, q.Name)
	case "list":
		return clienttesting.NewListAction(q.GVR, q.GVR.GroupVersion().WithKind(r.kindOf(q.GVR).Kind), q.Namespace, options)
	case "watch":
		return clienttesting.NewWatchAction(q.GVR, q.Namespace, options)
	case "create":
		return clienttesting.NewCreateSubresourceAction(q.GVR, q.Name, q.Subresource, q.Namespace, r.objectIn(q))
	case "update":
		return clienttesting.NewUpdateSubresourceAction(q.GVR, q.Subresource, q.Namespace, r.objectIn(q))
	case "patch":
		patchType, _, _ := strings.Cut(q.ContentType, ";")
		return clienttesting.NewPatchSubresourceAction(q.GVR, q.Namespace, q.Name, types.PatchType(patchType), q.Body, q.Subresource)
	case "delete":
		return clienttesting.NewDeleteSubresourceAction(q.GVR, q.Subresource, q.Namespace, q.Name)
	default:
		return clienttesting.NewDeleteCollectionAction(q.GVR, q.Namespace, options)
	}
}

// objectIn returns a request's body, as its Go type if the scheme has one, or nil.
func (r *run) objectIn(q *apiserver.Request) runtime.Object {
	obj, err := r.server.Decode(q)
	if err != nil {
		return nil
	}
	if untyped, ok := obj.(runtime.Unstructured); ok {
		typed, err := r.Scheme.New(obj.GetObjectKind().GroupVersionKind())
		if err == nil && runtime.DefaultUnstructuredConverter.FromUnstructured(untyped.UnstructuredContent(), typed) == nil {
			return typed
		}
	}
	return obj
}

// react offers a call to the user's reactors.
func (r *run) react(c *call) (a answer, handled bool) {
	if len(r.Reactors) == 0 || c.request == nil || r.healed.Load() || !r.Schedule.ReactorsActive() {
		return answer{}, false
	}
	obj, handled, err := r.askReactors(r.actionOf(c.request))
	if !handled || c.verb() == "watch" && err == nil || !r.Schedule.React(c.name, c.nth) {
		return answer{}, false
	}
	r.fired(&schedule.Departure{Type: schedule.Reactor, At: c.name}, c.entry)
	r.disturb(time.Now())
	if err == nil {
		return r.answerObject(c, obj), true
	}
	if status := apierrors.APIStatus(nil); !errors.As(err, &status) {
		err = apierrors.NewInternalError(err)
	}
	return r.answerError(c, err), true
}

func (r *run) askReactors(action clienttesting.Action) (obj runtime.Object, handled bool, err error) {
	r.guarded("a reactor", func() {
		for _, reactor := range r.Reactors {
			if reactor.Handles(action) {
				if handled, obj, err = reactor.React(action.DeepCopy()); handled {
					return
				}
			}
		}
	})
	return obj, handled, err
}

// answerObject answers with what a reactor returned, or else with what was sent.
func (r *run) answerObject(c *call, obj runtime.Object) answer {
	if obj == nil {
		obj = r.objectIn(c.request)
	}
	if obj == nil {
		obj = &metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusSuccess}
	}
	obj = obj.DeepCopyObject()
	if gvk, err := apiutil.GVKForObject(obj, r.Scheme); err == nil {
		obj.GetObjectKind().SetGroupVersionKind(gvk)
	}
	body, err := json.Marshal(obj)
	if err != nil {
		return r.answerError(c, apierrors.NewInternalError(err))
	}
	c.entry.Code = http.StatusOK
	return answer{response: httpResponse(&apiserver.Response{Code: http.StatusOK, ContentType: runtime.ContentTypeJSON, Body: body})}
}
