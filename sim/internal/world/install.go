package world

import (
	"encoding/json"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// install creates the objects of the operators' manifests, and notes which the cluster refused.
func (w *World) install() {
	w.host.Cluster = w.Truth
	for _, operator := range w.Operators {
		for _, object := range operator.Installed {
			if problem := installOne(w.Server, object); problem != "" {
				w.host.Note(fmt.Sprintf("The %s %s of the manifests is left out: %s.", object.GetKind(), object.GetName(), problem))
			}
		}
	}
}

// Remarks returns what the run has shown about a real main.
func (w *World) Remarks() trace.Remarks { return w.host.Remarks() }

func installOne(server *apiserver.Server, object *unstructured.Unstructured) (problem string) {
	kind := object.GroupVersionKind()
	resource, ok := server.ResourceFor(kind.GroupKind())
	if !ok {
		return "the simulated cluster lacks its kind"
	}
	body, err := object.MarshalJSON()
	if err != nil {
		return err.Error()
	}
	response := server.Serve(&apiserver.Request{
		Verb: "create", GVR: kind.GroupVersion().WithResource(resource.GVR.Resource), Namespace: object.GetNamespace(), Query: map[string][]string{},
		ContentType: runtime.ContentTypeJSON, Accept: runtime.ContentTypeJSON, Body: body, By: apiserver.Writer{Manager: "kubectl-create"},
	})
	if response.Code < http.StatusBadRequest || response.Code == http.StatusConflict {
		return ""
	}
	// The operator's own webhook is not up. An installation creates its configuration last.
	if typed, _, err := scheme.Codecs.UniversalDeserializer().Decode(body, nil, nil); err == nil && response.Code == http.StatusInternalServerError {
		server.Preload(resource, typed.(kinds.Object))
		return ""
	}
	var status metav1.Status
	_ = json.Unmarshal(response.Body, &status) // The server answers every failure with a Status.
	return status.Message
}
