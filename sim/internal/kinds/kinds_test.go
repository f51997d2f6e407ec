package kinds

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"
)

// Whether the rules are right is for the real server to say: see package conformance. The tests
// here cover the promises that it cannot see, and the rules that controllers trip over most.

// decoded returns a defaulted object. Later documents are decoded over earlier ones.
func decoded(t *testing.T, kind *Kind, documents ...string) Object {
	t.Helper()
	obj := kind.New()
	for _, document := range documents {
		if err := yaml.UnmarshalStrict([]byte(document), obj); err != nil {
			t.Fatal(err)
		}
	}
	obj.SetUID(types.UID("uid-" + obj.GetName()))
	kind.Default(obj)
	return obj
}

// memory is a Store that holds objects in the order of their names.
type memory map[*Kind][]Object

func (m memory) List(resource schema.GroupResource, _ string) []Object {
	for kind, objects := range m {
		if kind.GVR().GroupResource() == resource {
			return objects
		}
	}
	return nil
}

func (m memory) Get(resource schema.GroupResource, namespace, name string) (Object, bool) {
	for _, obj := range m.List(resource, namespace) {
		if obj.GetName() == name {
			return obj, true
		}
	}
	return nil, false
}

func TestEveryKindIsClientGos(t *testing.T) {
	seen := map[schema.GroupVersionResource]bool{}
	for _, kind := range All() {
		want, err := scheme.Scheme.New(kind.GVK)
		if kind != apiService && (err != nil || reflect.TypeOf(want) != reflect.TypeOf(kind.New())) {
			t.Errorf("%v is %T, and in client-go %T (%v)", kind.GVK, kind.New(), want, err)
		}
		if seen[kind.GVR()] || kind.View != nil && !seen[kind.View.Storage.GVR()] {
			t.Errorf("%v is listed twice, or before its storage", kind.GVR())
		}
		seen[kind.GVR()] = true
	}
}

func arbitrary(kind *Kind, seed int64) Object {
	obj := kind.New()
	randfill.NewWithSeed(seed).NilChance(0.5).NumElements(0, 2).MaxDepth(12).Funcs(
		func(s *string, c randfill.Continue) { *s = []string{"", "a", "None", "A/b"}[c.Intn(4)] },
		func(o *runtime.Object, _ randfill.Continue) { *o = nil },
	).Fill(obj)
	kind.Default(obj)
	return obj
}

func TestHooksTakeAnyObjectAndLeaveTheOldOneAlone(t *testing.T) {
	for _, kind := range All() {
		t.Run(kind.GVK.Version+"/"+kind.Resource, func(t *testing.T) {
			for seed := range int64(20) {
				old := arbitrary(kind, seed)
				before := old.DeepCopyObject()
				exercise(kind, old, func() Object { return arbitrary(kind, -seed) })
				if !reflect.DeepEqual(old, before) {
					t.Fatalf("seed %d: a hook changed the old object", seed)
				}
			}
		})
	}
}

func exercise(kind *Kind, old Object, fresh func() Object) {
	kind.Default(old)
	kind.Row(old)
	state, created := NewState(1, memory{}), fresh()
	_, _ = state.Admit(created, nil), state.Allocate(created, nil, false)
	kind.PrepareCreate(created)
	kind.Validate(created)
	for _, rules := range append([]Rules{kind.Update}, kind.Subresources...) {
		obj := fresh()
		_, _ = state.Admit(obj, old), state.Allocate(obj, old, false)
		rules.Prepare(obj, old)
		rules.Validate(obj, old)
	}
	if kind.View != nil {
		kind.View.FromStorage(kind.View.ToStorage(old))
	}
}

const (
	aPodSpec    = `{containers: [{name: app, image: "app:1"}]}`
	aWorkload   = `{metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: ` + aPodSpec + `}}}`
	aJob        = `{metadata: {name: a}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}}`
	nodePinning = `spec: {template: {spec: {nodeSelector: {disk: ssd}}}}`
)

