// Package unserved reads, from the text of an error, which kinds an operator asked for in vain.
// Text is all that a main leaves when it logs an error and exits.
package unserved

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/internal/modelled"
)

var (
	noMatch = regexp.MustCompile(`no matches for kind \\?"(\w+)\\?" in (?:version|group) \\?"([\w.-]+)(?:/(\w+))?`)
	noGroup = regexp.MustCompile(`complete list of server APIs: ([\w.-]+)/v\w+`)
)

// Kinds returns those that the text names. One may lack its version, or have only its group.
func Kinds(text string) (kinds []schema.GroupVersionKind) {
	for _, found := range noMatch.FindAllStringSubmatch(text, -1) {
		kinds = append(kinds, schema.GroupVersionKind{Kind: found[1], Group: found[2], Version: found[3]})
	}
	for _, found := range noGroup.FindAllStringSubmatch(text, -1) {
		kinds = append(kinds, schema.GroupVersionKind{Group: found[1]})
	}
	return kinds
}

// Removed reports whether the text names a version of a built-in kind that Kubernetes
// no longer serves. No CRD can make up for one.
func Removed(text string) bool {
	return slices.ContainsFunc(Kinds(text), func(kind schema.GroupVersionKind) bool {
		object, _ := scheme.Scheme.New(kind) // Any other kind gives nil.
		old, ok := object.(interface{ APILifecycleRemoved() (major, minor int) })
		if !ok {
			return false
		}
		major, minor := old.APILifecycleRemoved()
		return version.MustParse(modelled.Release).AtLeast(version.MajorMinor(uint(major), uint(minor)))
	})
}
