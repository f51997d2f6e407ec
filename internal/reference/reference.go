// Package reference finds what an object or an error names. It tells Secrets and ConfigMaps by the names of fields alone.
package reference

import (
	"maps"
	"regexp"
	"slices"
)

var referring = regexp.MustCompile(`(?i)(secret|configmap)(name|ref|keyref)?s?$`)

// Names returns those of the Secrets and ConfigMaps in a value, in the order of its fields.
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

// Mentions reports whether a value holds a name.
func Mentions(value any, name string) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if key != "metadata" && Mentions(field, name) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return Mentions(item, name) })
	case string:
		return value == name
	}
	return false
}