func TestUpdates(t *testing.T) {
	for name, c := range map[string]struct {
		kind       *Kind
		old        []string
		edit       string
		generation int64
		refused    string
	}{
		"labels leave the generation": {deployment, []string{aWorkload}, `metadata: {labels: {a: b}}`, 1, ""},
		"a Deployment's annotations":  {deployment, []string{aWorkload}, `metadata: {annotations: {a: b}}`, 2, ""},
		"a StatefulSet's annotations": {statefulSet, []string{aWorkload}, `metadata: {annotations: {a: b}}`, 1, ""},
		"status through the object":   {deployment, []string{aWorkload}, `status: {replicas: -1}`, 1, ""},
		"a selector":                  {deployment, []string{aWorkload}, `spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}`, 2, "spec.selector"},
		"a StatefulSet's service":     {statefulSet, []string{aWorkload}, `spec: {serviceName: other}`, 2, "spec"},
		"a running Job's nodes":       {job, []string{aJob}, nodePinning, 2, "spec.template"},
		"a suspended Job's nodes":     {job, []string{aJob, `spec: {suspend: true}`}, nodePinning, 2, ""},
		"a sysctl of the node's network": {deployment, []string{aWorkload},
			`spec: {template: {spec: {hostNetwork: true, securityContext: {sysctls: [{name: net.core.somaxconn}]}}}}`, 2, "spec.template.spec.securityContext.sysctls[0].name"},
		"a Pod's image":                 {pod, []string{`spec: ` + aPodSpec}, `spec: {containers: [{name: app, image: "app:2"}]}`, 2, ""},
		"a Pod's node":                  {pod, []string{`spec: ` + aPodSpec}, `spec: {nodeName: other}`, 2, "spec"},
		"an immutable ConfigMap's data": {configMap, []string{`immutable: true`}, `data: {a: b}`, 0, "data"},
	} {
		t.Run(name, func(t *testing.T) {
			old := decoded(t, c.kind, c.old...)
			c.kind.PrepareCreate(old)
			obj := old.DeepCopyObject().(Object)
			if err := yaml.Unmarshal([]byte(c.edit), obj); err != nil {
				t.Fatal(err)
			}
			c.kind.Update.Prepare(obj, old)
			if refused := blamed(c.kind.Update.Validate(obj, old)); refused != c.refused || obj.GetGeneration() != c.generation {
				t.Errorf("refused %q at generation %d, want %q at %d", refused, obj.GetGeneration(), c.refused, c.generation)
			}
		})
	}
}

func TestAPodHasOneAddressOfEachFamily(t *testing.T) {
	rules, _ := pod.RulesFor("status")
	for second, want := range map[string]string{"192.0.2.8": "status.podIPs", "2001:db8::1": ""} {
		obj := decoded(t, pod, `spec: `+aPodSpec, `status: {podIPs: [{ip: 192.0.2.7}, {ip: "`+second+`"}]}`)
		if refused := blamed(rules.Validate(obj, obj)); refused != want {
			t.Errorf("with %s, refused %q, want %q", second, refused, want)
		}
	}
}

func TestAPodsSubresourceKeepsAGracePeriodForValidationToRefuse(t *testing.T) {
	rules, _ := pod.RulesFor("ephemeralcontainers")
	obj := decoded(t, pod, `spec: `+aPodSpec, `metadata: {deletionGracePeriodSeconds: 5, labels: {a: b}}`)
	if rules.Prepare(obj, decoded(t, pod, `spec: `+aPodSpec)); obj.GetDeletionGracePeriodSeconds() == nil || obj.GetLabels() != nil {
		t.Errorf("the grace period is %v, and the labels are %v", obj.GetDeletionGracePeriodSeconds(), obj.GetLabels())
	}
}

func blamed(errs field.ErrorList) string {
	return joined(errs, func(err *field.Error) string { return err.Field })
}

func TestErrorsComeInOneOrder(t *testing.T) {
	obj := decoded(t, pod, `spec: `+aPodSpec, `spec: {nodeSelector: {a: "!", b: "?", c: "#", d: "%"}}`)
	first := pod.Validate(obj).ToAggregate().Error()
	for range 20 {
		if again := pod.Validate(obj).ToAggregate().Error(); again != first {
			t.Fatalf("the message changed from %s to %s", first, again)
		}
	}
}

func TestAutoscalerSurvivesV1(t *testing.T) {
	view := horizontalPodAutoscalerV1.View
	stored := decoded(t, horizontalPodAutoscaler,
		`spec: {maxReplicas: 3, behavior: {}, metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}]}`)
	if back := view.ToStorage(view.FromStorage(stored)); !same(back, stored) {
		t.Errorf("got %v, want %v", back, stored)
	}
}

func TestServiceAccountAdmission(t *testing.T) {
	asRobot := func() Object { return decoded(t, pod, `spec: `+aPodSpec, `spec: {serviceAccountName: robot}`) }
	state := NewState(1, memory{})
	if err := state.Admit(asRobot(), nil); err == nil || !strings.Contains(err.Error(), `serviceaccount "robot" not found`) {
		t.Errorf("a missing account gave %v", err)
	}
	if err := state.Admit(decoded(t, pod, `spec: `+aPodSpec), nil); err != nil {
		t.Errorf("the missing default account gave %v", err)
	}
	state.NoServiceAccounts = true
	if err := state.Admit(asRobot(), nil); err != nil {
		t.Errorf("with the plugin off, a missing account gave %v", err)
	}
}
