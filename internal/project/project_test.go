package project

import (
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/image"
	"github.com/reconsim/reconsim/internal/input"
)

const memos = "../launch/testdata/memos"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func want(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func names(objects []input.Object) (all []string) {
	for _, o := range objects {
		all = append(all, o.GetKind()+"/"+o.GetName())
	}
	return all
}

func tree(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(text), 0o700)) //nolint:gosec // One of them is a program.
	}
	return root
}

func TestAKubebuilderProject(t *testing.T) {
	place, objects, _, err := FindManifests(t.Context(), memos)
	want(t, "place", fmt.Sprint(Relative(memos, place), err), "config/default<nil>")
	in := must(Install(objects, Program{Name: "memos", MoreArgs: []string{"-v"}}))
	want(t, "command", in.Pod.Spec.Containers[0].Command, "[/manager --leader-elect --webhook-cert-path=/certs --settings=$(SETTINGS) -v]")
	want(t, "account", in.Pod.Namespace+"/"+in.Pod.Spec.ServiceAccountName, "memos-system/memos-controller-manager")
	want(t, "serves webhooks at 9443", slices.Contains(in.WebhookPorts(), 9443), "true")
	want(t, "notes", in.Notes, "[]")

	key := func(name string) []byte {
		text, _, _ := unstructured.NestedString(in.need("Secret", "memos-system", "webhook-server-cert").Object, "data", name)
		return must(base64.StdEncoding.DecodeString(text))
	}
	want(t, "certificate", must(tls.X509KeyPair(key("tls.crt"), key("tls.key"))).Leaf.DNSNames, "[memos-webhook-service.memos-system.svc localhost]")

	var samples []string
	for _, s := range in.FindSamples(memos) {
		samples = append(samples, fmt.Sprintf("%s:%.7s", filepath.Base(s.Object().File), s.Object().Object["spec"].(map[string]any)["text"]))
	}
	want(t, "samples", samples, "[long.yaml:This te memos_v1_memo.yaml:example .:example]")
	want(t, "all CRDs", names(FindCRDs(memos)), "[CustomResourceDefinition/folders.memos.example.com CustomResourceDefinition/memos.memos.example.com]")
}

const bareDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: widgets}
spec:
  template:
    spec:
      containers:
      - name: c
        command: [tini, --, /widgets, --first]
        env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: cloud, key: token}}}]
