package project

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/input"
)

//go:embed plain.yaml
var plainText []byte

// mostShown bounds the samples that are made from the guides, since each may cost a run.
const mostShown = 16

// PlainSamples makes up samples of the built-in kinds that an operator watches, the likeliest first.
// Those with a file have what that guide shows of an object with a label or an annotation of the project's.
func PlainSamples(root string, watched func(schema.GroupResource) bool) (samples []Sample) {
	plain := slices.DeleteFunc(plainObjects(), func(o input.Object) bool { return !watched(ResourceOf(o)) })
	known := map[string]bool{}
	for _, shown := range markedInGuides(root) {
		for _, o := range plain {
			if !shown.fits(o.GetKind()) {
				continue
			}
			// What a guide shows besides the metadata may be too little for the cluster to accept.
			for _, fields := range []map[string]any{shown.fields, {"metadata": shown.fields["metadata"]}} {
				made := input.Object{Unstructured: o.DeepCopy(), File: shown.file}
				overlay(made.Object, (&unstructured.Unstructured{Object: fields}).DeepCopy().Object)
				if key := fmt.Sprint(made.Object); !known[key] && len(samples) < mostShown {
					known[key], samples = true, append(samples, accompanied(made, plain))
				}
			}
		}
	}
	for _, o := range plain {
		samples = append(samples, accompanied(input.Object{Unstructured: o.DeepCopy()}, plain))
	}
	return samples
}

// PlainWorkload makes up a Deployment, a StatefulSet or a DaemonSet.
func PlainWorkload(kind, namespace, name string) (_ input.Object, ok bool) {
	for _, o := range plainObjects() {
		if o.GetKind() == kind && isWorkload(o) {
			o.SetNamespace(namespace)
			o.SetName(name)
			// Its selector is its own.
			_ = unstructured.SetNestedField(o.Object, name, "spec", "selector", "matchLabels", "app")
			_ = unstructured.SetNestedField(o.Object, name, "spec", "template", "metadata", "labels", "app")
			return o, true
		}
	}
	return input.Object{}, false
}

// ResourceOf returns the resource of an object of a built-in kind.
func ResourceOf(o input.Object) schema.GroupResource {
	resource, _ := meta.UnsafeGuessKindToResource(o.GroupVersionKind())
	return resource.GroupResource()
}

func plainObjects() (objects []input.Object) {
	for _, fields := range mappingsIn(string(plainText)) {
		objects = append(objects, input.Object{Unstructured: &unstructured.Unstructured{Object: fields}})
	}
	return objects
}

func overlay(base, fields map[string]any) {
	for name, value := range fields {
		below, isMap := base[name].(map[string]any)
		if above, ok := value.(map[string]any); ok && isMap {
			overlay(below, above)
		} else if value != nil {
			base[name] = value
		}
	}
}

// accompanied adds what an operator may look for around an object: the watched kinds of configuration
// for a workload, the Service of an Ingress, and something in a Namespace.
func accompanied(o input.Object, watched []input.Object) (sample Sample) {
	add := func(from []input.Object, kind string) {
		if i := slices.IndexFunc(from, func(other input.Object) bool { return other.GetKind() == kind }); i >= 0 {
			sample = append(sample, input.Object{Unstructured: from[i].DeepCopy()})
		}
	}
	switch {
	case isWorkload(o):
		add(watched, "ConfigMap")
		add(watched, "Secret")
		takeVariables(o, sample)
	case o.GetKind() == "Ingress":
		add(plainObjects(), "Service")
	case o.GetKind() == "Namespace":
		add(plainObjects(), "Deployment")
		sample[0].SetNamespace(o.GetName())
	}
	return append(sample, o)
}

func takeVariables(workload input.Object, sources []input.Object) {
	value, _, _ := unstructured.NestedFieldNoCopy(workload.Object, "spec", "template", "spec", "containers")
	containers, _ := value.([]any)
	for _, item := range containers {
		if container, ok := item.(map[string]any); ok {
			for _, source := range sources {
				from, _ := container["envFrom"].([]any)
				field := strings.ToLower(source.GetKind()[:1]) + source.GetKind()[1:] + "Ref"
				container["envFrom"] = append(from, map[string]any{field: map[string]any{"name": source.GetName()}})
			}
		}
	}
}
