package recording

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestRecordedDeployments(t *testing.T) {
	r := expectChanges(t, sample(t, "deployments.watch.json"), Options{},
		"apply Namespace shop",
		"apply Deployment shop/web",
		`patch Deployment shop/web {"spec":{"replicas":5}}`,
		"+4s patch Deployment shop/web",
		"+4s apply Deployment shop/cache",
		"+1s delete Deployment shop/web Foreground",
		"+2s apply Deployment shop/web",
		"+1s delete Deployment shop/cache Background",
	)
	if metadata := fmt.Sprint(r.Changes[1].Whole().Object["metadata"]); metadata != "map[labels:map[app:web] name:web namespace:shop]" {
		t.Errorf("the server's metadata is left: %s", metadata)
	}
}

func configMap(name, metadata string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: default, uid: uid-%[1]s, %s}}", name, metadata)
}

func ownedBy(kind, name string) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: %s, name: %s, uid: uid-%[2]s}]", kind, name)
}

func event(kind, object string) string { return fmt.Sprintf("{type: %s, object: %s}", kind, object) }

func TestOwnersComeFirstAndLoseTheirUIDs(t *testing.T) {
	list := fmt.Sprintf("{apiVersion: v1, kind: List, items: [%s, %s, %s]}",
		configMap("a", ownedBy("ConfigMap", "b")), configMap("b", ""), configMap("c", ownedBy("Secret", "elsewhere")))
	expectChanges(t, records(list), Options{},
		"apply ConfigMap default/b",
		"apply ConfigMap default/a owner b",
		"apply ConfigMap default/c",
		"rec: skipped 1 owner references to objects that the replay does not make: Secret elsewhere",
	)
}

func TestAdoptionIsReplayedAndGarbageCollectionIsNot(t *testing.T) {
	child := configMap("child", ownedBy("ConfigMap", "parent"))
	expectChanges(t, records(
		event("ADDED", configMap("parent", "")), event("ADDED", configMap("child", "")), event("MODIFIED", child),
		event("DELETED", configMap("parent", "")), event("DELETED", child),
	), Options{},
		"apply ConfigMap default/parent",
		"apply ConfigMap default/child",
		"own ConfigMap default/child owner parent",
		"delete ConfigMap default/parent Background",
	)
}

func TestTheClustersObjectsAreKnownWithoutManagedFields(t *testing.T) {
	pod := "{apiVersion: v1, kind: Pod, metadata: {name: p, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: r, controller: true}]}}"
	clusterOnly := records(pod, configMap("kube-root-ca.crt", ""), "{apiVersion: v1, kind: Node, metadata: {name: one}}")
	expectChanges(t, clusterOnly+records(configMap("mine", "")), Options{}, "apply ConfigMap default/mine")
	expectError(t, clusterOnly, "nothing to replay: skipped 3 done by the cluster's own controllers")
}

func widget(metadata, spec string, managers ...string) string {
	entries := "{manager: kubectl, fieldsV1: {'f:spec': {'f:size': {}}}}"
	for _, entry := range managers {
		entries += ", " + entry
	}
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, uid: uid-w, managedFields: [%s], %s}, spec: {%s}}", entries, metadata, spec)
}

const (
	marks       = "finalizers: [example.com/x], labels: {seen: 'true'}"
	marksEntry  = "{manager: manager, fieldsV1: {'f:metadata': {'f:labels': {'f:seen': {}}}, 'f:spec': {'f:zone': {}}}}"
	statusEntry = "{manager: manager, subresource: status, fieldsV1: {'f:status': {}}}"
	controlled  = "ownerReferences: [{apiVersion: example.com/v1, kind: Widget, name: w, uid: uid-w, controller: true}]"
)

// In operatorWatch, a program called "manager" marks a Widget and makes it a ConfigMap.
var operatorWatch = records(
	event("ADDED", widget("", "size: 1")),
	event("MODIFIED", widget(marks, "size: 1, zone: a", marksEntry)),
	event("ADDED", configMap("child", controlled+", managedFields: [{manager: manager, fieldsV1: {'f:metadata': {'f:ownerReferences': {}}}}]")),
	event("MODIFIED", widget(marks, "size: 2, zone: a", marksEntry, statusEntry)),
)