`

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

const binding = "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRoleBinding\nmetadata: {name: widgets}\n"

func TestWhatMakeDeployBuildsComesBeforePlainFolders(t *testing.T) {
	for command, folder := range map[string]string{
		"$(KUSTOMIZE) build config/flavours/k8s | \\\n\tkubectl apply -f -":                    "config/flavours/k8s",
		"kustomize build --enable-helm ./config/flavours/k8s|kubectl apply -f -":               "config/flavours/k8s",
		"@echo first\n\n# Then:\n\t\"$(KUSTOMIZE)\" build \"config/flavours/k8s\"":             "config/flavours/k8s",
		"# kubectl apply -k config/flavours/k8s":                                               "config/manager",
		"kubectl apply -k config/flavours/k8s":                                                 "config/flavours/k8s",
		"$(KUSTOMIZE) build config/flavours/$(FLAVOUR)":                                        "config/manager",
		"$(KUSTOMIZE) build ${TOP}/flavours/$(KIND)\nKIND ?= k8s\nTOP := config # Its folder.": "config/flavours/k8s",
	} {
		root := tree(t, map[string]string{
			"Makefile": "deploy: install\n\t" + command + "\n", "config/manager/manager.yaml": bareDeployment,
			"config/flavours/k8s/kustomization.yaml": "resources: [all.yaml]", "config/flavours/k8s/all.yaml": bareDeployment + binding,
		})
		place, _, _, _ := FindManifests(t.Context(), root)
		want(t, command, Relative(root, place), folder)
	}
}

func TestAPlaceThatCannotBeReadGetsANoteWithNoAdvice(t *testing.T) {
	t.Setenv("PATH", "")
	_, _, notes, _ := FindManifests(t.Context(), tree(t, map[string]string{"chart/Chart.yaml": "", "k8s/all.yaml": bareDeployment}))
	want(t, "the reason", strings.Contains(fmt.Sprint(notes), "needs helm"), "true")
	want(t, "the advice", strings.Contains(fmt.Sprint(notes), "--manifests"), "false")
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

func TestManifestsInAnUnusualPlaceCountIfTheyInstallTheProject(t *testing.T) {
	for _, c := range []struct{ name, folder, objects, want string }{
		{"the project's own", "ops/cluster", bareDeployment + binding, "ops/cluster"},
		{"another project's", "ops/cluster", strings.ReplaceAll(bareDeployment+binding, "widgets", "issuer"), ""},
		{"with no role", "ops/cluster", bareDeployment, ""},
		{"of an example", "examples/cluster", bareDeployment + binding, ""},
	} {
		root := tree(t, map[string]string{
			"go.mod": "module example.com/Widgets/v2\n", "broken/kustomization.yaml": "resources: [nowhere]",
			c.folder + "/kustomization.yaml": "resources: [all.yaml]", c.folder + "/all.yaml": c.objects,
		})
		place, _, _, err := FindManifests(t.Context(), root)
		want(t, c.name, fmt.Sprint(Relative(root, place), err), c.want+"<nil>")
	}
}

func TestPlainManifestsAreFoundInAFolderOfAnyName(t *testing.T) {
	for _, c := range []struct{ workload, binding, want string }{
		{"docs/deployment.yaml", "docs/rbac.yaml", "docs"},
		{"ops/cluster/a.yaml", "ops/cluster/b.yaml", "ops/cluster"},
		{"docs/examples/a.yaml", "docs/examples/b.yaml", ""},
		{"e2e/a.yaml", "e2e/b.yaml", ""},
		{"widgets.yaml", "widgets.yaml", "widgets.yaml"},
		{"widgets.yaml", "e2e/b.yaml", ""},
	} {
		files := map[string]string{"go.mod": "module example.com/widgets\n", c.workload: bareDeployment}
		files[c.binding] += binding
		root := tree(t, files)
		place, _, _, err := FindManifests(t.Context(), root)
		want(t, c.workload, fmt.Sprint(Relative(root, place), err), c.want+"<nil>")
	}
}

func TestAWholeInstallationIsPreferredToTheManagersDeploymentAlone(t *testing.T) {
	root := tree(t, map[string]string{
		"go.mod": "module example.com/widgets\n", "config/manager/kustomization.yaml": "resources: [a.yaml]", "config/manager/a.yaml": bareDeployment,
		"config/profile/plain/kustomization.yaml": "resources: [../../manager, b.yaml]", "config/profile/plain/b.yaml": binding,
	})
	first, _, _, _ := FindManifests(t.Context(), root)
	second, _, _, _ := FindManifests(t.Context(), root, first)
	want(t, "places", Relative(root, first)+" "+Relative(root, second), "config/profile/plain config/manager")
}

func TestANoteHasKustomizesReason(t *testing.T) {
	_, _, notes, _ := FindManifests(t.Context(), tree(t, map[string]string{
		"config/default/kustomization.yaml": "resources: [../../k8s/all.yaml]\npatches: [{path: gone.yaml}]", "k8s/all.yaml": bareDeployment,
	}))
	want(t, "the reason", strings.Contains(fmt.Sprint(notes), "gone.yaml: no such file"), "true")
}

func TestOtherManifestsMendAStartIfTheyHaveWhatMainAsksFor(t *testing.T) {
	install := func(old, with string) *Installation {
		root := tree(t, map[string]string{"all.yaml": strings.Replace(bareDeployment, old, with, 1)})
		return must(Install(must(Render(t.Context(), root)), Program{}))
	}
	failed, variable, flag := install("", ""), install("TOKEN", "DOMAIN"), install("--first", "--domain=a")
	want(t, "a variable", variable.Mends(failed, "'DOMAIN' is not set."), "true")
	want(t, "a flag", flag.Mends(failed, "--domain is required"), "true")
	want(t, "another variable", variable.Mends(failed, "CLUSTER_DOMAIN is not set"), "false")
	want(t, "one that both have", flag.Mends(failed, "TOKEN is wrong"), "false")
	must(0, failed.AddCRD(FindCRDs(memos)[0]))
	want(t, "without the CRDs", flag.Mends(failed, "--domain is required"), "false")
}

func TestAChartsCRDsAreSwitchedOn(t *testing.T) {
	crd := filepath.Join(must(os.Getwd()), FindCRDs(memos)[0].File)
	const whole, bare = "[Deployment/widgets CustomResourceDefinition/folders.memos.example.com]", "[Deployment/widgets]"
	for _, c := range []struct{ values, set, want string }{
		{"crds: {install: false, keep: false}", "crds.install", whole},
		{"installCRDs: false", "installCRDs", whole},
		{"{installCRDs: false, crds: {enabled: false}}", "crds.enabled", whole},
		{"crds: {migrate: false}", "crds.migrate", bare},
	} {
		root := tree(t, map[string]string{
			"chart/Chart.yaml": "", "chart/values.yaml": c.values,
			"bin/helm": fmt.Sprintf("#!/bin/sh\necho '%s---'\ncase $* in *'--set %s=true') /bin/cat %s; esac", bareDeployment, c.set, crd),
		})
		t.Setenv("PATH", filepath.Join(root, "bin"))
		want(t, c.values, names(must(Render(t.Context(), filepath.Join(root, "chart")))), c.want)
	}
}

func TestASampleJoinsTheOneThatItNamesInAnotherFolder(t *testing.T) {
	const folder = "{apiVersion: memos.example.com/v1, kind: Folder, metadata: {name: drawer, namespace: there}}"
	const memo = "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: note, namespace: here}, spec: %s}\n---\n" +
		"{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: here}}"
	for _, c := range []struct{ name, file, spec, want string }{
		{"found apart", "b/memo.yaml", "{folder: drawer, text: here}", "[there there there]"},
		{"written together", "a/memo.yaml", "{folder: drawer}", "[there here here]"},
		{"with its namespace", "b/memo.yaml", "{folder: drawer, namespace: there}", "[there here here]"},
		{"in a namespace that is named", "b/memo.yaml", "{folder: drawer, to: [{targetNamespaces: [here]}]}", "[there here here]"},
		{"unrelated", "b/memo.yaml", "{folder: shelf}", "[there here here]"},
	} {
		root := tree(t, map[string]string{"a/folder.yaml": folder, c.file: fmt.Sprintf(memo, c.spec)})
		var namespaces []string
		for _, o := range must(Install(FindCRDs(memos), Program{})).Join(must(input.Objects(root))) {
			namespaces = append(namespaces, o.GetNamespace())
		}
		want(t, c.name, namespaces, c.want)
	}
}

func TestANamespaceComesBeforeTheSamplesInIt(t *testing.T) {
	samples := []input.Object{newObject("v1", "Secret", "team", "b"), newObject("v1", "Pod", "team", "c"), newObject("v1", "Secret", "team", "a"), newObject("v1", "Namespace", "", "team")}
	want(t, "order", names(new(Installation).Arrange(samples, "")), "[Namespace/team Secret/b Pod/c Secret/a]")
}

func TestManifestsMayLieBesideTheModule(t *testing.T) {
	top := tree(t, map[string]string{
		".git/HEAD": "", "src/go.mod": "module example.com/widgets\n",
		"ops/kustomization.yaml": "resources: [all.yaml]", "ops/all.yaml": bareDeployment + binding,
	})
	place, _, _, err := FindManifests(t.Context(), filepath.Join(top, "src"))
	want(t, "place", fmt.Sprint(Relative(top, place), err), "ops<nil>")
}

func TestAChartNeedsHelm(t *testing.T) {
	root := tree(t, map[string]string{"charts/widgets/Chart.yaml": "", "bin/helm": "#!/bin/sh\n[ $1$2 = templatewidgets ] && echo '" + bareDeployment + "'"})
	t.Setenv("PATH", t.TempDir())
	_, _, _, err := FindManifests(t.Context(), root)
	want(t, "with no helm", strings.Contains(fmt.Sprint(err), "is a chart, which needs helm on the PATH"), "true")
	t.Setenv("PATH", filepath.Join(root, "bin"))
	_, objects, _, err := FindManifests(t.Context(), root)
	want(t, "with helm", fmt.Sprint(names(objects), err), "[Deployment/widgets] <nil>")
}

func TestASampleBringsWhatItNames(t *testing.T) {
	in := must(Install(FindCRDs(memos), Program{}))
	object := func(apiVersion, kind, name, text string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: team}, spec: {text: %s}}", apiVersion, kind, name, text)
	}
	root := tree(t, map[string]string{
		"examples/memo.yaml":   object("memos.example.com/v1", "Memo", "note", "drawer"),
		"examples/folder.yaml": object("memos.example.com/v1", "Folder", "drawer", "key"),
		"examples/key.yaml":    object("v1", "Secret", "key", "none"),
		"examples/other.yaml":  object("v1", "Secret", "other", "none"),
	})
	samples := in.FindSamples(root)
	memo := samples[slices.IndexFunc(samples, func(s Sample) bool { return s.Object().GetName() == "note" })]
	want(t, "sample", names(in.Arrange(memo, "")), "[Namespace/team Secret/key Folder/drawer Memo/note]")
}

func TestASampleWhoseSecretIsNotGivenComesLater(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: {text: a, secretName: %s}}"
	root := tree(t, map[string]string{
		"examples/a.yaml":      fmt.Sprintf(memo, "lacking", "other"),
		"examples/longer.yaml": fmt.Sprintf(memo, "whole", "login") + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: login}}",
	})
	want(t, "the first sample", names(must(Install(FindCRDs(memos)[1:], Program{})).FindSamples(root)[0]), "[Secret/login Memo/whole]")
}

func TestOnlyASampleWithNoValueIsAPlaceholder(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: %s}"
	for spec, first := range map[string]string{"{copies: 2}": "plain", "{pinned: true}": "plain", "null": "full", "{tags: [], about: {}}": "full"} {
		root := tree(t, map[string]string{"examples/a.yaml": fmt.Sprintf(memo, "plain", spec), "examples/longer.yaml": fmt.Sprintf(memo, "full", "{text: a}")})
		want(t, "the first sample beside "+spec, must(Install(FindCRDs(memos)[1:], Program{})).FindSamples(root)[0].Object().GetName(), first)
	}
}

func TestKustomizeKeepsItsWarnings(t *testing.T) {
	root := tree(t, map[string]string{
		"kustomization.yaml": "resources: [a.yaml]\ncommonLabels: {app: a}\nvars: [{name: UNUSED, objref: {apiVersion: v1, kind: Secret, name: a}}]",
		"a.yaml":             "{apiVersion: v1, kind: Secret, metadata: {name: a}}",
	})
	output, stderr := must(os.Create(filepath.Join(root, "output"))), os.Stderr
	t.Cleanup(func() {
		os.Stderr = stderr
		log.SetOutput(stderr)
		must(0, output.Close())
	})
	os.Stderr = output
	log.SetOutput(output)
	want(t, "objects", names(must(Render(t.Context(), root))), "[Secret/a]")
	log.Print("ours")
	want(t, "lines of output", strings.Count(string(must(os.ReadFile(output.Name()))), "\n"), "1")
}

func TestASampleThatNeedsAnotherOperatorComesLast(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: {text: a, about: [{apiVersion: %s, kind: Deployment}]}}"
	root := tree(t, map[string]string{
		"examples/a.yaml":           fmt.Sprintf(memo, "foreign", "cloud.example.com/v1"),
		"examples/longer/name.yaml": fmt.Sprintf(memo, "native", "apps/v1"),
	})
	samples := must(Install(FindCRDs(memos), Program{})).FindSamples(root)
	first := samples[slices.IndexFunc(samples, func(s Sample) bool { return s.Object().GetKind() == "Memo" })]
	want(t, "the first sample", first.Object().GetName(), "native")
}

func TestSamplesThatWereFoundApartComeToNameOneObject(t *testing.T) {
	in := must(Install(FindCRDs(memos), Program{}))
	object := func(kind, name, text string) input.Object {
		o := newObject("memos.example.com/v1", kind, "", name)
		o.Object["spec"] = map[string]any{"text": text}
		return o
	}
	memo := object("Memo", "note", "shelf")
	want(t, "joined", names(in.Join([]input.Object{object("Folder", "drawer", "a"), object("Folder", "shelf", "b"), memo})), "[Folder/drawer Memo/note]")
	want(t, "the memo", memo.Object["spec"], "map[text:drawer]")
}

func TestAMadeUpReferenceNamesTheSampleOfItsKind(t *testing.T) {
	memo, folder := newObject("memos.example.com/v1", "Memo", "", "note"), newObject("memos.example.com/v1", "Folder", "", "drawer")
	memo.Object["spec"] = map[string]any{"folderRef": map[string]any{"name": "example", "key": "example"}, "folderName": "example", "folder": "own", "text": "example"}
	must(Install(FindCRDs(memos), Program{})).Join([]input.Object{memo, folder})
	want(t, "the memo", memo.Object["spec"], "map[folder:own folderName:drawer folderRef:map[key:example name:drawer] text:example]")
}

func TestAKindWithNoSampleFileGetsOneFromTheGuides(t *testing.T) {
	const memo = "apiVersion: memos.example.com/v1\nkind: Memo\nmetadata: {name: %s}\nspec: {text: %s}\n"
	block := func(text string) string { return "```yaml\n" + text + "```\n" }
	listed := block("{apiVersion: v1, kind: Secret, metadata: {name: milk}}\n---\n" + fmt.Sprintf(memo, "listed", "milk"))
	files := map[string]string{
		"README.md": "Install it:\n```sh\nkubectl apply: -f: x\n```\n" + block(fmt.Sprintf(memo, "unfilled", "<your text>")) +
			block(fmt.Sprintf(memo, "unnamed", "<registry.example.com/image:tag>")) +
			"1. Apply this:\n   " + strings.ReplaceAll(listed, "\n", "\n   "),
		"docs/more.md": strings.ReplaceAll(block(fmt.Sprintf(memo, "more", "tea")), "\n", "\r\n"),
	}
	found := func() (all []string) {
		in := must(Install(must(Render(t.Context(), memos+"/config/crd/memos.yaml")), Program{}))
		for _, s := range in.FindSamples(tree(t, files)) {
			all = append(all, fmt.Sprint(names(s), s.Object().Line))
		}
		return all
	}
	want(t, "from the guides", found(), "[[Secret/milk Memo/listed] 21 [Memo/more] 2 [Memo/memo-sample] 0]")
	files["hack/memo.yaml"] = fmt.Sprintf(memo, "filed", "bread")
	want(t, "with a file", found(), "[[Memo/filed] 1 [Memo/memo-sample] 0]")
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

func TestTheLikeliestMainComesFirst(t *testing.T) {
	root := tree(t, map[string]string{
		"cmd/cli/main.go": `"k8s.io/client-go"`, "cmd/widgets/main.go": "ctrl.NewManager(", "test/e2e/operator/main.go": "ctrl.NewManager(",
		"cmd/mock/main.go": "ctrl.NewManager(",
	})
	var packages []Package
	for _, dir := range []string{"cmd/cli", "test/e2e/operator", "cmd/mock", "cmd/widgets"} {
		packages = append(packages, Package{ImportPath: dir, Name: "main", Dir: filepath.Join(root, dir), GoFiles: []string{"main.go"}})
	}
	want(t, "main", Mains(root, packages)[0].ImportPath, "cmd/widgets")
}

func TestANamedFolderSaysWhichSamplesItPassesOver(t *testing.T) {
	root := tree(t, map[string]string{
		"good.yaml":     "{apiVersion: v1, kind: Secret, metadata: {name: a}}",
		"indented.yaml": "apiVersion: v1\n\tkind: Secret",
		"misspelt.yaml": "{apiVersion: v1, kind: Secrte, metadata: {name: b}}",
	})
	objects, reasons, err := new(Installation).ReadSamples(root)
	want(t, "samples", fmt.Sprint(names(objects), err, len(reasons)), "[Secret/a] <nil> 2")
	want(t, "the reason", strings.Contains(reasons[1].Error(), "misspelt.yaml:1: the cluster has no Secrte"), "true")
}

func TestSamplesWithOneGeneratedNameStayApart(t *testing.T) {
	secret := "---\n{apiVersion: v1, kind: Secret, metadata: {generateName: a-}}\n"
	objects, _, err := new(Installation).ReadSamples(tree(t, map[string]string{"two.yaml": secret + secret}))
	want(t, "samples", fmt.Sprint(names(objects), err), "[Secret/a-sample Secret/a-sample2] <nil>")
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

func TestAChartIsFoundInAFolderOfAnyName(t *testing.T) {
	root := tree(t, map[string]string{"deployments/widgets/Chart.yaml": "", "bin/helm": "#!/bin/sh\necho '" + bareDeployment + "'"})
	t.Setenv("PATH", filepath.Join(root, "bin"))
	place, _, _, err := FindManifests(t.Context(), root)
	want(t, "place", fmt.Sprint(Relative(root, place), err), "deployments/widgets<nil>")
}

func TestAKustomizationIsPreferredToTheFolderAroundIt(t *testing.T) {
	root := tree(t, map[string]string{"manifests/kustomize/base/kustomization.yaml": "resources: [all.yaml]", "manifests/kustomize/base/all.yaml": bareDeployment})
	place, _, _, err := FindManifests(t.Context(), root)
	want(t, "place", fmt.Sprint(Relative(root, place), err), "manifests/kustomize/base<nil>")
}

func TestPatchesAndTheFolderAroundAWholeKustomizationArePassedOver(t *testing.T) {
	root := tree(t, map[string]string{
		"config/default/patch.yaml":            "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a}]}}}}",
		"deploy/kubernetes/kustomization.yaml": "resources: [all.yaml, binding.yaml]",
		"deploy/kubernetes/all.yaml":           bareDeployment,
		"deploy/kubernetes/binding.yaml":       "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: a}}",
	})
	place, _, _, err := FindManifests(t.Context(), root)
	want(t, "place", fmt.Sprint(Relative(root, place), err), "deploy/kubernetes<nil>")
}

func TestADispatcherIsNoPatch(t *testing.T) {
	root := tree(t, map[string]string{"k8s/dispatcher.yaml": bareDeployment})
	place, _, _, err := FindManifests(t.Context(), root)
	want(t, "place", fmt.Sprint(Relative(root, place), err), "k8s<nil>")
}

func TestAnOperatorOfBuiltInKindsHasSamplesToo(t *testing.T) {
	root := tree(t, map[string]string{
		"config/samples/a.yaml":      "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}",
		"config/samples/secret.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: b}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: c}}",
	})
	found := new(Installation).BuiltInSamples(root, func(r schema.GroupResource) bool { return r.Resource == "secrets" })
	want(t, "samples", names(found), "[Namespace/b Secret/c]")
}

func TestAChartIsRenderedThoughItsDependenciesWereNotFetched(t *testing.T) {
	root := tree(t, map[string]string{
		"charts/widgets/Chart.yaml":              "dependencies:\n- {name: crds, repository: 'file://../crds'}\n- {name: packed}\n- {name: certs, repository: 'https://charts.invalid'}",
		"charts/widgets/charts/packed-1.0.0.tgz": "",
		"charts/crds/Chart.yaml":                 "",
		"bin/helm":                               "#!/bin/sh\ncd $3/charts && [ -f crds/Chart.yaml -a -f certs/Chart.yaml -a -f packed-1.0.0.tgz -a -f ../Chart.yaml ] && echo '" + bareDeployment + "'",
	})
	t.Setenv("PATH", filepath.Join(root, "bin"))
	chart := filepath.Join(root, "charts/widgets")
	objects, err := Render(t.Context(), chart)
	want(t, "objects", fmt.Sprint(names(objects), err), "[Deployment/widgets] <nil>")
	want(t, "left out", ChartsLeftOut(chart), "[certs]")
	want(t, "the chart's own folder", len(glob(chart, "charts/*")), "1")
}

func TestASampleIsFoundOutsideTheUsualPlaces(t *testing.T) {
	memo := "{apiVersion: memos.example.com/v1, kind: Memo, metadata: {name: %s}, spec: {text: a}}"
	root := tree(t, map[string]string{
		"manifests/full.yaml": fmt.Sprintf(memo, "full"), "manifests/minimal-memo.yaml": fmt.Sprintf(memo, "minimal"), "testdata/a.yaml": fmt.Sprintf(memo, "odd"),
	})
	var found []input.Object
	for _, s := range must(Install(FindCRDs(memos), Program{})).FindSamples(root) {
		found = append(found, s.Object())
	}
	want(t, "samples", names(found), "[Folder/folder-sample Memo/minimal Memo/full Memo/memo-sample]")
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

func TestNoSampleIsMadeUpForAnotherOperator(t *testing.T) {
	crds := FindCRDs(memos)
	in := must(Install(crds[1:], Program{}))
	foreign := input.Object{Unstructured: crds[0].DeepCopy()}
	foreign.SetName("folders.other.example")
	must(0, unstructured.SetNestedField(foreign.Object, "other.example", "spec", "group"))
	must(0, errors.Join(in.AddMissingCRD(foreign, false), in.AddMissingCRD(crds[0], false)))
	var groups []string
	for _, s := range in.FindSamples(t.TempDir()) {
		groups = append(groups, in.Resource(s).String())
	}
	want(t, "samples", groups, "[memos.memos.example.com folders.memos.example.com]")
}
