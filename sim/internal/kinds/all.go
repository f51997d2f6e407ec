package kinds

import (
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// All returns every built-in kind, in the order of discovery: a group's preferred version comes first.
// The caller must not change the result.
func All() []*Kind { return all }

var all = []*Kind{
	define(definition[*corev1.Binding]{version: corev1.SchemeGroupVersion, resource: "bindings", verbs: []string{"create"}}),
	define(definition[*corev1.ComponentStatus]{version: corev1.SchemeGroupVersion, resource: "componentstatuses", shortNames: []string{"cs"}, clusterScoped: true, verbs: []string{"get", "list"}}),
	define(definition[*corev1.ConfigMap]{version: corev1.SchemeGroupVersion, resource: "configmaps", shortNames: []string{"cm"}}),
	define(definition[*corev1.Endpoints]{version: corev1.SchemeGroupVersion, resource: "endpoints", shortNames: []string{"ep"}}),
	define(definition[*corev1.Event]{version: corev1.SchemeGroupVersion, resource: "events", shortNames: []string{"ev"}}),
	define(definition[*corev1.LimitRange]{version: corev1.SchemeGroupVersion, resource: "limitranges", shortNames: []string{"limits"}}),
	define(definition[*corev1.Namespace]{version: corev1.SchemeGroupVersion, resource: "namespaces", shortNames: []string{"ns"}, clusterScoped: true, status: &subresource[*corev1.Namespace]{}}),
	define(definition[*corev1.Node]{version: corev1.SchemeGroupVersion, resource: "nodes", shortNames: []string{"no"}, clusterScoped: true, status: &subresource[*corev1.Node]{}}),
	define(definition[*corev1.PersistentVolumeClaim]{version: corev1.SchemeGroupVersion, resource: "persistentvolumeclaims", shortNames: []string{"pvc"}, status: &subresource[*corev1.PersistentVolumeClaim]{}}),
	define(definition[*corev1.PersistentVolume]{version: corev1.SchemeGroupVersion, resource: "persistentvolumes", shortNames: []string{"pv"}, clusterScoped: true, status: &subresource[*corev1.PersistentVolume]{}}),
	define(definition[*corev1.Pod]{version: corev1.SchemeGroupVersion, resource: "pods", shortNames: []string{"po"}, status: &subresource[*corev1.Pod]{}, newGeneration: specChanged[*corev1.Pod]}),
	define(definition[*corev1.PodTemplate]{version: corev1.SchemeGroupVersion, resource: "podtemplates"}),
	define(definition[*corev1.ReplicationController]{version: corev1.SchemeGroupVersion, resource: "replicationcontrollers", shortNames: []string{"rc"}, status: &subresource[*corev1.ReplicationController]{}, newGeneration: specChanged[*corev1.ReplicationController]}),
	define(definition[*corev1.ResourceQuota]{version: corev1.SchemeGroupVersion, resource: "resourcequotas", shortNames: []string{"quota"}, status: &subresource[*corev1.ResourceQuota]{}}),
	define(definition[*corev1.Secret]{version: corev1.SchemeGroupVersion, resource: "secrets"}),
	define(definition[*corev1.ServiceAccount]{version: corev1.SchemeGroupVersion, resource: "serviceaccounts", shortNames: []string{"sa"}}),
	define(definition[*corev1.Service]{version: corev1.SchemeGroupVersion, resource: "services", shortNames: []string{"svc"}, status: &subresource[*corev1.Service]{}}),
	define(definition[*appsv1.ControllerRevision]{version: appsv1.SchemeGroupVersion, resource: "controllerrevisions"}),
	define(definition[*appsv1.DaemonSet]{version: appsv1.SchemeGroupVersion, resource: "daemonsets", shortNames: []string{"ds"}, status: &subresource[*appsv1.DaemonSet]{}, newGeneration: specChanged[*appsv1.DaemonSet]}),
	define(definition[*appsv1.Deployment]{version: appsv1.SchemeGroupVersion, resource: "deployments", shortNames: []string{"deploy"}, status: &subresource[*appsv1.Deployment]{}, newGeneration: specChanged[*appsv1.Deployment]}),
	define(definition[*appsv1.ReplicaSet]{version: appsv1.SchemeGroupVersion, resource: "replicasets", shortNames: []string{"rs"}, status: &subresource[*appsv1.ReplicaSet]{}, newGeneration: specChanged[*appsv1.ReplicaSet]}),
	define(definition[*appsv1.StatefulSet]{version: appsv1.SchemeGroupVersion, resource: "statefulsets", shortNames: []string{"sts"}, status: &subresource[*appsv1.StatefulSet]{}, newGeneration: specChanged[*appsv1.StatefulSet]}),
	define(definition[*autoscalingv2.HorizontalPodAutoscaler]{version: autoscalingv2.SchemeGroupVersion, resource: "horizontalpodautoscalers", shortNames: []string{"hpa"}, status: &subresource[*autoscalingv2.HorizontalPodAutoscaler]{}}),
	define(definition[*batchv1.CronJob]{version: batchv1.SchemeGroupVersion, resource: "cronjobs", shortNames: []string{"cj"}, status: &subresource[*batchv1.CronJob]{}, newGeneration: specChanged[*batchv1.CronJob]}),
	define(definition[*batchv1.Job]{version: batchv1.SchemeGroupVersion, resource: "jobs", status: &subresource[*batchv1.Job]{}, newGeneration: specChanged[*batchv1.Job]}),
	define(definition[*certificatesv1.CertificateSigningRequest]{version: certificatesv1.SchemeGroupVersion, resource: "certificatesigningrequests", shortNames: []string{"csr"}, clusterScoped: true, status: &subresource[*certificatesv1.CertificateSigningRequest]{}}),
	define(definition[*networkingv1.IngressClass]{version: networkingv1.SchemeGroupVersion, resource: "ingressclasses", clusterScoped: true, newGeneration: specChanged[*networkingv1.IngressClass]}),
	define(definition[*networkingv1.Ingress]{version: networkingv1.SchemeGroupVersion, resource: "ingresses", shortNames: []string{"ing"}, status: &subresource[*networkingv1.Ingress]{}, newGeneration: specChanged[*networkingv1.Ingress]}),
	define(definition[*networkingv1.NetworkPolicy]{version: networkingv1.SchemeGroupVersion, resource: "networkpolicies", shortNames: []string{"netpol"}, newGeneration: specChanged[*networkingv1.NetworkPolicy]}),
	define(definition[*policyv1.PodDisruptionBudget]{version: policyv1.SchemeGroupVersion, resource: "poddisruptionbudgets", shortNames: []string{"pdb"}, status: &subresource[*policyv1.PodDisruptionBudget]{}, newGeneration: specChanged[*policyv1.PodDisruptionBudget]}),
	define(definition[*rbacv1.ClusterRoleBinding]{version: rbacv1.SchemeGroupVersion, resource: "clusterrolebindings", clusterScoped: true}),
	define(definition[*rbacv1.ClusterRole]{version: rbacv1.SchemeGroupVersion, resource: "clusterroles", clusterScoped: true}),
	define(definition[*rbacv1.RoleBinding]{version: rbacv1.SchemeGroupVersion, resource: "rolebindings"}),
	define(definition[*rbacv1.Role]{version: rbacv1.SchemeGroupVersion, resource: "roles"}),
	define(definition[*storagev1.StorageClass]{version: storagev1.SchemeGroupVersion, resource: "storageclasses", shortNames: []string{"sc"}, clusterScoped: true}),
	define(definition[*admissionregistrationv1.MutatingWebhookConfiguration]{version: admissionregistrationv1.SchemeGroupVersion, resource: "mutatingwebhookconfigurations", clusterScoped: true}),
	define(definition[*admissionregistrationv1.ValidatingWebhookConfiguration]{version: admissionregistrationv1.SchemeGroupVersion, resource: "validatingwebhookconfigurations", clusterScoped: true}),
	define(definition[*schedulingv1.PriorityClass]{version: schedulingv1.SchemeGroupVersion, resource: "priorityclasses", shortNames: []string{"pc"}, clusterScoped: true}),
	define(definition[*coordinationv1.Lease]{version: coordinationv1.SchemeGroupVersion, resource: "leases"}),
	define(definition[*discoveryv1.EndpointSlice]{version: discoveryv1.SchemeGroupVersion, resource: "endpointslices"}),
}
