package builtin

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// accounts are the service accounts of the controllers whose account is not NAME-controller.
var accounts = map[string]string{
	garbageCollector:        "generic-garbage-collector",
	"daemonset":             "daemon-set-controller",
	"endpoints":             "endpoint-controller",
	"volume":                "persistent-volume-binder",
	"volume-protection":     "pvc-protection-controller",
	"pod-gc":                "pod-garbage-collector",
	"replicationcontroller": "replication-controller",
	"autoscaler":            "horizontal-pod-autoscaler",
	"resource-quota":        "resourcequota-controller",
	rootCAPublisher:         "root-ca-cert-publisher",
	NodeLifecycle:           "node-controller",
	TaintEviction:           "node-controller",
	volumeAttachment:        "attachdetach-controller",
	"load-balancer":         "service-controller",
}

// userOf returns as whom a controller reaches admission, in a cluster where each has its own account.
func userOf(name string) string {
	switch name {
	case "scheduler":
		return "system:kube-scheduler"
	case "service-account-token":
		return "system:kube-controller-manager"
	case Drain:
		return "" // the administrator, with kubectl
	}
	return "system:serviceaccount:kube-system:" + cmp.Or(accounts[name], name+"-controller")
}

// writerOf returns the writer of one object, for the actors that stand for several real users.
func (a *Actor) writerOf(obj kinds.Object) apiserver.Writer {
	w := a.writer
	switch obj := obj.(type) {
	case *corev1.Pod:
		if w.Manager == "kubelet" {
			w.User = "system:node:" + obj.Spec.NodeName
		}
	case *corev1.Node:
		if w.Manager == "kubelet" {
			w.User = "system:node:" + obj.Name
		}
	case *corev1.PersistentVolume:
		if a.name == "volume-protection" {
			w.User = userOf("pv-protection")
		}
	}
	return w
}
