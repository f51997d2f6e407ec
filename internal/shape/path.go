package shape

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/internal/nearest"
)

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// CheckPath says why no kind of a name, in any group or version, has a path such as spec.ports[0].name.
// A kind that is not known is an error only if it is like one that is.
func (k *Kinds) CheckPath(kindName, path string) (err error) {
	names := map[string]bool{}
	for _, gvk := range k.all() {
		if names[gvk.Kind] = true; !strings.EqualFold(gvk.Kind, kindName) {
			continue
		}
		kind, _ := k.Of(gvk) // the version exists
		if err = kind.checkPath(path); err == nil {
			return nil
		}
	}
	if valid := slices.Sorted(maps.Keys(names)); err == nil && nearest.Closest(kindName, valid) != "" {
		return nearest.Unknown("kind", kindName, valid)
	}
	return err
}

func (k *Kinds) all() []schema.GroupVersionKind {
	all := append(slices.Collect(maps.Keys(scheme.Scheme.AllKnownTypes())), definitionKind)
	for kind, versions := range k.custom {
		for _, version := range versions() {
			all = append(all, kind.WithVersion(version.Name))
		}
	}
	slices.SortFunc(all, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return all
}

// checkPath ends at a map with free keys, since those may hold dots.
func (s Shape) checkPath(path string) (err error) {
	for name := range strings.FieldsFuncSeq(subscript.ReplaceAllString(path, ""), func(r rune) bool { return r == '.' }) {
		for s.IsList() {
			s = s.Item()
		}
		if s.goType != nil && s.goType.Kind() == reflect.Map || s.schema != nil && s.schema.AdditionalProperties != nil {
			return nil
		}
		if s, err = s.Field(name); err != nil {
			return err
		}
	}
	return nil
}
