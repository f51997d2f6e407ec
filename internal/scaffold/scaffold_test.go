package scaffold

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	sampleFile = "config/samples/site.yaml"
	sampleCopy = "test/reconsim/samples/web_site_shop.yaml"
	goTest     = "internal/controller/reconsim_test.go"
	scenario   = "test/reconsim/scenarios/samples.yaml"
	site       = "apiVersion: web.example.com/v1\nkind: Site\nmetadata: {name: shop}\n"
)

// files is a project, by path. An empty text stands for no file.
type files map[string]string

var smallProject = files{
	"PROJECT": `projectName: shop
resources:
- {api: {crdVersion: v1}, controller: true, domain: example.com, group: web, version: v1, kind: Site}
`,
	"cmd/main.go": `package main
import (ctrl "sigs.k8s.io/controller-runtime"; "example.com/shop/internal/controller")
func main() {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	controller.Setup(mgr)
}`,
	"internal/controller/suite_test.go": "package controller\nfunc TestAll() { RunSpecs() }",
	"config/rbac/role.yaml":             "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: manager}}",
	"config/crd/bases/sites.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: sites.web.example.com}
spec:
  group: web.example.com
  names: {kind: Site, plural: sites}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: false}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, tier, ports, host, image]
            properties:
              size: {type: integer, minimum: 3}
              tier: {type: string, enum: [gold, tin]}
              host: {type: string, pattern: '^https://'}
              image: {type: string, default: web}
              ports: {type: array, items: {type: object, required: [open], properties: {open: {type: boolean}}}}
`,
	sampleFile: site + "spec: {size: 4, tier: tin, host: 'https://a', ports: []}\n",
}

func projectWith(t *testing.T, changes files) string {
	root, all := t.TempDir(), maps.Clone(smallProject)
	maps.Copy(all, changes)
	for path, text := range all {
		if text == "" {
			continue
		}
		if err := create(filepath.Join(root, path), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestPlans(t *testing.T) {
	type texts = map[string][]string // by file; "notes" has the notes, and a leading ! negates
	for name, c := range map[string]struct {
		changes files
		want    texts
	}{
		"a whole sample is used in place": {nil, texts{
			goTest:   {"package controller_test", "ginkgo.Describe", `"../../config/samples/site.yaml"`, `"../../config/rbac/role.yaml"`, "!Webhooks"},
			scenario: {`operators: ["shop"]`, `"../../../config/samples/site.yaml"`},
		}},
		"an empty spec is completed": {files{sampleFile: site + "spec:\n  # add fields\n"}, texts{
			sampleCopy: {"size: 3", "tier: gold", "host: https://example.com", "- open: false", "!image"},
			"notes":    {"spec.host, spec.ports, spec.ports[].open, spec.size, spec.tier"},
		}},
		"a missing sample is made": {files{sampleFile: ""}, texts{"test/reconsim/samples/web_site_site-sample.yaml": {"size: 3"}}},
		"one version of a sample is kept": {files{"config/samples/a.yaml": strings.Replace(site, "v1", "v1beta1", 1)}, texts{
			scenario: {"site.yaml", "!a.yaml"},
		}},
		"a file of several objects is split": {files{sampleFile: site + "---\n{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: vault}}"}, texts{
			scenario: {`namespace_vault.yaml"}
    - apply: {file: "../samples/secret_vault_key.yaml"}
    - apply: {file: "../samples/web_site_shop.yaml"}`},
		}},
		"files saved on Windows": {files{"PROJECT": "\ufeff" + strings.ReplaceAll(smallProject["PROJECT"], "\n", "\r\n")}, texts{scenario: {`["shop"]`}}},
		"a sample of an unknown kind": {files{"config/samples/b.yaml": "{apiVersion: x.io/v1, kind: Other, metadata: {name: z}}"}, texts{
			scenario: {"!b.yaml"}, "notes": {"config/samples/b.yaml:1 is left out"},
		}},
		"another project's kind": {files{"PROJECT": smallProject["PROJECT"] + "- {external: true, domain: io, group: certs, version: v1, kind: Policy}"}, texts{
			"test/reconsim/crds/certs.io_policy.yaml": {`"policies.certs.io"`}, goTest: {"certs.io_policy.yaml"},
		}},
		"a role for one namespace": {files{roleFile: "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: m, namespace: own}}"}, texts{
			goTest: {`cache.Config{"own": {}}`}, "test/reconsim/samples/web_site_own_shop.yaml": {"namespace: own"},
		}},
		"no suite and no role": {files{"internal/controller/suite_test.go": "", roleFile: ""}, texts{
			"test/reconsim/reconsim_test.go": {"func TestReconsim(", "!ginkgo", "!RBAC", `"scenarios")`}, "notes": {"does not check permissions"},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			plan, err := New(filepath.Join(projectWith(t, c.changes), "cmd"))
			if err != nil {
				t.Fatal(err)
			}
			got := files{"notes": strings.Join(plan.Notes, "\n")}
			for _, file := range plan.Files {
				got[file.Path] = string(file.Content)
			}
			for path, wants := range c.want {
				for _, want := range wants {
					if text, absent := strings.CutPrefix(want, "!"); got[path] == "" || strings.Contains(got[path], text) == absent {
						t.Errorf("want %q in %s, of %v:\n%s", want, path, slices.Sorted(maps.Keys(got)), got[path])
					}
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for want, changes := range map[string]files{
		"there is no PROJECT file":           {"PROJECT": ""},
		"PROJECT:2":                          {"PROJECT": "a: b\n c: d: e\n"},
		"is not as kubebuilder writes it":    {"PROJECT": "resources: 3"},
		"no CRD for Site; run `make":         {"config/crd/bases/sites.yaml": ""},
		"manifests.yaml is missing; run `ma": {"PROJECT": "resources: [{webhooks: {defaulting: true}}]"},
		"site.yaml:":                         {sampleFile: "kind: [Site"},
		"has no cmd/main.go":                 {"cmd/main.go": ""},
	} {
		if _, err := New(projectWith(t, changes)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	root := projectWith(t, files{goTest: "mine"})
	plan, err := New(root)
	if err != nil {
		t.Fatal(err)
	}
	written, kept, err := plan.Write()
	mine, _ := os.ReadFile(filepath.Join(root, goTest))
	if err != nil || string(mine) != "mine" || !slices.Equal(written, []string{scenario}) || !slices.Equal(kept, []string{goTest}) {
		t.Errorf("wrote %v, kept %v, left %q: %v", written, kept, mine, err)
	}
}
