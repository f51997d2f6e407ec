package project

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/image"
)

func TestPlainManifestsGetWhatTheyLack(t *testing.T) {
	root := tree(t, map[string]string{
		"k8s/a.yaml":       strings.Replace(bareDeployment, "--first", "--replaced", 1),
		"k8s/b.yaml":       bareDeployment,
		"k8s/monitor.yaml": "apiVersion: monitoring.coreos.com/v1\nkind: ServiceMonitor\nmetadata: {name: m}\n",
	})
	_, objects, _, _ := FindManifests(t.Context(), root)
	in := must(Install(objects, Program{Name: "widgets"}))
	want(t, "command", in.Pod.Spec.Containers[0].Command, "[/widgets --first]")
	want(t, "objects", names(in.Objects), "[Namespace/operator-system Secret/cloud Deployment/widgets]")
	want(t, "notes", in.Notes, "[ServiceMonitor m is left out, since no CRD defines its kind. "+
		"The Secret cloud is made up, since the Pod needs it and the manifests lack it.]")
	want(t, "replaced arguments", must(Install(objects, Program{Args: []string{}})).Pod.Spec.Containers[0].Command, "[/widgets]")
	_, err := Install(objects, Program{Container: "widgets/d"})
	want(t, "a wrong container", strings.Contains(fmt.Sprint(err), "widgets/c"), "true")
}

func TestWebhooksOfAnotherWorkloadAreLeftOut(t *testing.T) {
	const part = `---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: c}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: %[1]s}, spec: {selector: {app: %[1]s}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [{clientConfig: {service: {name: %[1]s}}}]}
`
	root := tree(t, map[string]string{"k8s/all.yaml": fmt.Sprintf(part, "gate") + fmt.Sprintf(part, "widgets")})
	_, objects, _, _ := FindManifests(t.Context(), root)
	in := must(Install(objects, Program{Name: "widgets"}))
	want(t, "webhooks", names(in.Webhooks), "[MutatingWebhookConfiguration/widgets]")
	want(t, "a note", strings.Contains(fmt.Sprint(in.Notes), "that gate serves are left out"), "true")
}

func TestBindingsThatMakeDeployAppliesAreAdded(t *testing.T) {
	const install, apply = "\t$(KUSTOMIZE) build k8s | $(KUBECTL) apply -f -\n", "\t$(KUBECTL) apply -f hack/auth.yaml\n"
	for _, c := range []struct{ name, makefile, want string }{
		{"beside the manifests", "deploy: manifests\n" + install + "\t@echo auth\n" + apply, "[ClusterRoleBinding/auth]"},
		{"with Windows' line ends", strings.ReplaceAll("deploy:\n"+apply+install, "\n", "\r\n"), "[ClusterRoleBinding/auth]"},
		{"in kubebuilder's quotes", "deploy:\n" + install + "\t\"$(KUBECTL)\" apply -f hack/auth.yaml # Outside.\n", "[ClusterRoleBinding/auth]"},
		{"beside another spelling, and twice", "deploy:\n\tkubectl apply -k ./k8s/\n\n" + apply + apply, "[ClusterRoleBinding/auth]"},
		{"under a condition of make", "deploy:\n" + install + "ifdef DEBUG\n" + apply + "endif\n", "[]"},
		{"among the manifests", "deploy:\n" + install + "\tkubectl apply -f k8s/all.yaml\n", "[]"},
		{"beside other manifests", "deploy:\n\tkubectl apply -k elsewhere\n" + apply, "[]"},
		{"by another target", "deploy:\n" + install + "e2e:\n" + install + apply, "[]"},
		{"under a condition", "deploy:\n" + install + "\ttest -n \"$(DEBUG)\" && \\\n" + apply, "[]"},
	} {
		root := tree(t, map[string]string{
			"Makefile": c.makefile, "k8s/all.yaml": bareDeployment + binding,
			"hack/auth.yaml": strings.ReplaceAll(bareDeployment+binding, "widgets", "auth"),
		})
		place, objects, _, _ := FindManifests(t.Context(), root)
		want(t, c.name, names(AppliedBeside(root, []string{place}, objects)), c.want)
	}
}

