package quota

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
)

const (
	requests = corev1.DefaultResourceRequestsPrefix
	limits   = "limits."
	ofClass  = ".storageclass.storage.k8s.io/"
)

func number(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

// baseName is cpu for cpu, requests.cpu and limits.cpu.
func baseName(name corev1.ResourceName) corev1.ResourceName {
	return corev1.ResourceName(strings.TrimPrefix(strings.TrimPrefix(string(name), requests), limits))
}

func isCompute(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func measuresPods(name corev1.ResourceName) bool {
	extended := strings.HasPrefix(string(name), requests) && strings.Contains(string(name), "/") && !strings.Contains(string(name), ofClass)
	return name == corev1.ResourcePods || isCompute(baseName(name)) || isHugePages(baseName(name)) || extended
}

// podUsage is nothing for a Pod that has ended, or that has outstayed its deletion by another grace period.
func podUsage(obj runtime.Object) corev1.ResourceList {
	pod := obj.(*corev1.Pod)
	grace := time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || pod.DeletionTimestamp != nil && time.Since(pod.DeletionTimestamp.Time) > grace {
		return nil
	}
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	used := computeUsage(resourcehelper.PodRequests(pod, options), resourcehelper.PodLimits(pod, options))
	used[corev1.ResourcePods] = number(1)
	return used
}

func computeUsage(requested, limited corev1.ResourceList) corev1.ResourceList {
	used := corev1.ResourceList{}
	for name, quantity := range requested {
		if used[requests+name] = quantity; isCompute(name) || isHugePages(name) {
			used[name] = quantity
		}
	}
	for name, quantity := range limited {
		if isCompute(name) {
			used[limits+name] = quantity
		}
	}
	return used
}

func measuresServices(name corev1.ResourceName) bool {
	return name == corev1.ResourceServicesNodePorts || name == corev1.ResourceServicesLoadBalancers
}

func serviceUsage(obj runtime.Object) corev1.ResourceList {
	spec, used, nodePorts := obj.(*corev1.Service).Spec, corev1.ResourceList{}, 0
	balanced := spec.Type == corev1.ServiceTypeLoadBalancer
	for _, port := range spec.Ports {
		if spec.Type == corev1.ServiceTypeNodePort || balanced && (port.NodePort != 0 || ptr.Deref(spec.AllocateLoadBalancerNodePorts, true)) {
			nodePorts++
		}
	}
	if used[corev1.ResourceServicesNodePorts] = number(nodePorts); balanced {
		used[corev1.ResourceServicesLoadBalancers] = number(1)
	}
	return used
}

func measuresClaims(name corev1.ResourceName) bool {
	_, measure, _ := strings.Cut(string(name), ofClass)
	return name == corev1.ResourceRequestsStorage || measure == string(corev1.ResourceRequestsStorage) || measure == string(corev1.ResourcePersistentVolumeClaims)
}

func claimUsage(obj runtime.Object) corev1.ResourceList {
	claim := obj.(*corev1.PersistentVolumeClaim)
	size := claim.Spec.Resources.Requests.Storage().DeepCopy()
	if allocated := claim.Status.AllocatedResources.Storage(); allocated.Cmp(size) > 0 {
		size = allocated.DeepCopy()
	}
	size.RoundUp(0)
	used := corev1.ResourceList{corev1.ResourceRequestsStorage: size}
	if class := corev1.ResourceName(volume.GetPersistentVolumeClaimClass(claim)); class != "" {
		used[class+ofClass+corev1.ResourceRequestsStorage], used[class+ofClass+corev1.ResourcePersistentVolumeClaims] = size, number(1)
	}
	return used
}
