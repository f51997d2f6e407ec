package state

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// A shape is what several values of one field agree on.
type shape struct {
	// value is the one that all have, if agreed.
	value  any
	agreed bool
	// If all are maps or all are lists of one length, these are their parts. An agreed value has them only once it is split.
	fields map[string]*shape
	items  []*shape
	// open is set for a map whose keys are generated, so that new ones say nothing.
	open bool
	// noise is set for a field that has another value in most runs.
	noise bool
}

func shapeOf(values []any) *shape {
	s := &shape{value: values[0], agreed: true}
	for _, value := range values[1:] {
		s.agreed = s.agreed && codec.EqualJSON(value, s.value)
	}
	if !s.agreed {
		s.merge(values)
		s.noise = s.fields == nil && s.items == nil && distinct(values) > 2
	}
	return s
}

func (s *shape) merge(values []any) {
	if maps, ok := all[Fields](values); ok {
		s.mergeMaps(maps)
	} else if lists, ok := all[[]any](values); ok {
		s.mergeLists(lists)
	}
}

// equals reports whether a value is the agreed one. If it is another, the shape is split, so that their parts can be compared.
func (s *shape) equals(value any) bool {
	same := s.agreed && codec.EqualJSON(s.value, value)
	if !same && s.agreed && s.fields == nil && s.items == nil {
		s.merge([]any{s.value})
	}
	return same
}

func all[T any](values []any) ([]T, bool) {
	typed := make([]T, len(values))
	for i, value := range values {
		var ok bool
		if typed[i], ok = value.(T); !ok {
			return nil, false
		}
	}
	return typed, true
}

func distinct(values []any) int {
	seen := map[string]bool{}
	for _, value := range values {
		seen[compact(value)] = true
	}
	return len(seen)
}

func (s *shape) mergeMaps(maps []Fields) {
	holders := map[string]int{}
	for _, fields := range maps {
		for key := range fields {
			holders[key]++
		}
	}
	s.fields = make(map[string]*shape, len(holders))
	for key, count := range holders {
		values := make([]any, len(maps))
		for i, fields := range maps {
			values[i] = fields[key]
		}
		s.fields[key] = shapeOf(values)
		s.open = s.open || count == 1 && len(maps) > 1 || 2*count < len(maps)
	}
}

func (s *shape) mergeLists(lists [][]any) {
	if slices.ContainsFunc(lists, func(list []any) bool { return len(list) != len(lists[0]) }) {
		return
	}
	for i := range lists[0] {
		values := make([]any, len(lists))
		for j, list := range lists {
			values[j] = list[i]
		}
		s.items = append(s.items, shapeOf(values))
	}
}

// against adds the ways in which value departs from the shape.
func (d *differ) against(path string, s *shape, value any) {
	fields, isMap := value.(Fields)
	items, _ := value.([]any)
	switch {
	case s.equals(value):
	case s.fields != nil && (isMap || value == nil):
		for _, key := range keysOf(s.fields, fields) {
			if part, known := s.fields[key]; known {
				d.against(join(path, key), part, fields[key])
			} else if !s.open {
				d.compare(join(path, key), nil, fields[key])
			}
		}
	case s.items != nil && len(items) == len(s.items):
		d.againstList(path, s.items, items)
	case s.agreed || s.fields != nil || s.items != nil:
		d.found = append(d.found, Difference{Object: d.object, Path: path, Was: s.value, Is: value})
	}
}

// againstList takes a list in another order for the same, unless it is a command line.
func (d *differ) againstList(path string, shapes []*shape, items []any) {
	before := len(d.found)
	for i, item := range items {
		d.against(fmt.Sprintf("%s[%d]", path, i), shapes[i], item)
	}
	if len(d.found) == before || slices.Contains(ordered, path[strings.LastIndex(path, ".")+1:]) {
		return
	}
	left := slices.Clone(shapes)
	for _, item := range items {
		i := slices.IndexFunc(left, func(s *shape) bool { return s.fits(item) })
		if i < 0 {
			return
		}
		left = slices.Delete(left, i, i+1)
	}
	d.found = d.found[:before]
}

func (s *shape) fits(value any) bool {
	var d differ
	d.against("", s, value)
	return len(d.found) == 0
}

// hash is of the value, less its noise. s may be nil.
func (s *shape) hash(value any) uint64 {
	if s == nil {
		return schedule.Hash(0, compact(value))
	}
	if s.noise || s.equals(value) {
		return 0
	}
	var sum uint64
	switch value := value.(type) {
	case Fields:
		for key, field := range value {
			if part := s.fields[key]; part != nil || !s.open {
				sum += schedule.Hash(part.hash(field), key)
			}
		}
	case []any:
		for i, item := range value {
			if i < len(s.items) {
				sum += s.items[i].hash(item)
			}
		}
		sum += uint64(len(value))
	default:
		sum = schedule.Hash(0, compact(value))
	}
	return sum
}
