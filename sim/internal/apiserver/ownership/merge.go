package ownership

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// applyShortcut does what the library's Apply would, or returns nil. It takes an apply that gives
// up none of the writer's fields, reorders no list, and meets no conflict unless it is forced.
func (m *Manager) applyShortcut(live *codec.Document, configuration map[string]any, writer string, force bool) codec.Object {
	p := m.plan()
	if live == nil {
		live = &p.empty
	} else if !hasEntries(live.Object) {
		return nil
	}
	if p.shape == nil || !m.isOrdinary(configuration, writer) {
		return nil
	}
	var c comparison
	claimed := c.claims(p.shape, m.mask, configuration)
	if c.doubtful {
		return nil
	}
	before := live.Content()
	after := asObject(c.merge(p.shape, before, configuration))
	changes := c.roots(p.shape, m.mask, before, after)
	if c.doubtful {
		return nil
	}
	r := revision{writer: m.header(writer, metav1.ManagedFieldsOperationApply), changes: changes, claimed: &claimed, force: force}
	obj := codec.ShallowCopy(live.Object)
	if r.dated = !codec.EqualJSON(before, after); r.dated {
		obj = m.decode(after)
	}
	if obj == nil || !r.record(live.Object, obj) {
		return nil
	}
	return obj
}

// isOrdinary leaves out kubectl, for which the library also keeps the last-applied annotation.
func (m *Manager) isOrdinary(configuration map[string]any, writer string) bool {
	metadata := asObject(configuration["metadata"])
	_, setsEntries := metadata["managedFields"]
	return writer != "kubectl" && len(metadata) > 0 && !setsEntries &&
		configuration["apiVersion"] == m.apiVersion && configuration["kind"] == m.typ.GVK.Kind
}

// decode makes an object of merged content, whose top level and metadata it may change.
func (m *Manager) decode(content map[string]any) codec.Object {
	delete(asObject(content["metadata"]), "managedFields")
	if m.typ.Custom() {
		content = codec.CopyContent(content)
	}
	obj, _, err := m.typ.FromContent(content)
	if err != nil {
		return nil
	}
	return obj
}

// claims returns, as written, the fields that applying a value makes a manager own.
func (c *comparison) claims(s *shape, m mask, value any) (result change) {
	if s == nil || value == nil || !s.accepts(value) {
		return c.giveUp()
	}
	atomic := true
	switch value := value.(type) {
	case map[string]any:
		atomic = s.object.atomic
		c.claimFields(&result, s.object, m, value)
	case []any:
		atomic = s.list.atomic
		c.claimItems(&result, s.list, value)
	}
	if atomic {
		return change{fate: written}
	}
	return result
}

func (c *comparison) claimFields(result *change, o *objectShape, m mask, object map[string]any) {
	for name, value := range object {
		inner, masked := m.at(name)
		child := c.claims(o.field(name), inner, value)
		if nested, isObject := value.(map[string]any); isObject && len(nested) == 0 || o.fields[name] == nil {
			child.fate = written
		}
		if !masked && !o.atomic {
			c.addField(result, name, child)
		}
	}
}

func (c *comparison) claimItems(result *change, l *listShape, list []any) {
	if l.atomic {
		for _, item := range list {
			c.claims(l.item, nil, item)
		}
		return
	}
	keys := l.keysOf(list)
	c.index(keys)
	for i, item := range list {
		child := c.claims(l.item, nil, item)
		child.fate = written
		result.add(keys[i], child)
	}
}

// merge lays a configuration that claims has vetted over a live value, and changes neither.
func (c *comparison) merge(s *shape, live, applied any) any {
	switch applied := applied.(type) {
	case map[string]any:
		if before := asObject(live); len(before) > 0 && !s.object.atomic {
			merged := maps.Clone(before)
			for name, value := range applied {
				merged[name] = c.merge(s.object.field(name), before[name], value)
			}
			return merged
		}
	case []any:
		if before := asList(live); len(before) > 0 && !s.list.atomic {
			return c.mergeLists(s.list, before, applied)
		}
	}
	return applied
}

// mergeLists puts before each shared item the live ones and then the applied ones that precede it.
func (c *comparison) mergeLists(l *listShape, live, applied []any) []any {
	liveKeys, appliedKeys := l.keysOf(live), l.keysOf(applied)
	c.index(liveKeys)
	inApplied := c.index(appliedKeys)
	merged, next := make([]any, 0, len(live)), 0
	for i, item := range live {
		switch j := inApplied(liveKeys[i]); {
		case j < 0:
			merged = append(merged, item)
		case j < next:
			c.giveUp()
		default:
			merged, next = append(append(merged, applied[next:j]...), c.merge(l.item, item, applied[j])), j+1
		}
	}
	return append(merged, applied[next:]...)
}
