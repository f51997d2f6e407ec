package workload

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// Given is what the user gave a hunt, sorted out.
type Given struct {
	// Needs are applied first, and Samples are varied.
	Needs, Samples []object
	// Versions are further samples that have the name of an earlier one.
	Versions []object
	// namespaced reports whether an object's kind is.
	namespaced func(object) bool
	// homes are the namespaces that the operator is installed in.
	homes []string
}

// Sorted sorts objects out. If none is a sample, all are. It adds the Namespaces that they lack, a Node if
// they need a special one, and the StorageClasses that are neither among them nor installed.
func Sorted(objects, installed []object, isSample, namespaced func(object) bool) *Given {
	g := &Given{namespaced: namespaced}
	for _, o := range installed {
		if o.GroupVersionKind().Group == "apps" || o.GetKind() == "ServiceAccount" {
			g.homes = append(g.homes, o.GetNamespace())
		}
	}
	if !slices.ContainsFunc(objects, isSample) {
		isSample = func(o object) bool { return !isNamespace(o) }
	}
	for _, o := range objects {
		switch {
		case step.Intent(g.All()).Index(o) >= 0:
			g.Versions = append(g.Versions, o)
		case isSample(o):
			g.Samples = append(g.Samples, o)
		default:
			g.Needs = append(g.Needs, o)
		}
	}
	for _, o := range objects {
		if name := o.GetNamespace(); namespaced(o) && !builtIn(name) && step.Intent(g.Needs).Index(namespace(name)) < 0 {
			g.Needs = append(g.Needs, namespace(name))
		}
	}
	if node := fittingNode(g.Samples); node != nil && !slices.ContainsFunc(objects, func(o object) bool { return o.GetKind() == "Node" }) {
		g.Needs = append(g.Needs, node)
	}
	g.Needs = append(g.Needs, missingClasses(g.Samples, slices.Concat(objects, installed))...)
	slices.SortStableFunc(g.Needs, func(a, b object) int { return cmp.Compare(order(a), order(b)) })
	return g
}

func order(o object) int {
	if isScenery(o) {
		return 0
	}
	return 1
}

func builtIn(namespace string) bool {
	return slices.Contains([]string{"", metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, namespace)
}

func isNamespace(o object) bool { return o.GetKind() == "Namespace" && o.GetAPIVersion() == "v1" }

func namespace(name string) object {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}}
}

// All returns the needs and the samples.
func (g *Given) All() []object { return slices.Concat(g.Needs, g.Samples) }

// Without returns all the objects but one.
func (g *Given) Without(o object) []object {
	return slices.DeleteFunc(g.All(), func(other object) bool { return other == o })
}

// Roots returns the samples that no other one names.
func (g *Given) Roots() []object { return slices.DeleteFunc(slices.Clone(g.Samples), g.isNamed) }

// Only returns the objects with just some of the samples, and the samples that those name.
func (g *Given) Only(samples ...object) *Given {
	for i := 0; i < len(samples); i++ {
		for _, o := range g.Samples {
			if !slices.Contains(samples, o) && reference.Mentions(samples[i].Object, o.GetName()) {
				samples = append(slices.Clip(samples), o)
			}
		}
	}
	isLeft := func(o object) bool { return step.Intent(samples).Index(o) < 0 }
	return &Given{
		Needs: g.Needs, Samples: slices.DeleteFunc(slices.Clone(g.Samples), isLeft), Versions: slices.DeleteFunc(slices.Clone(g.Versions), isLeft), namespaced: g.namespaced, homes: g.homes,
	}
}

// Changed returns the objects as they are with a change, and with what that needs.
func (g *Given) Changed(c vary.Change) *Given {
	changed := &Given{Needs: slices.Concat(g.Needs, c.Needs), Samples: slices.Clone(g.Samples), namespaced: g.namespaced, homes: g.homes}
	changed.Samples[step.Intent(g.Samples).Index(c.To)] = c.To
	return changed
}

// Allows reports whether the objects that a change needs can be. One that has no namespace has no copy in another.
func (g *Given) Allows(c vary.Change) bool {
	return !slices.ContainsFunc(c.Needs, func(need object) bool { return need.GetNamespace() == vary.OtherNamespace && !g.namespaced(need) })
}

// with applies more, and then all the objects, with version in place of the one that has its name.
// That comes last, so that it meets all that the others bring about, unless one of them names it.
func (g *Given) with(version object, more ...object) script {
	all := g.All()
	if i := step.Intent(all).Index(version); g.isNamed(all[i]) {
		all[i] = version
	} else {
		all = append(slices.Delete(all, i, i+1), version)
	}
	namespaces := slices.IndexFunc(all, func(o object) bool { return !isScenery(o) })
	return script{}.apply(slices.Insert(all, namespaces, more...)...)
}

func (g *Given) installed() script { return script{}.apply(g.All()...).settle() }

// neighbours returns the objects that share a sample's namespace.
func (g *Given) neighbours(sample object) []object {
	home := func(o object) string { return cmp.Or(o.GetNamespace(), metav1.NamespaceDefault) }
	return slices.DeleteFunc(g.All(), func(o object) bool { return !g.namespaced(o) || home(o) != home(sample) })
}

// moved returns copies of objects in another namespace, to which their references then point too.
func moved(objects []object, to string) []object {
	copies := make([]object, len(objects))
	for i, o := range objects {
		copies[i] = o.DeepCopy()
		repoint(copies[i].Object, cmp.Or(o.GetNamespace(), metav1.NamespaceDefault), to)
		copies[i].SetNamespace(to)
	}
	return copies
}

func repoint(value any, home, to string) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if field == home && strings.HasSuffix(strings.ToLower(key), "namespace") {
				value[key] = to
			}
			repoint(field, home, to)
		}
	case []any:
		for _, item := range value {
			repoint(item, home, to)
		}
	}
}

func renamed(o object, name string) object {
	o = o.DeepCopy()
	o.SetName(name)
	return o
}
