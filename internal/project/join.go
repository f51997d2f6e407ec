package project

import (
	"cmp"
	"slices"

	"github.com/reconsim/reconsim/internal/input"
)

// Join makes one set of samples that were found apart. Where they name different objects of one
// custom kind in one namespace, all come to name the first, so that their controllers meet.
func (in *Installation) Join(samples []input.Object) (joined []input.Object) {
	samples = Distinct(samples)
	isNamed := func(o input.Object) bool {
		return slices.ContainsFunc(samples, func(other input.Object) bool {
			return other.GetKind() != o.GetKind() && slices.Contains(stringsIn(other.Object["spec"]), o.GetName())
		})
	}
	for _, o := range samples {
		first := slices.IndexFunc(joined, func(other input.Object) bool {
			return other.GroupVersionKind() == o.GroupVersionKind() && cmp.Or(other.GetNamespace(), "default") == cmp.Or(o.GetNamespace(), "default")
		})
		if first < 0 || in.definition(o.GroupVersionKind().GroupKind()) == nil || !isNamed(o) || namedTogether(samples, o, joined[first]) {
			joined = append(joined, o)
			continue
		}
		for _, other := range samples {
			if spec, ok := other.Object["spec"]; ok && other.GetKind() != o.GetKind() {
				other.Object["spec"] = rename(spec, o.GetName(), joined[first].GetName())
			}
		}
	}
	return joined
}

// namedTogether reports whether some sample needs both objects.
func namedTogether(samples []input.Object, a, b input.Object) bool {
	return slices.ContainsFunc(samples, func(o input.Object) bool {
		names := stringsIn(o.Object["spec"])
		return slices.Contains(names, a.GetName()) && slices.Contains(names, b.GetName())
	})
}

func rename(value any, old, name string) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = rename(v[i], old, name)
		}
	case map[string]any:
		for key := range v {
			v[key] = rename(v[key], old, name)
		}
	case string:
		if v == old {
			return name
		}
	}
	return value
}
