// Package reference finds the Secrets and ConfigMaps that an object names. It goes by the names of fields alone.
package reference

import (
	"maps"
	"regexp"
	"slices"
)

var referring = regexp.MustCompile(`(?i)(secret|configmap)(name|ref|keyref)?s?$`)

// Names returns those in a value, in the order of its fields.
func Names(value any) []string { return namesIn(value, false) }

func namesIn(value any, refers bool) (names []string) {
	switch v := value.(type) {
	case string:
		if refers && v != "" {
			names = append(names, v)
		}
	case []any:
		for _, item := range v {
			names = append(names, namesIn(item, refers)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			names = append(names, namesIn(v[key], referring.MatchString(key) || refers && key == "name")...)
		}
	}
	return names
}
