// Package catalog knows which kinds a scenario's cluster serves, before any run has started.
package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/internal/nearest"
	"github.com/reconsim/reconsim/internal/shape"
)

// CRD is the kind that defines other kinds.
var CRD = schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}

// A Kind is one served kind, in its preferred version.
type Kind struct {
	schema.GroupVersionKind
	Resource string // the plural in a request's path
	Custom   bool
	// Replicas is the field that the scale subresource writes.
	Replicas []string
}

// A Catalog holds the built-in kinds and those that were added to it.
type Catalog struct {
	// Shapes holds the schemas of the same kinds.
	Shapes shape.Kinds
	kinds  []Kind
}

// New returns a catalog of the built-in kinds.
func New() *Catalog {
	return &Catalog{kinds: slices.Clone(builtIn())}
}

var stableVersion = regexp.MustCompile(`^v\d+$`)

// builtIn is ordered by group, so that the core group's Event comes before the other.
var builtIn = sync.OnceValue(func() []Kind {
	kinds := []Kind{builtInKind(CRD)}
	for gvk := range scheme.Scheme.AllKnownTypes() {
		if stableVersion.MatchString(gvk.Version) && isBuiltInGroup(gvk.Group) && scheme.Scheme.Recognizes(gvk.GroupVersion().WithKind(gvk.Kind+"List")) {
			kinds = append(kinds, builtInKind(gvk))
		}
	}
	slices.SortFunc(kinds, func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Version, a.Version))
	})
	return slices.CompactFunc(kinds, func(a, b Kind) bool { return a.GroupKind() == b.GroupKind() })
})

// isBuiltInGroup is needed because programs add their own types to client-go's scheme.
func isBuiltInGroup(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

func builtInKind(gvk schema.GroupVersionKind) Kind {
	plural, _ := meta.UnsafeGuessKindToResource(gvk)
	return Kind{GroupVersionKind: gvk, Resource: plural.Resource, Replicas: []string{"spec", "replicas"}}
}

// Learn adds the kind that an object defines, if it is a CustomResourceDefinition.
func (c *Catalog) Learn(object *unstructured.Unstructured) {
	if object.GroupVersionKind().GroupKind() != CRD.GroupKind() {
		return
	}
	c.Shapes.Learn(object)
	version := storageVersion(object)
	kind := Kind{
		GroupVersionKind: schema.GroupVersionKind{
			Group:   text(object.Object, "spec", "group"),
			Version: text(version, "name"),
			Kind:    text(object.Object, "spec", "names", "kind"),
		},
		Resource: text(object.Object, "spec", "names", "plural"),
		Custom:   true,
		Replicas: strings.FieldsFunc(text(version, "subresources", "scale", "specReplicasPath"), func(r rune) bool { return r == '.' }),
	}
	c.kinds = append(slices.DeleteFunc(c.kinds, func(k Kind) bool { return k.GroupKind() == kind.GroupKind() }), kind)
}

func storageVersion(crd *unstructured.Unstructured) map[string]any {
	versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	list, _ := versions.([]any)
	for _, item := range list {
		if version, _ := item.(map[string]any); version["storage"] == true {
			return version
		}
	}
	return nil
}

func text(object map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(object, path...)
	return value
}

// ByKind finds a kind by its group and name.
func (c *Catalog) ByKind(groupKind schema.GroupKind) (Kind, bool) {
	return c.find(func(k Kind) bool { return k.GroupKind() == groupKind })
}

// ByResource finds a kind by the group and the plural of a request.
func (c *Catalog) ByResource(group, resource string) (Kind, bool) {
	return c.find(func(k Kind) bool { return k.Resource == resource && k.Group == group })
}

// Named finds a kind as a person names it: "Deployment", "deployments" or "Deployment.apps".
// Where two groups share a name, the built-in one wins, as it does for kubectl.
func (c *Catalog) Named(name string) (Kind, error) {
	word, group, qualified := strings.Cut(name, ".")
	kind, found := c.find(func(k Kind) bool {
		return (strings.EqualFold(k.Kind, word) || strings.EqualFold(k.Resource, word)) && (!qualified || k.Group == group)
	})
	if !found {
		return Kind{}, fmt.Errorf("%w (a custom kind needs its CRD under spec.crds)", nearest.Unknown("kind", name, c.names()))
	}
	return kind, nil
}

func (c *Catalog) find(matches func(Kind) bool) (Kind, bool) {
	if i := slices.IndexFunc(c.kinds, matches); i >= 0 {
		return c.kinds[i], true
	}
	return Kind{}, false
}

func (c *Catalog) names() []string {
	names := make([]string, len(c.kinds))
	for i, kind := range c.kinds {
		names[i] = kind.Kind
	}
	return names
}
