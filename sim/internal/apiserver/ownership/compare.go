package ownership

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// A comparison finds the changes between two objects, as the library's Compare does.
type comparison struct {
	// doubtful says that something was met that only the library can judge.
	doubtful bool
}

func (c *comparison) giveUp() change {
	c.doubtful = true
	return change{}
}

// A slot is a field of decoded JSON, which may be null or not there at all.
type slot struct {
	value   any
	present bool
}

// roots compares two whole objects. No one owns the metadata as such, even by adding it.
func (c *comparison) roots(s *shape, m mask, before, after map[string]any) change {
	changes := c.json(s, m, slot{before, true}, slot{after, true})
	for i := range changes.below {
		if changes.below[i].key == "f:metadata" {
			changes.below[i].fate = untouched
		}
	}
	return changes
}

func (c *comparison) json(s *shape, m mask, before, after slot) change {
	sample := after.value
	if sample == nil {
		sample = before.value
	}
	if s == nil || !s.accepts(before.value) || !s.accepts(after.value) || s.reinterprets(before, after) {
		return c.giveUp()
	}
	result := change{fate: presence(before.present, after.present)}
	switch sample.(type) {
	case map[string]any:
		if !s.object.atomic {
			c.jsonObjects(&result, s.object, m, asObject(before.value), asObject(after.value))
			return settle(result, (before.value == nil) != (after.value == nil))
		}
	case []any:
		if !s.list.atomic {
			c.jsonLists(&result, s.list, asList(before.value), asList(after.value))
			return settle(result, (before.value == nil) != (after.value == nil))
		}
	}
	return settle(result, result.fate == untouched && !codec.EqualJSON(before.value, after.value))
}

// settle marks a field as written if it differs and no change below it accounts for that.
func settle(result change, differs bool) change {
	if differs && result.empty() {
		result.fate = written
	}
	return result
}

func (c *comparison) jsonObjects(result *change, o *objectShape, m mask, before, after map[string]any) {
	if codec.SameMap(before, after) {
		return
	}
	compare := func(name string, was, is slot) {
		inner, masked := m.at(name)
		if masked && name == "managedFields" {
			return
		}
		if child := c.json(o.field(name), inner, was, is); !masked {
			c.addField(result, name, child)
		}
	}
	kept := 0
	for name, is := range after {
		was, present := before[name]
		compare(name, slot{was, present}, slot{is, true})
		if present {
			kept++
		}
	}
	if kept == len(before) {
		return
	}
	for name, was := range before {
		if _, present := after[name]; !present {
			compare(name, slot{was, true}, slot{})
		}
	}
}

func (c *comparison) addField(result *change, name string, child change) {
	if !child.empty() {
		c.doubtful = c.doubtful || !plain(name)
		result.add("f:"+name, child)
	}
}

func (c *comparison) jsonLists(result *change, l *listShape, before, after []any) {
	at := func(list []any, i int) slot {
		if i < 0 {
			return slot{}
		}
		return slot{list[i], true}
	}
	if !codec.EqualJSON(before, after) {
		c.pair(l.keysOf(before), l.keysOf(after), func(key string, i, j int) { result.add(key, c.json(l.item, nil, at(before, i), at(after, j))) })
	}
}

// pair visits each key with its positions in two lists, -1 where it is missing.
func (c *comparison) pair(before, after []string, visit func(key string, i, j int)) {
	inBefore, inAfter := c.index(before), c.index(after)
	for j, key := range after {
		visit(key, inBefore(key), j)
	}
	for i, key := range before {
		if inAfter(key) < 0 {
			visit(key, i, -1)
		}
	}
}

// index returns a search of the keys. Unknown and duplicate keys are for the library.
func (c *comparison) index(keys []string) func(string) int {
	const short = 16
	find := func(key string) int { return slices.Index(keys, key) }
	if len(keys) > short {
		positions := make(map[string]int, len(keys))
		for i, key := range keys {
			positions[key] = i + 1
		}
		find = func(key string) int { return positions[key] - 1 }
	}
	for i, key := range keys {
		c.doubtful = c.doubtful || key == "" || find(key) != i
	}
	return find
}

func (s *shape) accepts(value any) bool {
	var scalar schema.Scalar
	switch value.(type) {
	case nil:
		return true
	case map[string]any:
		return s.object != nil
	case []any:
		return s.list != nil
	case string:
		scalar = schema.String
	case bool:
		scalar = schema.Boolean
	default:
		scalar = schema.Numeric
	}
	return s.scalar != nil && (*s.scalar == scalar || *s.scalar == schema.Untyped)
}

// reinterprets says whether a field of unknown type turns from one of null, scalar, list and map into another.
func (s *shape) reinterprets(before, after slot) bool {
	if !before.present || !after.present || s.scalar == nil || s.object == nil && s.list == nil {
		return false
	}
	return (before.value == nil) != (after.value == nil) ||
		(asObject(before.value) == nil) != (asObject(after.value) == nil) || (asList(before.value) == nil) != (asList(after.value) == nil)
}

func asObject(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

func asList(value any) []any {
	list, _ := value.([]any)
	return list
}
