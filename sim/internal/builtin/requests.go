package builtin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

// A call is a request that the server takes in encoded form only. A patch is a forced apply.
type call struct {
	verb, subresource string
	body, result      any
}

// request makes a call on the object that k names, under a version of its kind.
func (a *Actor) request(k key, version string, c call) (err error) {
	r := &apiserver.Request{
		Verb: c.verb, GVR: k.resource.GVR.GroupResource().WithVersion(version), Namespace: k.namespace, Name: k.name,
		Subresource: c.subresource, ContentType: runtime.ContentTypeJSON, Accept: runtime.ContentTypeJSON, By: a.writer,
	}
	if c.verb == "patch" {
		r.ContentType, r.Query = string(types.ApplyYAMLPatchType), url.Values{"force": {"true"}, "fieldManager": {a.writer.Manager}}
	}
	if c.body != nil {
		if r.Body, err = json.Marshal(c.body); err != nil {
			return err
		}
	}
	switch response := a.set.server.Serve(r); {
	case response.Code >= http.StatusBadRequest:
		refusal := &apierrors.StatusError{}
		if err := json.Unmarshal(response.Body, &refusal.ErrStatus); err != nil {
			return err
		}
		return refusal
	case c.result != nil:
		return json.Unmarshal(response.Body, c.result)
	}
	return nil
}

// A scalable is an object that a reference names, with its scale subresource.
type scalable struct {
	key
	version string
	scale   autoscalingv1.Scale
}

// readScale returns nil if the object is missing. Its errors are in the real controllers' words.
func (a *Actor) readScale(namespace, apiVersion, kind, name string) (*scalable, error) {
	named := schema.FromAPIVersionAndKind(apiVersion, kind)
	resource, ok := a.resolve(apiVersion, kind)
	if !ok {
		return nil, fmt.Errorf("no matches for kind %q in version %q", kind, named.GroupVersion())
	}
	s := &scalable{key: key{resource, namespace, name}, version: named.Version}
	if a.cache.entries[s.key] == nil {
		return nil, nil
	}
	err := a.request(s.key, s.version, call{verb: "get", subresource: "scale", result: &s.scale})
	if apierrors.IsNotFound(err) {
		err = fmt.Errorf("%s does not implement the scale subresource", resource.GVR.GroupResource())
	}
	return s, err
}
