package recording

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A repeater is a built-in controller of the simulator, which does again what a real one did.
type repeater struct {
	name     string
	optional bool // it runs only if it is enabled
	// parts are the real controllers, as their service accounts are named, less any "-controller".
	parts []string
	owner string // the kind whose dependents it makes
}

// repeaters leaves out the autoscaler, since the simulated one has none of the old cluster's metrics.
var repeaters = []repeater{
	{name: "garbage-collector", parts: []string{"generic-garbage-collector", "garbage-collector"}},
	{name: "namespace", parts: []string{"namespace"}},
	{name: "service-account", parts: []string{"service-account"}},
	{name: "deployment", parts: []string{"deployment"}, owner: "Deployment"},
	{name: "replicaset", parts: []string{"replicaset"}, owner: "ReplicaSet"},
	{name: "statefulset", parts: []string{"statefulset"}, owner: "StatefulSet"},
	{name: "daemonset", parts: []string{"daemon-set"}, owner: "DaemonSet"},
	{name: "job", parts: []string{"job"}, owner: "Job"},
	{name: "ttl-after-finished", parts: []string{"ttl-after-finished"}},
	{name: "endpointslice", parts: []string{"endpointslice"}, owner: "Service"},
	{name: "endpoints", parts: []string{"endpoint"}},
	{name: "disruption", parts: []string{"disruption"}},
	{name: "volume", parts: []string{"persistent-volume-binder"}},
	{name: "volume-protection", parts: []string{"pvc-protection", "pv-protection"}},
	{name: "pod-gc", parts: []string{"pod-garbage-collector"}},
	{name: "scheduler", parts: []string{"scheduler"}},
	{name: "kubelet", parts: []string{"kubelet"}},
	{name: "cronjob", optional: true, parts: []string{"cronjob"}, owner: "CronJob"},
	{name: "replicationcontroller", optional: true, parts: []string{"replication"}, owner: "ReplicationController"},
}

func (o Options) runs(r repeater) bool {
	enabled := !r.optional || slices.Contains(o.EnableBuiltins, r.name) || slices.Contains(o.EnableBuiltins, "all")
	return enabled && !slices.Contains(o.DisableBuiltins, r.name)
}

// repeats reports whether the simulated cluster does again what a part of the real one did.
func (o Options) repeats(part string) bool {
	return slices.ContainsFunc(repeaters, func(r repeater) bool {
		return slices.Contains(r.parts, strings.TrimSuffix(part, "-controller")) && o.runs(r)
	})
}

// lacksMakerOf reports whether a controller of the real cluster made an object, and none will here.
func (o Options) lacksMakerOf(object *unstructured.Unstructured) bool {
	owner := metav1.GetControllerOf(object)
	return owner != nil && slices.Contains(workloadOwners, owner.APIVersion) &&
		slices.ContainsFunc(repeaters, func(r repeater) bool { return r.owner == owner.Kind && !o.runs(r) })
}

const systemAccounts = "system:serviceaccount:kube-system:"

// agentPart finds the name that the controller manager adds to the user agent of each of its controllers.
var agentPart = regexp.MustCompile(` kubernetes/[^/]+/(?:` + systemAccounts + `)?(.+)$`)

// partOf names the controller of the cluster that a writer is, or returns "" if the event does not say.
func partOf(w writer, userAgent string) string {
	account, isAccount := strings.CutPrefix(w.user, systemAccounts)
	switch match := agentPart.FindStringSubmatch(userAgent); {
	case isAccount:
		return account
	case w.program == "kubelet" || strings.HasPrefix(w.user, "system:node:"):
		return "kubelet"
	case w.program == "kube-scheduler" || w.user == "system:kube-scheduler":
		return "scheduler"
	case match != nil:
		return match[1]
	}
	return ""
}

// leftOut says why an audited write is not replayed, if that is because of who made it.
func (l *ledger) leftOut(w write) (reason, bool) {
	if why, left := l.writers.underTest(w.by); left || !w.by.isCluster() {
		return why, left
	}
	switch {
	case l.options.repeats(w.by.part):
		return byCluster, true
	case l.followed(w.target) == nil && isUpkeep(w.target):
		return upkeep, true
	case w.by.part != "" || w.ObjectRef.Subresource == "scale":
		return reason{}, false
	}
	// Nothing says which controller it was, so the object has to.
	made := w.body(w.kind)
	return byCluster, made == nil || !w.creates() || !l.options.lacksMakerOf(made)
}

// isUpkeep reports whether a write of the cluster's concerns the cluster itself, and not its users' workloads.
func isUpkeep(target *unstructured.Unstructured) bool {
	namespace := target.GetNamespace()
	return namespace == "" || namespace != metav1.NamespaceDefault && slices.Contains(systemNamespaces, namespace) || isClusterMade(target)
}
