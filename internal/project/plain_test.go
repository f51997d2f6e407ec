package project

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func plainSamples(t *testing.T, block string, watched ...string) []Sample {
	root := tree(t, map[string]string{"README.md": "```\n" + block + "\n```\n"})
	return PlainSamples(root, func(r schema.GroupResource) bool { return slices.Contains(watched, r.Resource) })
}

func TestAPlainSampleGetsTheMarksThatAGuideShows(t *testing.T) {
	for name, c := range map[string]struct{ block, want string }{
		"a part of a manifest":   {"kind: Secret\nmetadata:\n  annotations:\n    a.example/on: \"true\"\n  ...\n...", "Secret map[] map[a.example/on:true]"},
		"a part with no kind":    {"labels:\n  a.example/on: x", "Ingress map[a.example/on:x] map[], Secret map[a.example/on:x] map[]"},
		"a second document":      {"kind: Pod\n---\nkind: Secret\nmetadata: {labels: {a.example/on: x}}", "Secret map[a.example/on:x] map[]"},
		"a command":              {"$ kubectl annotate ingresses web \\\n  a.example/ttl='1h'", "Ingress map[] map[a.example/ttl:1h]"},
		"a short name":           {"kubectl -n web label ing/web a.example/on=x", "Ingress map[a.example/on:x] map[]"},
		"a kind that is ignored": {"kind: Pod\nmetadata: {labels: {a.example/on: x}}", ""},
		"everybody's labels":     {"kind: Secret\nmetadata: {labels: {app: x, app.kubernetes.io/name: x}}", ""},
		"a placeholder":          {"kind: Secret\nmetadata: {annotations: {a.example/to: <namespace>}}", ""},
		"a variable":             {"kubectl annotate secret s a.example/to=$TO", ""},
		"no YAML":                {"metadata: [\nlabels: 3", ""},
	} {
		var shown []string
		for _, sample := range plainSamples(t, c.block, "ingresses", "secrets") {
			if o := sample.Object(); o.File != "" {
				shown = append(shown, fmt.Sprint(o.GetKind(), " ", o.GetLabels(), o.GetAnnotations()))
			}
		}
		want(t, name, strings.Join(shown, ", "), c.want)
	}
}

func TestAGuidesSpecIsTriedFirstAndThenLeftOut(t *testing.T) {
	var replicas []any
	for _, sample := range plainSamples(t, "kind: Deployment\nmetadata: {labels: {a.example/on: x}}\nspec: {replicas: 5}", "deployments") {
		n, _, _ := unstructured.NestedInt64(sample.Object().Object, "spec", "replicas")
		replicas = append(replicas, n)
	}
	want(t, "replicas", replicas, "[5 2 2]")
}

func TestAPlainSampleComesWithWhatSurroundsIt(t *testing.T) {
	samples := plainSamples(t, "", "deployments", "secrets", "namespaces", "leases")
	var all []any
	for _, sample := range samples {
		all = append(all, names(sample))
	}
	want(t, "samples", all, "[[Secret/sample Deployment/sample] [Secret/sample] [Deployment/sample Namespace/sample]]")
	containers, _, _ := unstructured.NestedSlice(samples[0].Object().Object, "spec", "template", "spec", "containers")
	want(t, "variables", containers[0].(map[string]any)["envFrom"], "[map[secretRef:map[name:sample]]]")
}
