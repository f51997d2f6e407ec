package ownership

import (
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A Manager tracks the writes to one version of a kind through one subresource. It is immutable.
type Manager struct {
	typ         *codec.Type
	schema      Schema
	subresource string
	reset       map[fieldpath.APIVersion]fieldpath.Filter

	apiVersion string
	mask       mask
	plan       func() *plan
}

// NewManager returns a Manager under which no writer comes to own the reset fields, if any.
func NewManager(typ *codec.Type, schema Schema, subresource string, reset *fieldpath.Set) *Manager {
	m := &Manager{typ: typ, schema: schema, subresource: subresource, apiVersion: typ.GVK.GroupVersion().String(), mask: newMask(reset)}
	m.plan = sync.OnceValue(func() *plan { return newPlan(typ, schema) })
	if reset != nil && !reset.Empty() {
		m.reset = map[fieldpath.APIVersion]fieldpath.Filter{fieldpath.APIVersion(m.apiVersion): fieldpath.NewExcludeSetFilter(reset)}
	}
	return m
}

// Update sets the managedFields of obj, which a writer means to store in place of live.
// Live is nil for a create. Convert may be nil for a kind with one version.
func (m *Manager) Update(live, obj codec.Object, writer string, convert Converter) {
	if !m.shortcut(live, obj, writer) {
		m.Reassess(live, obj, writer, convert)
	}
}

// Reassess is Update for a live object whose entries may date from another schema. It takes no shortcut.
func (m *Manager) Reassess(live, obj codec.Object, writer string, convert Converter) {
	if live == nil {
		live = m.typ.Empty()
	}
	if _, err := m.library(convert).Update(live, obj, writer); err != nil {
		// An object that does not fit its schema is for validation to refuse.
		obj.SetManagedFields(nil)
	}
}

// Apply returns live, which may be nil, merged with a writer's configuration, pruned and defaulted.
func (m *Manager) Apply(live *codec.Document, configuration map[string]any, writer string, force bool, convert Converter) (codec.Object, error) {
	if obj := m.applyShortcut(live, configuration, writer, force); obj != nil {
		return obj, nil
	}
	return m.ApplyAndReassess(live.Value(), configuration, writer, force, convert)
}

// ApplyAndReassess is to Apply what Reassess is to Update.
func (m *Manager) ApplyAndReassess(live codec.Object, configuration map[string]any, writer string, force bool, convert Converter) (codec.Object, error) {
	if live == nil {
		live = m.typ.Empty()
	}
	merged, err := m.library(convert).Apply(live, &unstructured.Unstructured{Object: configuration}, writer, force)
	if err != nil {
		return nil, err
	}
	content, ok := merged.(*unstructured.Unstructured)
	if !ok {
		return merged.(codec.Object), nil
	}
	obj, _, err := m.typ.FromContent(codec.CopyContent(content.Object))
	if err != nil {
		return nil, fmt.Errorf("failed to convert new object to proper version: %w", err)
	}
	return obj, nil
}

func (m *Manager) library(convert Converter) *managedfields.FieldManager {
	adapter := library{m.typ, convert}
	manager, err := managedfields.NewDefaultCRDFieldManager(m.schema(), adapter, adapter, adapter, m.typ.GVK, m.typ.GVK.GroupVersion(), m.subresource, m.reset)
	if err != nil {
		panic(fmt.Sprintf("no field manager for %v: %v", m.typ.GVK, err))
	}
	return manager
}
