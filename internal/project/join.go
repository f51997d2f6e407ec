package project

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/required"
)

// Join makes one set of samples that were found apart. Where they name different objects of one
// custom kind in one namespace, all come to name the first, so that their controllers meet. So do names that were made up.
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
	if slices.ContainsFunc(joined, func(o input.Object) bool { return o.GetName() == required.Placeholder }) {
		return joined
	}
	for _, o := range joined {
		link(o.Object["spec"], "", slices.DeleteFunc(slices.Clone(joined), func(other input.Object) bool {
			return other.GetKind() == o.GetKind() || in.definition(other.GroupVersionKind().GroupKind()) == nil
		}))
	}
	return joined
}

var referenceEnding = regexp.MustCompile(`(Ref|Reference)?(Name)?s?$`)

// link has each made-up name refer to the sample of the kind that its field is called after, as clusterRef is after RedisCluster.
func link(value any, field string, samples []input.Object) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = link(v[i], field, samples)
		}
	case map[string]any:
		for key := range v {
			if key == "name" {
				v[key] = link(v[key], field, samples)
			} else {
				v[key] = link(v[key], key, samples)
			}
		}
	case string:
		kind := strings.ToLower(referenceEnding.ReplaceAllString(field, ""))
		i := slices.IndexFunc(samples, func(o input.Object) bool { return strings.HasSuffix(strings.ToLower(o.GetKind()), kind) })
		if v == required.Placeholder && kind != "" && i >= 0 {
			return samples[i].GetName()
		}
	}
	return value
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
