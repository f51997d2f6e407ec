package reference

import (
	"regexp"
	"strings"
)

// A Missing is an object that an error says was not found. A cache names its kind, and the API server its resource.
type Missing struct{ Kind, Name string }

// Is reports whether the object is of a kind of the core group.
func (m Missing) Is(kind string) bool { return m.Kind == kind || m.Kind == strings.ToLower(kind)+"s" }

var notFound = regexp.MustCompile(`([\w.-]+) \\?"([^"\\]+)\\?" not found`)

// MissingIn returns those that a message names, also where a log has quoted it.
func MissingIn(message string) (missing []Missing) {
	for _, found := range notFound.FindAllStringSubmatch(message, -1) {
		missing = append(missing, Missing{found[1], found[2]})
	}
	return missing
}
