package workload

import (
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

func given(t *testing.T, texts ...string) *Given {
	t.Helper()
	objects := make([]object, len(texts))
	for i, text := range texts {
		objects[i] = &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &objects[i].Object); err != nil {
			t.Fatal(err)
		}
	}
	return Sorted(objects, nil, func(o object) bool { return o.GetKind() == "App" }, func(o object) bool { return !isNamespace(o) })
}

const (
	shop  = `{apiVersion: example.com/v1, kind: App, metadata: {name: shop}, spec: {replicas: 2, login: {name: login, namespace: default}}}`
	login = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}`
)

func words(w Workload) string { return items(w.Steps, (*step.Step).String) }

func TestAKeyOfStringDataIsRemovedFromData(t *testing.T) {
	g := given(t, shop, login)
	more := given(t, shop, strings.Replace(login, "hunter2", "hunter2, pin: '7351'", 1)).Needs[0]
	steps := g.NeedEdits(vary.Change{Way: vary.Add, Field: "stringData", From: g.Needs[0], To: more})[0].Steps
	if got, want := steps[len(steps)-2].Patch, `{"stringData":{"pin":null},"data":{"pin":null}}`; got != want {
		t.Errorf("the undoing is %s, want %s", got, want)
	}
}

func TestWorkloads(t *testing.T) {
	g := given(t, shop, login)
	inTeam := given(t, `{apiVersion: example.com/v1, kind: App, metadata: {name: shop, namespace: team}}`)
	for want, w := range map[string]Workload{
		"apply Secret login, apply App shop, settle, delete App shop, settle, apply App shop, settle":                                       g.Plain(),
		"apply App shop, advance 3m0s, apply Secret login, settle":                                                                          g.Absences(g.Dependencies()[0])[0],
		"apply Namespace team, apply App team/shop, settle, delete Namespace team, settle":                                                  inTeam.Deletions()[2],
		"apply Namespace other-team, apply Secret other-team/login, apply App other-team/shop, settle, delete Namespace other-team, settle": g.Deletions()[2],
		"apply Secret login, apply App shop, settle, apply App shop-b, settle, delete App shop, settle":                                     g.Twins(g.Samples[0], g.Samples[0])[1],
	} {
		if got := words(w); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestTheOperatorsOwnNamespaceIsNotDeleted(t *testing.T) {
	sample := given(t, `{apiVersion: example.com/v1, kind: App, metadata: {name: shop, namespace: system}}`).Samples
	operator := given(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: manager, namespace: system}}`).Samples
	g := Sorted(sample, operator, func(object) bool { return true }, func(o object) bool { return !isNamespace(o) })
	if got := words(g.Deletions()[2]); !strings.HasSuffix(got, "delete Namespace other-team, settle") {
		t.Errorf("the workload is %s", got)
	}
}

func TestWorkloadsOfAChange(t *testing.T) {
	g := given(t, shop, `{apiVersion: example.com/v1, kind: App, metadata: {name: till}, spec: {app: shop}}`)
	change := func(field, patch string) vary.Change {
		return vary.Change{Way: vary.Edit, Field: field, From: g.Samples[0], To: step.Patched(g.Samples[0], patch)}
	}
	image, stop := change("spec.image", `{"spec":{"image":"b"}}`), change("spec.replicas", `{"spec":{"replicas":0}}`)
	if got, want := words(g.DeletedWith(image)), "settle, delete App till, settle, delete App shop, settle"; !strings.HasSuffix(got, want) {
		t.Errorf("got %s, want it to end with %s", got, want)
	}
	steps := g.WhileStopped(stop, image).Steps
	if got, want := steps[3].Patch+steps[5].Patch, `{"spec":{"image":"b","replicas":0}}{"spec":{"replicas":2}}`; got != want {
		t.Errorf("got the patches %s, want %s", got, want)
	}
}

