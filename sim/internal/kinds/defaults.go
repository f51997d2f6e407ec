package kinds

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// fill sets a field that has its zero value.
func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero && value != zero {
		*field = value
	}
}

// fillPointer sets a field that is nil.
func fillPointer[T any](field **T, value T) {
	if *field == nil {
		*field = new(T)
		**field = value
	}
}

// put sets a key of a map that may be nil.
func put[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}

// fillKey sets a key that is missing.
func fillKey[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if _, ok := (*m)[key]; !ok {
		put(m, key, value)
	}
}

// with returns a copy of m in which key has the value, for maps that may be shared with a stored object.
func with(m map[string]string, key, value string) map[string]string {
	m = maps.Clone(m)
	put(&m, key, value)
	return m
}

func sortedKeys[M ~map[K]V, K ~string, V any](m M) []K {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}

// roundToMilli rounds up quantities that are finer than the API keeps.
func roundToMilli(lists ...corev1.ResourceList) {
	for _, list := range lists {
		for name, quantity := range list {
			if rounded := quantity.DeepCopy(); !rounded.RoundUp(resource.Milli) {
				list[name] = rounded
			}
		}
	}
}

// membersSet counts the members that are set in a union: a pointer to a struct of pointers.
func membersSet(union any) int {
	value, n := reflect.ValueOf(union).Elem(), 0
	for i := range value.NumField() {
		if !value.Field(i).IsZero() {
			n++
		}
	}
	return n
}