func TestACRDIsMadeUpOnlyForAnotherProjectsKindThatARoleNames(t *testing.T) {
	root := tree(t, map[string]string{"role.yaml": "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: more}, " +
		"rules: [{apiGroups: [mesh.io], resources: [gateways, policies, gatewayclasses, clusterissuers, clusters]}, " +
		"{apiGroups: [policy, networking.k8s.io], resources: [podsecuritypolicies, ingresses]}]}"})
	in := must(Install(must(Render(t.Context(), memos+"/config/default", root)), Program{Name: "memos"}))
	for kind, expected := range map[string]string{
		"Gateway.mesh.io": "gateways Namespaced", "Policy.mesh.io": "policies Namespaced", "Cluster.mesh.io": "clusters Namespaced",
		"GatewayClass.mesh.io": "gatewayclasses Cluster", "ClusterIssuer.mesh.io": "clusterissuers Cluster",
		"Route.mesh.io": "", "Gateway.other.io": "", "Folder.memos.example.com": "",
		"PodSecurityPolicy.policy": "", "Ingress.networking.k8s.io": "",
	} {
		var got string
		if crd, ok := in.MakeUpCRD(schema.ParseGroupKind(kind).WithVersion("v1")); ok {
			got = fmt.Sprint(definitionOf(crd).Spec.Names.Plural, " ", definitionOf(crd).Spec.Scope)
		}
		want(t, kind, got, expected)
	}
}

func TestTheImageGivesWhatTheContainerLeavesOpen(t *testing.T) {
	run, both := []string{"/w", "run"}, image.Image{Entrypoint: []string{"/w", "run"}, Cmd: []string{"-v"}}
	for i, c := range []struct {
		container corev1.Container
		image     image.Image
		want      string
	}{
		{corev1.Container{}, both, "[/w run -v]"},
		{corev1.Container{Args: []string{"-q"}}, both, "[/w run -q]"},
		{corev1.Container{Command: []string{"/own"}}, both, "[/own]"},
		{corev1.Container{}, image.Image{Cmd: run}, "[/w run]"},
		{corev1.Container{Args: []string{"-q"}}, image.Image{Cmd: run}, "[-q]"},
		{corev1.Container{Args: []string{"-q"}}, image.Image{Entrypoint: []string{"tini", "--", "/start.sh", "now"}}, "[-q]"},
	} {
		applyDefaults(&c.container, c.image)
		want(t, fmt.Sprint("command ", i), slices.Concat(c.container.Command, c.container.Args), c.want)
	}
	c := corev1.Container{Env: []corev1.EnvVar{{Name: "A", Value: "own"}}}
	applyDefaults(&c, image.Image{Env: map[string]string{"A": "default", "B": "default", "PATH": "/x"}})
	want(t, "variables", c.Env, "[{A own nil} {B default nil}]")
}

func TestAnOperatorThatMayReadRolesFindsItsOwn(t *testing.T) {
	for group, objects := range map[string]string{
		"apps":                      "[Namespace/operator-system Secret/cloud Deployment/widgets]",
		"rbac.authorization.k8s.io": "[Namespace/operator-system ClusterRole/own Secret/cloud Deployment/widgets]",
	} {
		role := fmt.Sprintf("---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: own}, rules: [{apiGroups: [%s]}]}", group)
		manifests := must(Render(t.Context(), tree(t, map[string]string{"all.yaml": bareDeployment + role})))
		want(t, group, names(must(Install(manifests, Program{})).Objects), objects)
	}
}

func TestALabelThatAReleaseFillsInIsReplaced(t *testing.T) {
	const labels = "metadata: {name: widgets, labels: {app: widgets, version: __VERSION__}}"
	root := tree(t, map[string]string{"all.yaml": "{apiVersion: v1, kind: Namespace, " + labels + "}\n---\n" +
		"{apiVersion: apps/v1, kind: Deployment, metadata: {name: widgets, namespace: widgets}, spec: {template: {" + labels + ", spec: {containers: [{name: c}]}}}}"})
	objects := append(must(Render(t.Context(), root)), FindCRDs(memos)[0])
	must(0, unstructured.SetNestedField(objects[2].Object, "A field's description.", "spec", "properties", "labels", "description"))
	in := must(Install(objects, Program{}))
	want(t, "the Namespace's", in.Objects[0].GetLabels(), "map[app:widgets version:made-up]")
	want(t, "the Pod's", in.Pod.Labels, "map[app:widgets version:made-up]")
	want(t, "notes", in.Notes, `[The label value "__VERSION__" is replaced, since no cluster takes it.]`)
}
