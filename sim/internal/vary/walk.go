package vary

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

const (
	// mostEntries is how many of the entries of one map are varied.
	mostEntries = 3
	// userKey is the key that a user adds to labels and annotations.
	userKey = "example.com/team"
)

// visit lists the changes at a place and below it.
func (w *walker) visit(from start, p place) {
	value := p.in(from.object)
	if value == nil {
		w.add(from, p)
		return
	}
	w.edit(from, p, value)
	if !p.required && (!p.borrowed || isCommon(p)) {
		w.try(from, p, Remove, nil)
	}
}

// add gives a value to a field that has none, and goes on below it.
func (w *walker) add(from start, p place) {
	if p.borrowed && !isCommon(p) {
		return
	}
	w.rounds[p.field] += 0
	if isScalar(p) {
		w.editScalar(from, p, nil)
		return
	}
	from = withVolume(from, p)
	for _, e := range w.examples(p) {
		begin := from
		begin.needs, begin.guessed = slices.Concat(from.needs, e.needs), from.guessed || e.guessed
		// A parent with a default is there already, although the sample does not show it.
		if to, ok := w.try(begin, p, Add, e.value); ok || w.same(begin.object, to.object) {
			w.edit(to, p, e.value)
			return
		}
	}
}

// edit lists the changes of a value that is there.
func (w *walker) edit(from start, p place, value any) {
	known := recognise(p, value)
	if known != nil && !known.open {
		w.first(from, p, Edit, slices.Concat(known.examples[1:], known.examples[:1]))
		if known.broken != nil {
			w.try(from, p, Break, known.broken)
		}
		return
	}
	p.borrowed = p.borrowed || known != nil
	switch value := value.(type) {
	case []any:
		w.editList(from, p, value)
	case tree:
		if isDictionary(p) {
			w.editMap(from, p, value)
		} else {
			w.editObject(from, p, value)
		}
	default:
		w.editScalar(from, p, value)
	}
}

func (w *walker) editObject(from start, p place, value tree) {
	for _, name := range p.names(value) {
		w.visit(w.switchedOn(from, p, value, name), p.property(name))
	}
}

// switchedOn sets the booleans beside a field that by their names decide whether it counts.
func (w *walker) switchedOn(from start, parent place, value tree, name string) start {
	for _, sibling := range parent.names(value) {
		p := parent.property(sibling)
		on, governs := switchFor(p, strings.ToLower(name))
		if sibling == name || !governs || value[sibling] == on || value[sibling] == nil && p.schema.Default.Object == on {
			continue
		}
		if object := p.with(from.object, on); w.allows(object, nil) {
			from.object, from.nested = object, true
		}
	}
	return from
}

// switchFor reports whether a place is a switch such as "enabled", "tlsEnabled" or
// "disableMetrics" that governs the named sibling, and which value is on.
func switchFor(p place, sibling string) (on, governs bool) {
	if p.schema.Type != "boolean" {
		return false, false
	}
	for _, word := range []string{"enabled", "enable", "disabled", "disable"} {
		if before, after, ok := strings.Cut(p.name, word); ok && (before == "" || after == "") {
			return word[0] == 'e', strings.HasPrefix(sibling, before+after)
		}
	}
	return false, false
}

func (w *walker) editList(from start, p place, items []any) {
	var more []example
	if len(items) > 0 && recognise(p.item(0), items[0]) == nil {
		more = []example{{value: another(items[len(items)-1])}}
	}
	for _, e := range append(more, w.examples(p.item(0))...) {
		if slices.ContainsFunc(items, func(item any) bool { return sameItem(item, e.value) }) {
			continue
		}
		begin := withVolume(from, p)
		begin.needs, begin.guessed = slices.Concat(from.needs, e.needs), from.guessed || e.guessed
		if _, ok := w.try(begin, p, Add, append(slices.Clip(items), e.value)); ok {
			break
		}
	}
	if len(items) > 0 {
		w.edit(from, p.item(0), items[0])
		w.addNearTwins(from, p, items)
	}
	if len(items) > 1 {
		w.try(from, p, Remove, items[1:])
	}
	w.crowdList(from, p, items)
}

// addNearTwins lists, for items that no usual key tells apart, the addition of one that differs from the last in one string alone.
// The operator may take the others for its key.
func (w *walker) addNearTwins(from start, p place, items []any) {
	last, _ := items[len(items)-1].(tree)
	if p.borrowed || recognise(p.item(0), items[0]) != nil || !reflect.DeepEqual(another(last), last) {
		return
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(last)), func(key string) bool { _, isText := last[key].(string); return !isText })
	from.guessed, from.twin = true, true
	for _, key := range keys[:min(len(keys), mostEntries)] {
		twin := maps.Clone(last)
		twin[key] = another(last[key])
		w.try(from, p, Add, append(slices.Clip(items), twin))
	}
}

// sameItem reports whether a list cannot sensibly hold both.
func sameItem(a, b any) bool {
	first, _ := a.(tree)
	second, _ := b.(tree)
	name, named := first["name"].(string)
	return reflect.DeepEqual(a, b) || named && name == second["name"]
}

// another returns an item like the given one, that differs in what tells items apart.
func another(item any) any {
	switch item := item.(type) {
	case string:
		return bump(item, 1)
	case int64:
		return item + 1
	case tree:
		next := maps.Clone(item)
		for _, key := range []string{"name", "id", "key", "host", "path", "port", "containerPort"} {
			if item[key] != nil {
				next[key] = another(item[key])
			}
		}
		return next
	}
	return item
}

// isDictionary reports whether the user picks the keys at a place.
func isDictionary(p place) bool {
	return p.isMap() || len(p.schema.Properties) == 0 && slices.Contains([]string{"data", "stringdata", "labels", "annotations", "nodeselector"}, p.name)
}

func (w *walker) editMap(from start, p place, entries tree) {
	entry := func(key string) place {
		e := p.property(key)
		e.field = p.field
		return e
	}
	keys := slices.Sorted(maps.Keys(entries))
	for _, key := range keys[:min(len(keys), mostEntries)] {
		if p.name != "nodeselector" {
			w.edit(from, entry(key), entries[key])
		}
		if len(keys) > 1 {
			w.try(from, entry(key), Remove, nil)
		}
	}
	for _, e := range w.entries(p) {
		if entries[e.key] == nil {
			begin := from
			begin.guessed = from.guessed || e.guessed
			if _, ok := w.try(begin, entry(e.key), Add, e.value); ok {
				break
			}
		}
	}
	if p.name == "nodeselector" {
		w.try(from, entry("example.com/pool"), Break, "no-such-pool")
	} else {
		w.crowdMap(from, p, entries)
	}
}

// withVolume gives the mounts at a place the volume that their examples name, if
// there is a list of volumes beside them or further out.
func withVolume(from start, p place) start {
	if known := recognise(p.item(0), nil); known == nil || known.name != "volume mount" {
		return from
	}
	for outer := p.outer; outer != nil; outer = outer.outer {
		for _, name := range outer.names(nil) {
			volumes := outer.property(name)
			if known := recognise(volumes.item(0), nil); known != nil && known.name == "volume" {
				items, _ := volumes.in(from.object).([]any)
				if !slices.ContainsFunc(items, func(item any) bool { return sameItem(item, known.examples[0]) }) {
					from.object, from.nested = volumes.with(from.object, slices.Concat(items, known.examples[:1])), true
				}
				return from
			}
		}
	}
	from.guessed = true
	return from
}
