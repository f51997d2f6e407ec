package vary

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var reference = regexp.MustCompile(`(name|namespace|ref|reference|secret|configmap|key|class|kind|group|apiversion|account)(s|es)?$`)

// refers reports whether a field's name says that it points at something.
func refers(p place) bool { return reference.MatchString(p.name) }

// editReference lists the changes of a string that names another of the given
// objects: to a copy of that with other content, and to one that is not there.
func (w *walker) editReference(from start, p place, name string) bool {
	all := slices.Concat(w.others, from.needs)
	i := slices.IndexFunc(all, func(other *unstructured.Unstructured) bool {
		return other.GetName() == name && other.GetKind() != "Namespace" && (refers(p) || strings.Contains(p.name, strings.ToLower(other.GetKind())))
	})
	if i < 0 {
		return false
	}
	other := all[i]
	if edits, _ := Changes(nil, other, nil); len(edits) > 0 && edits[0].Way == Edit && (other.GetKind() == "Secret" || other.GetKind() == "ConfigMap") {
		other = edits[0].To
	}
	other = other.DeepCopy()
	other.SetName(name + "-b")
	begin := from
	begin.needs = append(slices.Clip(from.needs), other)
	w.try(begin, p, Edit, other.GetName())
	w.try(from, p, Break, name+"-missing")
	return true
}

// commonKeys are those that operators look for in a Secret or a ConfigMap of the user's.
var commonKeys = []string{"alpha", "username", "password", "token", "ca.crt", "tls.crt", "tls.key"}

// targetFor makes the Secret or the ConfigMap that a field seems to name, or returns nil.
func (w *walker) targetFor(p place) *unstructured.Unstructured {
	subject := p.name
	if subject == "name" {
		subject = p.parent
	}
	target, value := &unstructured.Unstructured{}, "alpha"
	switch {
	case strings.HasSuffix(p.name, "key") || strings.HasSuffix(p.name, "namespace"):
		return nil
	case strings.Contains(subject, "secret"):
		target.SetKind("Secret")
		value = base64.StdEncoding.EncodeToString([]byte(value))
	case strings.Contains(subject, "configmap"):
		target.SetKind("ConfigMap")
	default:
		return nil
	}
	data := tree{}
	for _, key := range commonKeys {
		data[key] = value
	}
	target.Object["data"] = data
	target.SetAPIVersion("v1")
	target.SetNamespace(w.sample.GetNamespace())
	target.SetName("users-own")
	return target
}
