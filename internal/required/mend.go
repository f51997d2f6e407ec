package required

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"
)

// Mend meets rules such as "exactly one of these fields must be set". For as long as that
// lessens check's complaints, it adds an optional field at a place that they name.
func Mend(object map[string]any, s *jsonSchema, check func() error) {
	for err := check(); err != nil && mendOnce(object, s, "", err, check); {
		err = check()
	}
}

func mendOnce(value any, s *jsonSchema, path string, complaints error, check func() error) bool {
	if items, ok := value.([]any); ok && len(items) > 0 && s.Items != nil && s.Items.Schema != nil {
		return mendOnce(items[0], s.Items.Schema, path+"[0]", complaints, check)
	}
	object, ok := value.(map[string]any)
	if !ok || !strings.Contains(complaints.Error(), path) {
		return false
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		field, fieldPath := s.Properties[name], strings.TrimPrefix(fmt.Sprint(path, ".", name), ".")
		if object[name] != nil || path == "" {
			if mendOnce(object[name], &field, fieldPath, complaints, check) {
				return true
			}
			continue
		}
		object[name] = simplestValue(name, &field)
		if fillBelow(object[name], &field, fieldPath); count(check()) < count(complaints) {
			return true
		}
		delete(object, name)
	}
	return false
}

func count(err error) int {
	var several utilerrors.Aggregate
	switch {
	case errors.As(err, &several):
		return len(several.Errors())
	case err != nil:
		return 1
	}
	return 0
}
