package apiserver

import (
	"fmt"
	"net/http"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/crd"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var (
	scaleManager = ownership.NewManager(scaleType, ownership.ReflectedSchema(scaleType.GVK, scaleType.New()), "scale", nil)
	scaleColumns = []metav1.TableColumnDefinition{{Name: "Name", Type: "string", Format: "name"}, {Name: "Desired", Type: "integer"}, {Name: "Available", Type: "integer"}}
)

func scaleRow(obj kinds.Object) []any {
	scale := obj.(*autoscalingv1.Scale)
	return []any{scale.Name, scale.Spec.Replicas, scale.Status.Replicas}
}

func (c *call) serveScale() (*Response, error) {
	parent, err := c.scaledParent()
	if err != nil {
		return nil, err
	}
	scale := c.scaleOf(parent.Object)
	if scale.Spec.Replicas == crd.NoReplicas {
		return nil, apierrors.NewInternalError(fmt.Errorf("the spec replicas field %q does not exist", c.replicasField()))
	}
	return c.respond(http.StatusOK, &codec.Document{Object: scale})
}

func (c *call) scaledParent() (*codec.Document, error) {
	if c.verb == "get" {
		return c.get()
	}
	change, err := c.parseEdit(scaleType, scaleManager, nil)
	if err != nil {
		return nil, err
	}
	revise := func(live *codec.Document) (kinds.Object, error) { return c.rescale(live.Object, change) }
	result, err := c.update(edit{revise: revise, uid: change.uid})
	return result.Document, err
}

// rescale applies an edit to the parent's Scale, and carries the replicas and their owners back.
func (c *call) rescale(parent kinds.Object, change edit) (kinds.Object, error) {
	owners := managedfields.NewScaleHandler(parent.GetManagedFields(), c.kind.GVK.GroupVersion(), c.replicasPaths())
	before := c.scaleOf(parent)
	var err error
	if before.ManagedFields, err = owners.ToSubresource(); err != nil {
		return nil, err
	}
	revised, err := change.revise(&codec.Document{Object: before})
	if err != nil {
		return nil, err
	}
	scale := revised.(*autoscalingv1.Scale)
	if err := c.validateScale(scale); err != nil {
		return nil, err
	}
	entries, err := owners.ToParent(scale.ManagedFields)
	if err != nil {
		return nil, err
	}
	obj := codec.DeepCopy(parent)
	c.kind.Scale.Set(obj, scale.Spec.Replicas)
	obj.SetManagedFields(entries)
	if scale.ResourceVersion != "" {
		obj.SetResourceVersion(scale.ResourceVersion)
	}
	return obj, nil
}

// validateScale leaves a custom object's replicas to the validation of the object.
func (c *call) validateScale(scale *autoscalingv1.Scale) error {
	if c.custom == nil {
		if errs := apivalidation.ValidateNonnegativeField(int64(scale.Spec.Replicas), field.NewPath("spec", "replicas")); len(errs) > 0 {
			return apierrors.NewInvalid(scaleType.GVK.GroupKind(), c.name, errs)
		}
	} else if scale.Spec.Replicas == crd.NoReplicas {
		return apierrors.NewBadRequest(fmt.Sprintf("the spec replicas field %q cannot be empty", c.replicasField()))
	}
	return nil
}

func (e *endpoint) scaleOf(obj kinds.Object) *autoscalingv1.Scale {
	scale := &autoscalingv1.Scale{ObjectMeta: metav1.ObjectMeta{
		Name: obj.GetName(), Namespace: obj.GetNamespace(), UID: obj.GetUID(),
		ResourceVersion: obj.GetResourceVersion(), CreationTimestamp: obj.GetCreationTimestamp(),
	}}
	scaleType.Stamp(scale)
	scale.Spec.Replicas, scale.Status.Replicas, scale.Status.Selector = e.kind.Scale.Get(obj)
	return scale
}

func (e *endpoint) replicasPath() []string {
	if e.custom != nil {
		return e.custom.ReplicasPath
	}
	return []string{"spec", "replicas"}
}

func (e *endpoint) replicasField() string {
	return "." + strings.Join(e.replicasPath(), ".")
}

// replicasPaths says where each version keeps its replicas.
func (e *endpoint) replicasPaths() managedfields.ResourcePathMappings {
	paths := managedfields.ResourcePathMappings{}
	for _, version := range e.family.versions {
		var path fieldpath.Path
		for _, name := range version.replicasPath() {
			path = append(path, fieldpath.PathElement{FieldName: &name})
		}
		paths[version.kind.GVK.GroupVersion().String()] = path
	}
	return paths
}
