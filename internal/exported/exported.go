// Package exported turns an object that was read from one cluster into one that another will take.
package exported

import (
	"maps"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Is reports whether an object came out of a cluster, rather than from a person's editor.
func Is(object *unstructured.Unstructured) bool {
	return object.GetUID() != "" || object.GetResourceVersion() != ""
}

var serverMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink",
	"deletionTimestamp", "deletionGracePeriodSeconds", "managedFields",
}

// bookkeeping holds the prefixes of the annotations that kubectl and the cluster keep for themselves.
var bookkeeping = []string{
	"kubectl.kubernetes.io/last-applied-configuration", "deployment.kubernetes.io/", "deprecated.daemonset.template.generation",
	"pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/storage-provisioner",
}

// allocations undo, for each kind, what only held in the cluster that the object came from.
var allocations = map[string]func(*unstructured.Unstructured){
	"Service":               cleanService,
	"Job.batch":             cleanJob,
	"Pod":                   cleanPod,
	"PersistentVolume":      cleanVolume,
	"PersistentVolumeClaim": cleanClaim,
	"Namespace":             func(o *unstructured.Unstructured) { delete(o.Object, "spec") },
}

// Clean removes the status, the server's metadata, the UIDs of owners, and what the old cluster allocated.
func Clean(object *unstructured.Unstructured) {
	if clean := allocations[object.GroupVersionKind().GroupKind().String()]; clean != nil {
		clean(object)
	}
	delete(object.Object, "status")
	remove(object, []string{"metadata"}, serverMetadata...)
	annotations := object.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return isBookkeeping(key) })
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	KeepOwners(object, func(metav1.OwnerReference) bool { return true })
}

// KeepOwners leaves an object the owner references that keep accepts, without their UIDs.
func KeepOwners(object *unstructured.Unstructured, keep func(metav1.OwnerReference) bool) {
	var kept []metav1.OwnerReference
	for _, owner := range object.GetOwnerReferences() {
		if keep(owner) {
			kept = append(kept, owner)
		}
	}
	object.SetOwnerReferences(kept)
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "ownerReferences")
	owners, _ := field.([]any)
	for _, owner := range owners {
		fields, _ := owner.(map[string]any)
		delete(fields, "uid")
	}
}

func isBookkeeping(annotation string) bool {
	for _, prefix := range bookkeeping {
		if strings.HasPrefix(annotation, prefix) {
			return true
		}
	}
	return false
}

func cleanService(service *unstructured.Unstructured) {
	remove(service, []string{"spec"}, "clusterIPs", "ipFamilies", "ipFamilyPolicy", "healthCheckNodePort")
	if address, _, _ := unstructured.NestedString(service.Object, "spec", "clusterIP"); address != "None" {
		remove(service, []string{"spec"}, "clusterIP")
	}
}

func cleanJob(job *unstructured.Unstructured) {
	if manual, _, _ := unstructured.NestedBool(job.Object, "spec", "manualSelector"); manual {
		return
	}
	uidLabels := []string{"controller-uid", "batch.kubernetes.io/controller-uid"}
	remove(job, []string{"spec"}, "selector")
	remove(job, []string{"metadata", "labels"}, uidLabels...)
	remove(job, []string{"spec", "template", "metadata", "labels"}, uidLabels...)
}

func cleanPod(pod *unstructured.Unstructured) {
	remove(pod, []string{"spec"}, "nodeName", "ephemeralContainers")
}

func cleanVolume(volume *unstructured.Unstructured) {
	remove(volume, []string{"spec", "claimRef"}, "uid", "resourceVersion")
}

func cleanClaim(claim *unstructured.Unstructured) {
	if claim.GetAnnotations()["pv.kubernetes.io/bound-by-controller"] != "" {
		remove(claim, []string{"spec"}, "volumeName")
	}
}

func remove(object *unstructured.Unstructured, parent []string, keys ...string) {
	field, _, _ := unstructured.NestedFieldNoCopy(object.Object, parent...)
	values, _ := field.(map[string]any)
	for _, key := range keys {
		delete(values, key)
	}
}
