package recording

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// A survey finds the writers that act as the controller of a served kind:
// those that write its status, or make objects that it controls.
type survey struct {
	catalog     *catalog.Catalog
	controllers map[writer]bool
	authors     map[writer]bool // they create custom objects that nothing owns, as users do
}

func newSurvey(c *catalog.Catalog) *survey {
	return &survey{catalog: c, controllers: map[writer]bool{}, authors: map[writer]bool{}}
}

func (s *survey) operators() map[writer]bool {
	operators := map[writer]bool{}
	for w := range s.controllers {
		if !w.isTool() && !s.authors[w] {
			operators[w], operators[writer{program: w.program}] = true, true
		}
	}
	return operators
}

func (*survey) passed() {}

func (s *survey) sighted(_ input.Place, seen sighting) error {
	kind, served := s.catalog.ByKind(KeyOf(seen.object).GroupKind)
	if main := mainEntries(seen.object); len(main) == 1 && fieldsOf(main[0]).has("spec") && isPrimary(kind, seen.object) {
		s.authors[writer{program: main[0].Manager}] = true
	}
	controlled := s.isControlled(seen.object)
	for _, entry := range seen.object.GetManagedFields() {
		if served && entry.Subresource == "status" || controlled && fieldsOf(entry).has("metadata", "ownerReferences") {
			s.controllers[writer{program: entry.Manager}] = true
		}
	}
	return nil
}

func (s *survey) audited(_ input.Place, e *auditEvent) error {
	w := e.writer()
	kind, served := s.catalog.ByResource(e.ObjectRef.APIGroup, e.ObjectRef.Resource)
	if !served || !e.isWrite() || !e.succeeded() || w.isCluster() && !w.isAddOn() || w.isTool() {
		return nil
	}
	switch object := e.body(kind); {
	case e.ObjectRef.Subresource == "status":
		s.controllers[w] = true
	case object == nil || !e.creates():
	case s.isControlled(object):
		s.controllers[w] = true
	case isPrimary(kind, object):
		s.authors[w] = true
	}
	return nil
}

func isPrimary(kind catalog.Kind, object *unstructured.Unstructured) bool {
	return kind.Custom && len(object.GetOwnerReferences()) == 0
}

func (s *survey) isControlled(object *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(object)
	if owner == nil {
		return false
	}
	_, served := s.catalog.ByKind(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())
	return served
}
