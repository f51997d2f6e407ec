package builtin

import "github.com/reconsim/reconsim/sim/internal/apiserver"

// A controller is the logic behind an Actor.
type controller interface {
	// observe queues the keys that a change concerns. The cache already holds the change.
	observe(change *apiserver.Change)
	// sync works on one key. An error means that it is tried again later.
	sync(k key) error
}

// A founder is a controller that has made some objects by the time a cluster is handed over.
type founder interface {
	found()
}

const (
	controllerManager = "kube-controller-manager"
	cloudManager      = "cloud-controller-manager"

	garbageCollector     = "garbage-collector"
	podAutoscaler        = "autoscaler"
	resourceQuota        = "resource-quota"
	rootCAPublisher      = "root-ca"
	volumeAttachment     = "volume-attachment"
	schedulerConstraints = "scheduler-constraints"
	kubeletConfig        = "kubelet-config"
)

// The optional controllers that faults need.
const (
	NodeLifecycle = "node-lifecycle"
	TaintEviction = "taint-eviction"
	Drain         = "drain"
)

type registration struct {
	name    string
	manager string
	build   func(*Actor) controller
}

// registry lists the controllers that run unless they are disabled.
var registry = []registration{
	{garbageCollector, controllerManager, newCollector},
	{"namespace", controllerManager, newNamespaces},
	{"service-account", controllerManager, newServiceAccounts},
	{"deployment", controllerManager, newDeployments},
	{"replicaset", controllerManager, newReplicaSets},
	{"statefulset", controllerManager, newStatefulSets},
	{"daemonset", controllerManager, newDaemonSets},
	{"job", controllerManager, newJobs},
	{"ttl-after-finished", controllerManager, newJobExpiry},
	{"endpointslice", controllerManager, newEndpointSlices},
	{"endpoints", controllerManager, newEndpoints},
	{"disruption", controllerManager, newBudgets},
	{"volume", controllerManager, newVolumes},
	{"volume-protection", controllerManager, newVolumeProtection},
	{"pod-gc", controllerManager, newPodCollector},
	{"nodes", "kubelet", newNodes},
	{"scheduler", "kube-scheduler", newScheduler},
	{"kubelet", "kubelet", newKubelet},
}

// optional lists the controllers that run only when they are enabled. One with nothing to
// build is a part of another controller.
var optional = []registration{
	{"replicationcontroller", controllerManager, newReplicationControllers},
	{"cronjob", controllerManager, newCronJobs},
	{podAutoscaler, controllerManager, newAutoscalers},
	{resourceQuota, controllerManager, newQuotas},
	{"clusterrole-aggregation", "clusterrole-aggregation-controller", newRoleAggregation},
	{"service-account-token", controllerManager, newTokens},
	{rootCAPublisher, controllerManager, newRootCAs},
	{NodeLifecycle, controllerManager, newNodeLifecycle},
	{TaintEviction, controllerManager, newTaintEviction},
	{Drain, "kubectl", newDrains},
	{"load-balancer", cloudManager, newLoadBalancers},
	{"cloud-node", cloudManager, newCloudNodes},
	{"route", cloudManager, newRoutes},
	{volumeAttachment, controllerManager, newAttachments},
	{name: schedulerConstraints},
	{name: kubeletConfig},
}

// Names returns the names of the controllers that run by default, in the order of Set.Actors.
func Names() []string { return namesOf(registry) }

// OptionalNames returns the names of the controllers that Config.Enable chooses from.
func OptionalNames() []string { return namesOf(optional) }

func namesOf(registrations []registration) []string {
	names := make([]string, len(registrations))
	for i, r := range registrations {
		names[i] = r.name
	}
	return names
}
