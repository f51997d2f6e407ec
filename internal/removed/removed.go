// Package removed knows the versions of built-in kinds that Kubernetes no longer serves. No CRD can make up for one.
package removed

import (
	"regexp"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// simulated is the minor version of the cluster.
const simulated = 34

var noMatch = regexp.MustCompile(`no matches for kind \\?"(\w+)\\?" in version \\?"([\w./-]+)`)

// In reports whether the text of an error is about such a version.
func In(text string) bool {
	for _, found := range noMatch.FindAllStringSubmatch(text, -1) {
		object, _ := scheme.Scheme.New(schema.FromAPIVersionAndKind(found[2], found[1])) // Any other kind gives nil.
		if old, ok := object.(interface{ APILifecycleRemoved() (major, minor int) }); ok {
			if _, minor := old.APILifecycleRemoved(); minor <= simulated {
				return true
			}
		}
	}
	return false
}
