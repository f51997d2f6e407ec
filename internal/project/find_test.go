package project

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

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
		{"hack/manifests/a.yaml", "hack/manifests/b.yaml", "hack/manifests"},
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

func TestManifestsMayLieBesideTheModule(t *testing.T) {
	top := tree(t, map[string]string{
		".git/HEAD": "", "src/go.mod": "module example.com/widgets\n",
		"ops/kustomization.yaml": "resources: [all.yaml]", "ops/all.yaml": bareDeployment + binding,
	})
	place, _, _, err := FindManifests(t.Context(), filepath.Join(top, "src"))
	want(t, "place", fmt.Sprint(Relative(top, place), err), "ops<nil>")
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

func TestOfUnusualPlacesTheControllersComesFirst(t *testing.T) {
	root := tree(t, map[string]string{"config/agent/kustomization.yaml": "", "config/controller/kustomization.yaml": ""})
	want(t, "first", Relative(root, unusualPlaces(root)[0]), "config/controller")
}
