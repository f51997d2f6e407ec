package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/required"
)

// Join makes one set of samples that were found apart. Where they name different objects of one
// custom kind in one namespace, all come to name the first, so that their controllers meet. So do names that were made up.
func (in *Installation) Join(samples []input.Object) (joined []input.Object) {
	samples = Distinct(in.gathered(samples))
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

// gathered moves a sample, with all in its namespace, to the custom object that it names. That is only for
// samples from different folders, whose namespaces no author chose together, and which no spec names.
func (in *Installation) gathered(samples []input.Object) []input.Object {
	samples = slices.Clone(samples)
	home := func(o input.Object) string { return cmp.Or(o.GetNamespace(), "default") }
	isCustom := func(o input.Object) bool { return in.version(o.GroupVersionKind()) != nil && in.namespaced(o) }
	isFixed := func(namespace string) bool {
		return namespace == in.Pod.Namespace || slices.ContainsFunc(samples, func(o input.Object) bool { return namesAs(o.Object["spec"], "Namespace", namespace) })
	}
	for i := range samples {
		o := samples[i]
		named := slices.DeleteFunc(slices.Clone(samples), func(other input.Object) bool {
			return !isCustom(o) || !isCustom(other) || other.GetKind() == o.GetKind() || !slices.Contains(stringsIn(o.Object["spec"]), other.GetName())
		})
		apart := slices.IndexFunc(named, func(other input.Object) bool {
			return other.File != "" && filepath.Dir(other.File) != filepath.Dir(o.File) && !isFixed(home(other)) &&
				!slices.ContainsFunc(named, func(near input.Object) bool { return near.GetKind() == other.GetKind() && home(near) == home(o) })
		})
		if apart < 0 || isFixed(home(o)) {
			continue
		}
		for j, other := range samples {
			if in.namespaced(other) && home(other) == home(o) {
				samples[j].Unstructured = other.DeepCopy()
				samples[j].SetNamespace(home(named[apart]))
			}
		}
	}
	return samples
}

// namesAs reports whether a field that is called after a kind holds the name.
func namesAs(value any, kind, name string) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return namesAs(item, kind, name) })
	case map[string]any:
		for key, inner := range v {
			if strings.Contains(strings.ToLower(key), strings.ToLower(kind)) && slices.Contains(stringsIn(inner), name) || namesAs(inner, kind, name) {
				return true
			}
		}
	}
	return false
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