func TestTheGivenNodeIsCordoned(t *testing.T) {
	g := given(t, `{apiVersion: v1, kind: Node, metadata: {name: worker}}`)
	if got, want := words(g.NodeChanges()[2]), "apply Node worker, settle, patch Node worker, settle"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestANodeFitsTheSamples(t *testing.T) {
	picky := given(t, `{apiVersion: example.com/v1, kind: App, metadata: {name: shop}, spec: {nodeSelector: {disk: ssd}, resources: {limits: {example.com/gpu: 1}}}}`)
	if node := fittingNode(picky.Samples); node.GetLabels()["disk"] != "ssd" || node.GetAnnotations()[builtin.DevicesAnnotation] != "example.com/gpu" {
		t.Errorf("got %v, want the label and the device", node)
	}
	usual := given(t, `{apiVersion: example.com/v1, kind: App, metadata: {name: shop}, spec: {nodeSelector: {kubernetes.io/os: linux}}}`)
	if node := fittingNode(usual.Samples); node != nil {
		t.Errorf("got %v, where every node will do", node)
	}
}

func TestAClaimGetsItsStorageClass(t *testing.T) {
	const class = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: own}, provisioner: disks.example.com}`
	g := given(t, class, `{apiVersion: example.com/v1, kind: App, metadata: {name: shop}, spec: {
		data: {storageClassName: fast, size: 1Gi}, logs: {storageClass: own, size: 1Gi}, cache: {storageClassName: standard, size: 1Gi},
		backup: {storageClassName: "", size: 1Gi}, offers: {storageClassName: made-by-the-operator}}}`)
	if got := items(g.Needs, object.GetName); got != "fast, own" {
		t.Errorf("the needs are %s, want fast, own", got)
	}
}

func TestTheRacingStepFollowsAnActAtOnce(t *testing.T) {
	g := given(t, shop)
	for _, w := range append(g.Races(vary.Metadata(g.Samples[0], nil)[0]), g.earlyDeletion()) {
		if i := w.Racing; !w.Steps[i].Acts() || !w.Steps[i-1].Acts() {
			t.Errorf("step %d races in: %s", i+1, words(w))
		}
	}
}

func TestAMovedSampleRefersToItsNewNamespace(t *testing.T) {
	sample := given(t, shop, login).Deletions()[2].Steps[2].Object
	if got, _, _ := unstructured.NestedString(sample.Object, "spec", "login", "namespace"); got != vary.OtherNamespace {
		t.Errorf("it refers to %q", got)
	}
}

func TestASecondSampleOfOneNameIsAVersionOfTheFirst(t *testing.T) {
	g := given(t, shop, strings.Replace(shop, "replicas: 2", "replicas: 5", 1))
	if got, want := words(g.Upgrades()[0]), "apply App shop, settle, apply App shop, settle"; got != want || len(g.Samples) != 1 {
		t.Errorf("got %s, of %d samples", got, len(g.Samples))
	}
}

func TestAMixTouchesOnlyWhatIsThere(t *testing.T) {
	g := given(t, shop, login)
	changes, _ := vary.Changes(nil, g.Samples[0], g.Needs)
	rapid.Check(t, func(t *rapid.T) {
		w := g.Mix(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), changes)
		if _, ok := step.IntentOf(w.Steps, nil); !ok {
			t.Fatal(words(w))
		}
	})
}

func TestPastes(t *testing.T) {
	g := given(t, shop, login)
	edited := step.Patched(g.Samples[0], `{"spec":{"replicas":null,"image":"app:never-ready"}}`)
	w := script{}.apply(g.All()...).edit(g.Samples[0], edited).advance(whileAbsent).deleteAs("Orphan", edited).as(Edit, "")
	paste := Paste{Steps: w.Steps, Checks: []string{"history"}, Faults: []string{"drift"}}

	const scenario = `apiVersion: reconsim/v1
kind: Scenario
spec:
  operators: [apps]
  crds: ["my crds, all"]
  enableBuiltins: [all]
  enableChecks: [history]
  faults: [default, drift]
  pods: [{image: "*never-ready*", outcome: never-ready}]
  steps:
    - apply: {resource: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: stand-in-1}}}
    - apply: {resource: {apiVersion: example.com/v1, kind: App, metadata: {name: shop}, spec: {login: {name: login, namespace: default}, replicas: 2}}}
    - patch: {resource: {apiVersion: example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "app:never-ready", replicas: null}}}
    - advance: 3m0s
    - delete: {deletionPropagationPolicy: "Orphan", resource: {apiVersion: example.com/v1, kind: App, metadata: {name: shop}}}
    - settle: {}
# The values of the Secrets are stand-ins.`
	if got := (Scenario{Operators: []string{"apps"}, CRDs: []string{"my crds, all"}}).Print(paste); got != scenario {
		t.Errorf("got\n%s", got)
	}

	const test = `config.EnableBuiltins = []string{"all"}
config.EnableChecks = []string{"history"}
config.Faults = config.Faults.With("drift")
config.Pods = []sim.PodBehavior{{Image: "*never-ready*", Outcome: sim.PodNeverReady}}
sim.Test(t, config,
	sim.Apply(samples[0]),
	sim.Apply(samples[1]),
	sim.Patch(samples[1], ` + "`" + `{"spec":{"image":"app:never-ready","replicas":null}}` + "`" + `),
	sim.Advance(180*time.Second),
	sim.Delete(samples[1], client.PropagationPolicy("Orphan")),
	sim.Settle(),
)`
	if got := (Go{g.All()}).Print(paste); got != test {
		t.Errorf("got\n%s", got)
	}
}

func TestAnEditNamesItsKindAmongSeveral(t *testing.T) {
	g := given(t, shop, login)
	edit := vary.Change{Way: vary.Edit, Field: "spec.replicas", From: g.Samples[0], To: g.Samples[0]}
	if got := g.OneWay(edit).Doing; got != "editing spec.replicas" {
		t.Errorf("with one kind: %s", got)
	}
	g.Samples = g.All()
	if got := g.OneWay(edit).Doing; got != "editing spec.replicas of the App" {
		t.Errorf("with two kinds: %s", got)
	}
}
