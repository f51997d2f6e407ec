package vary

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/reference"
)

var referring = regexp.MustCompile(`(name|namespace|ref|reference|secret|configmap|key|class|kind|group|apiversion|account)(s|es)?$`)

// refers reports whether a field's name says that it points at something.
func refers(p place) bool { return referring.MatchString(p.name) }

// editReference lists the changes of a string that names another of the given
// objects: to a copy of that, with other data if it has any, and to one that is not there.
func (w *walker) editReference(from start, p place, name string) bool {
	all := slices.Concat(w.others, from.needs)
	i := slices.IndexFunc(all, func(other *unstructured.Unstructured) bool {
		return other.GetName() == name && other.GetKind() != "Namespace" && (refers(p) || strings.Contains(p.name, strings.ToLower(other.GetKind())))
	})
	if i < 0 {
		return false
	}
	other, begin := all[i], from
	if edits, _ := Changes(nil, other, nil); len(edits) > 0 && edits[0].Way == Edit && (other.GetKind() == "Secret" || other.GetKind() == "ConfigMap") {
		other = edits[0].To
	}
	begin.copy, other = other == all[i], other.DeepCopy()
	other.SetName(name + "-b")
	begin.needs = append(slices.Clip(from.needs), other)
	w.try(begin, p, Edit, other.GetName())
	w.try(from, p, Break, name+"-missing")
	return true
}

// OtherNamespace is where copies of the given objects go.
const OtherNamespace = "other-team"

// editNamespace lists the change that points a reference's namespace at a copy of its object in another one.
// It reports whether the place is such a namespace: one beside a field that names a given object.
func (w *walker) editNamespace(from start, p place, way Way) bool {
	prefix, ok := strings.CutSuffix(p.name, "namespace")
	if !ok || p.outer == nil {
		return false
	}
	fields, _ := p.outer.in(from.object).(tree)
	for _, key := range p.outer.names(fields) {
		i := slices.IndexFunc(w.others, func(other *unstructured.Unstructured) bool {
			return other.GetName() == fields[key] && w.standsAlone(other)
		})
		if i < 0 || strings.TrimSuffix(strings.ToLower(key), "name") != prefix {
			continue
		}
		moved, home := w.others[i].DeepCopy(), &unstructured.Unstructured{Object: tree{"apiVersion": "v1", "kind": "Namespace"}}
		moved.SetNamespace(OtherNamespace)
		home.SetName(OtherNamespace)
		from.needs, from.copy, from.guessed = append(slices.Clip(from.needs), home, moved), true, true // The operator may forbid it.
		_, ok = w.try(from, p, way, OtherNamespace)
		return ok
	}
	return false
}

// standsAlone reports whether an object names no other given one, so that it would work in another namespace.
func (w *walker) standsAlone(o *unstructured.Unstructured) bool {
	return o.GetKind() != "Namespace" && !slices.ContainsFunc(w.others, func(other *unstructured.Unstructured) bool {
		return other.GetName() != o.GetName() && other.GetKind() != "Namespace" && reference.Mentions(o.Object["spec"], other.GetName())
	})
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
