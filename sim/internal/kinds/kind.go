package kinds

import (
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Object is a typed client-go struct for a built-in kind, and *unstructured.Unstructured for a custom one.
type Object = interface {
	metav1.Object
	runtime.Object
}

// A Kind is one served version of a built-in resource. Kinds are immutable and shared by all clusters.
// A hook is never nil unless its comment says what nil means.
type Kind struct {
	GVK        schema.GroupVersionKind
	Resource   string // the plural
	Singular   string
	ShortNames []string
	Categories []string
	Verbs      []string
	Namespaced bool

	// New returns an empty object with no TypeMeta.
	New func() Object
	// Default fills in what decoding does on the real server, and folds write-only fields such as
	// a Secret's stringData. It is idempotent, and writes nothing to an object that needs nothing.
	Default func(obj Object)

	// PrepareCreate drops the status that a client may not set, and sets the first generation.
	PrepareCreate func(obj Object)
	// ValidName is the rule for names. The rest of the metadata is the caller's to validate.
	ValidName apivalidation.ValidateNameFunc
	// Validate checks a new object, apart from its metadata.
	Validate func(obj Object) field.ErrorList

	// Update holds the rules for writes to the object itself.
	Update Rules
	// Subresources are those that read and write the whole object: status, finalize, approval,
	// ephemeralcontainers and resize.
	Subresources []Rules
	// Scale is nil for a kind with no scale subresource.
	Scale *Scale

	AllowCreateOnUpdate      bool // a PUT to a missing name creates it
	AllowUnconditionalUpdate bool // a PUT needs no resourceVersion

	Deletion Deletion

	// Fields returns the selectable fields other than metadata.name and metadata.namespace.
	// Every object gives the same keys. It is nil for a kind with none.
	Fields func(obj Object) fields.Set
	// Columns are all of the table's columns, name and age included, and Row their cells.
	Columns []metav1.TableColumnDefinition
	Row     func(obj Object) []any

	// View is nil unless the objects are stored as another Kind.
	View *View
	// Question says that the kind is a review. A create then stores nothing, and is answered in the status.
	Question bool
}

// Rules govern updates through one path: the object itself, or a subresource.
type Rules struct {
	// Subresource is "" for the object itself.
	Subresource string
	// Prepare restores from old what this path may not change, and raises the generation when the
	// kind's rules say so. The caller has already copied old's generation to obj.
	Prepare func(obj, old Object)
	// Validate checks the update, apart from its metadata.
	Validate func(obj, old Object) field.ErrorList
	// ResetFields are the fields that no manager comes to own through this path. It may be empty.
	ResetFields *fieldpath.Set
}

// Scale maps a kind to its scale subresource, whose replicas always live at .spec.replicas.
type Scale struct {
	Get func(obj Object) (spec, status int32, selector string)
	Set func(obj Object, replicas int32)
}

// Deletion holds what is special about deleting a kind. The zero value is the common case.
type Deletion struct {
	// Orphans says that dependents are orphaned when the request names no policy.
	Orphans bool
	// ReturnsObject says that an immediate deletion answers with the object instead of a Status.
	ReturnsObject bool
	// GracePeriod gives the seconds that obj lingers, given those requested, if any.
	// It is nil for a kind that is not deleted gracefully.
	GracePeriod func(obj Object, requested *int64) int64
	// Begin, if not nil, changes obj as its deletionTimestamp is set.
	Begin func(obj Object)
	// Held, if not nil, says whether something besides metadata.finalizers keeps obj from going.
	Held func(obj Object) bool
}

// A View serves the objects of another Kind under a second group or version. Its own Default
// and Fields apply, and its own validation adds to Storage's. For every other rule the object is
// converted, and Storage's apply.
type View struct {
	Storage *Kind
	// ToStorage and FromStorage return a new object with no TypeMeta, which may share memory with obj.
	ToStorage, FromStorage func(obj Object) Object
}

// GVR returns the kind's group, version and plural.
func (k *Kind) GVR() schema.GroupVersionResource {
	return k.GVK.GroupVersion().WithResource(k.Resource)
}

// RulesFor returns the rules for updates through a subresource, or through the object itself for "".
func (k *Kind) RulesFor(subresource string) (*Rules, bool) {
	if subresource == "" {
		return &k.Update, true
	}
	for i := range k.Subresources {
		if k.Subresources[i].Subresource == subresource {
			return &k.Subresources[i], true
		}
	}
	return nil, false
}

// HasStatus says whether the kind has a status subresource.
func (k *Kind) HasStatus() bool {
	_, ok := k.RulesFor("status")
	return ok
}
