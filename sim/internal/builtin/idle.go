package builtin

import (
	"slices"
	"strings"
)

// steeredBy holds, for each annotation by which a test steers the cluster, the optional controller that reads it.
var steeredBy = [][2]string{{MachineAnnotation, NodeLifecycle}, {DrainAnnotation, Drain}, {LoadAnnotation, podAutoscaler}}

// Lacks returns the optional controller without which it does nothing to write an object of a kind
// with these annotations, given as text. It returns "" if there is none, or if that one runs.
func (c Config) Lacks(kind, annotations string) string {
	needed := ""
	if i := slices.IndexFunc(steeredBy, func(pair [2]string) bool { return strings.Contains(annotations, pair[0]) }); i >= 0 {
		needed = steeredBy[i][1]
	} else if kind == "ResourceQuota" {
		needed = resourceQuota
	}
	if c.enables(needed) {
		return ""
	}
	return needed
}