func TestTheOperatorsPartOfAWatch(t *testing.T) {
	users := []string{"apply Widget w", `patch Widget w {"spec":{"size":2}}`}
	expectChanges(t, operatorWatch, Options{Operators: []string{"widget"}},
		append(users, "rec: skipped 1 left to the operator under test (skipWriters overrides this guess): manager")...)
	expectChanges(t, operatorWatch, Options{SkipWriters: []string{"man*"}}, users...)
	expectChanges(t, operatorWatch, Options{Operators: []string{"widget"}, SkipWriters: []string{}},
		users[0],
		`patch Widget w {"metadata":{"labels":{"seen":"true"}},"spec":{"zone":"a"}}`,
		"apply ConfigMap default/child owner w",
		users[1],
	)
}

func TestAWatchsTimes(t *testing.T) {
	added := func(name string, version int, at string) string {
		return event("ADDED", configMap(name, fmt.Sprintf("resourceVersion: '%d', creationTimestamp: '2026-01-%s:00:00Z'", version, at)))
	}
	live := records(added("a", 1, "01T10"), added("b", 2, "01T12"))
	expectChanges(t, live, Options{}, "apply ConfigMap default/a", "+2h0m0s apply ConfigMap default/b")
	expectChanges(t, live, Options{MaxGap: time.Minute}, "apply ConfigMap default/a", "+1m0s apply ConfigMap default/b")
	for name, initialState := range map[string]string{
		"out of order": records(added("a", 2, "01T10"), added("b", 1, "01T12")),
		"days apart":   records(added("a", 1, "01T10"), added("b", 2, "20T10")),
		"bookmarked":   live + records(event("BOOKMARK", "{metadata: {annotations: {k8s.io/initial-events-end: 'true'}}}")),
	} {
		t.Run(name, func(t *testing.T) {
			expectChanges(t, initialState, Options{}, "apply ConfigMap default/a", "apply ConfigMap default/b")
		})
	}
}

func TestAMissedDeletionAndAnErrorEvent(t *testing.T) {
	reborn := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default, uid: second}}"
	expectChanges(t, records(event("ADDED", configMap("a", "")), event("ERROR", "{kind: Status, message: too old}"), event("ADDED", reborn)), Options{},
		"apply ConfigMap default/a",
		"delete ConfigMap default/a",
		"apply ConfigMap default/a",
		"rec: skipped 1 ERROR events, after which the watch may have missed changes: too old",
	)
}

func TestKindsNarrowAReplay(t *testing.T) {
	expectChanges(t, records(configMap("a", ""), widget("", "")), Options{Kinds: []schema.GroupKind{{Kind: "ConfigMap"}}}, "apply ConfigMap default/a")
}

func TestAProgramThatWritesCustomObjectsIsAUser(t *testing.T) {
	script := strings.ReplaceAll(records(widget("", "size: 1", statusEntry)), "kubectl", "manager")
	expectChanges(t, script, Options{Operators: []string{"widget"}}, "apply Widget w")
}

func TestTooManyChangesAreRefused(t *testing.T) {
	twoChanges := records(event("DELETED", configMap("a", "")))
	expectError(t, strings.Repeat(twoChanges, MaxChanges/2+1), "rec:25001: the recording is over the limit of 50000 changes")
}

func TestAClaimLosesTheVolumeThatItsClusterChose(t *testing.T) {
	const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeMode: Block, volumeName: pvc-1}, metadata: {name: data, namespace: default, uid: "1",
  annotations: {pv.kubernetes.io/bound-by-controller: "yes"}, managedFields: [
  {manager: kubectl-create, operation: Update, fieldsV1: {"f:spec": {"f:volumeMode": {}}}},
  {manager: kube-controller-manager, operation: Update, fieldsV1: {"f:spec": {"f:volumeName": {}}, "f:metadata": {"f:annotations": {"f:pv.kubernetes.io/bound-by-controller": {}}}}}]}}`
	r := expectChanges(t, records(claim), Options{}, "apply PersistentVolumeClaim default/data")
	if spec := fmt.Sprint(r.Changes[0].Whole().Object["spec"]); spec != "map[volumeMode:Block]" {
		t.Errorf("its spec is %s", spec)
	}
}
