package ownership

import (
	"cmp"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A plan is what the shortcut needs to know of one version of a kind.
type plan struct {
	empty  codec.Document
	shape  *shape  // nil if the schema does not know the kind
	layout *layout // nil for a custom kind
}

func newPlan(typ *codec.Type, schema Schema) *plan {
	p := &plan{empty: codec.Document{Object: typ.Empty()}}
	example, err := schema().ObjectToTyped(p.empty.Object)
	if err != nil {
		return p
	}
	r := resolver{schema: example.Schema(), named: map[string]*shape{}}
	if p.shape = r.resolve(example.TypeRef()); !typ.Custom() {
		p.layout = layouts{}.of(reflect.TypeOf(p.empty.Object), p.shape)
	}
	return p
}

// shortcut does what the library's Update would, or reports false and leaves obj alone.
func (m *Manager) shortcut(live, obj codec.Object, writer string) bool {
	p, creating := m.plan(), live == nil
	if creating {
		live = p.empty.Object
	}
	if p.shape == nil || m.subresource == "" && setsEntries(obj, live) {
		return false
	}
	if !creating && !hasEntries(live) {
		// An object that is not tracked stays so until it is first applied to.
		obj.SetManagedFields(nil)
		return live.GetUID() != ""
	}
	changes, sure := p.compare(m.mask, live, obj)
	r := revision{writer: m.header(writer, metav1.ManagedFieldsOperationUpdate), changes: changes, force: true, dated: changes.writes()}
	return sure && r.record(live, obj)
}

func (m *Manager) header(writer string, operation metav1.ManagedFieldsOperationType) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{Manager: cmp.Or(writer, "unknown"), Operation: operation, APIVersion: m.apiVersion, FieldsType: "FieldsV1", Subresource: m.subresource}
}

func (p *plan) compare(m mask, live, obj codec.Object) (changes change, sure bool) {
	var c comparison
	if p.layout != nil {
		changes = c.typed(p.layout, m, reflect.ValueOf(live), reflect.ValueOf(obj))
	} else {
		changes = c.roots(p.shape, m, live.(*unstructured.Unstructured).Object, obj.(*unstructured.Unstructured).Object)
	}
	return changes, !c.doubtful
}

func hasEntries(obj codec.Object) bool {
	if _, custom := obj.(*unstructured.Unstructured); custom {
		return len(rawEntries(obj)) > 0
	}
	return len(obj.GetManagedFields()) > 0
}

// setsEntries says whether the client sent managedFields other than those that it read.
func setsEntries(obj, live codec.Object) bool {
	if _, custom := obj.(*unstructured.Unstructured); custom {
		sent := rawEntries(obj)
		return sent != nil && (len(sent) == 0 || !codec.EqualJSON(sent, rawEntries(live)))
	}
	sent := obj.GetManagedFields()
	return sent != nil && (len(sent) == 0 || !slices.EqualFunc(sent, live.GetManagedFields(), func(a, b metav1.ManagedFieldsEntry) bool {
		return sameEntry(a, b) && seconds(a.Time) == seconds(b.Time)
	}))
}
