package kinds

import "slices"

// The categories that kubectl expands.
var (
	inAll        = []string{"all"}
	inExtensions = []string{"api-extensions"}
)

// All returns every built-in kind. A group's preferred version comes before its others, and a
// View after its Storage. The caller must not change the result.
func All() []*Kind { return all }

var all = slices.Concat([]*Kind{
	configMap,
	endpoints,
	event,
	limitRange,
	namespace,
	node,
	persistentVolume,
	persistentVolumeClaim,
	pod,
	podTemplate,
	replicationController,
	resourceQuota,
	secret,
	service,
	serviceAccount,

	controllerRevision,
	daemonSet,
	deployment,
	replicaSet,
	statefulSet,

	eventV1,
	horizontalPodAutoscaler,
	horizontalPodAutoscalerV1,
	cronJob,
	job,
	certificateSigningRequest,
	ingress,
	ingressClass,
	networkPolicy,
	podDisruptionBudget,
	clusterRole,
	clusterRoleBinding,
	role,
	roleBinding,
	storageClass,
	mutatingWebhookConfiguration,
	validatingWebhookConfiguration,
	validatingAdmissionPolicy,
	validatingAdmissionPolicyBinding,
	priorityClass,
	lease,
	endpointSlice,
	runtimeClass,
	apiService,
}, reviews, plainKinds)
