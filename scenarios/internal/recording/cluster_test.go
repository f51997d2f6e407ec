package recording

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func controller(name string) string {
	return fmt.Sprintf("userAgent: 'kube-controller-manager/v1.34.3 (linux/amd64) kubernetes/df11db1/%s', user: {username: 'system:kube-controller-manager'}", name)
}

func job(metadata string) string {
	return "{apiVersion: batch/v1, kind: Job, metadata: {name: tick-1, namespace: default, " + metadata +
		", ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: tick, controller: true}]}}"
}

const (
	cronJob  = "{apiVersion: batch/v1, kind: CronJob, metadata: {name: tick, namespace: default}}"
	jobs     = "apiGroup: batch, resource: jobs, namespace: default, name: tick-1"
	pods     = "resource: pods, namespace: default, name: p"
	scaler   = "userAgent: kube-controller-manager/v1.34.3, user: {username: 'system:serviceaccount:kube-system:horizontal-pod-autoscaler'}"
	addOn    = "userAgent: reloader/v1, user: {username: 'system:serviceaccount:kube-system:reloader'}"
	podOfJob = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: tick-1, controller: true}]}}"
)

var clusterAudit = records(
	audit(person, "create", widgets, "responseObject: "+widget("", "size: 1")),
	audit(person, "create", "apiGroup: batch, resource: cronjobs, namespace: default, name: tick", "responseObject: "+cronJob),
	audit(person, "get", widgets, ""),
	audit(scaler, "update", widgets+", subresource: scale", "responseObject: {spec: {replicas: 3}}"),
	audit(controller("cronjob-controller"), "create", jobs, "responseObject: "+job("uid: j")),
	audit(controller("job-controller"), "create", pods, "responseObject: "+podOfJob),
	audit(controller("node-controller"), "patch", "resource: nodes, name: one", "requestObject: {}"),
	audit(addOn, "create", configMaps+", name: a", "responseObject: "+configMap("a", "")),
)

func TestOnlyWhatTheClusterDoesAgainIsSkipped(t *testing.T) {
	users := []string{"apply Widget w", "apply CronJob default/tick", `patch Widget w {"spec":{"size":3}}`}
	const madeJob, madePod, added = "apply Job default/tick-1 owner tick", "apply Pod default/p owner tick-1", "apply ConfigMap default/a"
	r := expectChanges(t, clusterAudit, Options{}, append(users, madeJob, added)...)
	if want := "rec: replayed 5 of 8 records, and skipped 3: 1 done by the cluster's own controllers (1 by job-controller); " +
		"1 reads, and earlier stages of requests; 1 upkeep of the old cluster's Nodes and system objects (1 by node-controller)"; r.Summary != want {
		t.Errorf("got %q, want %q", r.Summary, want)
	}
	expectChanges(t, clusterAudit, Options{EnableBuiltins: []string{"all"}}, append(users, added)...)
	expectChanges(t, clusterAudit, Options{DisableBuiltins: []string{"job"}}, append(users, madeJob, madePod, added)...)
	expectChanges(t, clusterAudit, Options{SkipWriters: []string{"cronjob-*"}}, append(users, added)...)
	unnamed := strings.NewReplacer("/cronjob-controller", "", "/job-controller", "").Replace(clusterAudit)
	expectChanges(t, unnamed, Options{}, append(users, madeJob, added)...)
}

func TestAutoscalersAndCronJobsInAWatch(t *testing.T) {
	const (
		scaled = "{manager: kube-controller-manager, subresource: scale, fieldsV1: {'f:spec': {'f:replicas': {}}}}"
		made   = "managedFields: [{manager: kube-controller-manager, fieldsV1: {'f:metadata': {'f:ownerReferences': {}}, 'f:spec': {}}}]"
	)
	watch := records(event("ADDED", widget("", "replicas: 1")), event("MODIFIED", widget("", "replicas: 3", scaled)),
		event("ADDED", cronJob), event("ADDED", job(made)), event("ADDED", podOfJob), event("DELETED", podOfJob))
	r := expectChanges(t, watch, Options{},
		"apply Widget w", `patch Widget w {"spec":{"replicas":3}}`, "apply CronJob default/tick", "apply Job default/tick-1 owner tick")
	if want := "rec: replayed 4 of 6 records, and skipped 2: 2 done by the cluster's own controllers"; r.Summary != want {
		t.Errorf("got %q, want %q", r.Summary, want)
	}
}

func TestAnAuditLogInAnyOrderReadsTheSame(t *testing.T) {
	lines := slices.Collect(strings.Lines(sample(t, "audit.jsonl")))
	inOrder := expectChanges(t, strings.Join(lines, ""), Options{}, auditChanges...)
	joined := strings.Join(slices.Concat(lines[40:], lines[:40]), "")
	slices.Reverse(lines)
	for _, log := range []string{joined, strings.Join(lines, ""), without(strings.Join(lines, ""), "stageTimestamp", "responseObject")} {
		if r := expectChanges(t, log, Options{}, auditChanges...); r.Summary != inOrder.Summary {
			t.Errorf("got %q, want %q", r.Summary, inOrder.Summary)
		}
	}
}

func TestAWatchThatIsNewestFirstBringsNothingBack(t *testing.T) {
	expectChanges(t, records(event("DELETED", configMap("a", "")), event("ADDED", configMap("a", ""))), Options{},
		"apply ConfigMap default/a", "delete ConfigMap default/a Background",
		"rec: skipped 1 watch events that are older than one before them; if the watch was saved newest first, reverse it")
}

func TestOptionsThatMatchNoRecordAreNamed(t *testing.T) {
	expectChanges(t, records(configMap("a", "")), Options{Namespaces: []string{"default", "defualt"}, SkipWriters: []string{"manger"}},
		"apply ConfigMap default/a",
		`rec: no record is in one of the namespaces asked for: unknown namespace "defualt"; did you mean "default"? (valid: default)`,
		`rec: skipWriters names "manger", and no record is by such a writer`)
}
