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
	garbageCollector  = "garbage-collector"
)

var registry = []struct {
	name    string
	manager string
	build   func(*Actor) controller
}{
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

// Names returns the names of all controllers, in the order of Set.Actors.
func Names() []string {
	names := make([]string, len(registry))
	for i, entry := range registry {
		names[i] = entry.name
	}
	return names
}
