package engine

import (
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

// authorize returns the server's refusal of a call that the operator's roles do not allow.
func (r *run) authorize(c *call) *denial {
	if r.Policy == nil {
		return nil
	}
	q := c.request
	asked := rbac.Request{Group: q.GVR.Group, Resource: q.GVR.Resource, Subresource: q.Subresource, Name: q.Name}
	if name, ok := strings.CutPrefix(q.Query.Get("fieldSelector"), "metadata.name="); ok {
		asked.Name = name
	}
	for _, asked.Verb = range r.verbsFor(c) {
		if !r.Policy.Allows(asked) {
			return &denial{asked, apierrors.NewForbidden(q.GVR.GroupResource(), q.Name,
				fmt.Errorf("User %q cannot %s resource %q in API group %q", c.operator, asked.Verb, asked.Path(), asked.Group))}
		}
	}
	return nil
}

// verbsFor returns the verbs that a call needs. An informer falls back from a
// streaming list to a plain one, and an apply may create.
func (r *run) verbsFor(c *call) []string {
	q := c.request
	if q.Verb == "watch" && q.Query.Get("sendInitialEvents") == "true" {
		return []string{"list", "watch"}
	}
	if q.Verb == "patch" && q.Subresource == "" && strings.HasPrefix(q.ContentType, string(types.ApplyYAMLPatchType)) {
		kind := r.kindOf(q.GVR)
		if resource, ok := r.server.ResourceFor(schema.GroupKind{Group: kind.Group, Kind: kind.Kind}); ok {
			if _, exists := r.server.Get(resource, q.Namespace, q.Name); !exists {
				return []string{"patch", "create"}
			}
		}
	}
	return []string{q.Verb}
}

// A denial is the server's error for a request that no role allows.
type denial struct {
	asked rbac.Request
	*apierrors.StatusError
}

func (d *denial) failure(c *call) *checks.Failure {
	group := d.asked.Group
	if group == "" {
		group = `""`
	}
	return &checks.Failure{
		Check: checks.Forbidden, Cause: d.asked.Verb + " " + d.asked.Path() + " " + group, Object: c.entry.Object,
		Message: fmt.Sprintf("%s may not %s %s: no role grants it. With kubebuilder, add // +kubebuilder:rbac:groups=%s,resources=%s,verbs=%s",
			c.operator, d.asked.Verb, d.asked.Path(), group, d.asked.Path(), d.asked.Verb),
	}
}
