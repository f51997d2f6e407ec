package kinds

import (
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
)

var returned = Deletion{ReturnsObject: true}

// plainKinds are stored as they are sent, with no defaults and no validation beyond their metadata.
var plainKinds = []*Kind{
	define(definition[*corev1.Binding]{version: corev1.SchemeGroupVersion, resource: "bindings", verbs: []string{"create"}}),
	define(definition[*corev1.ComponentStatus]{
		version: corev1.SchemeGroupVersion, resource: "componentstatuses", shortNames: []string{"cs"}, clusterScoped: true,
		verbs: []string{"get", "list"},
	}),

	define(definition[*flowcontrolv1.FlowSchema]{
		version: flowcontrolv1.SchemeGroupVersion, resource: "flowschemas", clusterScoped: true,
		status: &subresource[*flowcontrolv1.FlowSchema]{}, newGeneration: specChanged[*flowcontrolv1.FlowSchema],
	}),
	define(definition[*flowcontrolv1.PriorityLevelConfiguration]{
		version: flowcontrolv1.SchemeGroupVersion, resource: "prioritylevelconfigurations", clusterScoped: true,
		status: &subresource[*flowcontrolv1.PriorityLevelConfiguration]{}, newGeneration: specChanged[*flowcontrolv1.PriorityLevelConfiguration],
	}),

	define(definition[*networkingv1.IPAddress]{
		version: networkingv1.SchemeGroupVersion, resource: "ipaddresses", shortNames: []string{"ip"}, clusterScoped: true,
		validName: anyPathSegment,
	}),
	define(definition[*networkingv1.ServiceCIDR]{
		version: networkingv1.SchemeGroupVersion, resource: "servicecidrs", clusterScoped: true,
		status: &subresource[*networkingv1.ServiceCIDR]{},
	}),

	define(definition[*resourcev1.DeviceClass]{
		version: resourcev1.SchemeGroupVersion, resource: "deviceclasses", clusterScoped: true,
		newGeneration: specChanged[*resourcev1.DeviceClass], deletion: returned,
	}),
	define(definition[*resourcev1.ResourceClaim]{
		version: resourcev1.SchemeGroupVersion, resource: "resourceclaims",
		status: &subresource[*resourcev1.ResourceClaim]{}, deletion: returned,
	}),
	define(definition[*resourcev1.ResourceClaimTemplate]{
		version: resourcev1.SchemeGroupVersion, resource: "resourceclaimtemplates", deletion: returned,
	}),
	define(definition[*resourcev1.ResourceSlice]{
		version: resourcev1.SchemeGroupVersion, resource: "resourceslices", clusterScoped: true,
		newGeneration: specChanged[*resourcev1.ResourceSlice], deletion: returned,
	}),

	define(definition[*storagev1.CSIDriver]{
		version: storagev1.SchemeGroupVersion, resource: "csidrivers", clusterScoped: true, needsVersion: true, deletion: returned,
	}),
	define(definition[*storagev1.CSINode]{
		version: storagev1.SchemeGroupVersion, resource: "csinodes", clusterScoped: true, needsVersion: true, deletion: returned,
	}),
	define(definition[*storagev1.CSIStorageCapacity]{
		version: storagev1.SchemeGroupVersion, resource: "csistoragecapacities", needsVersion: true,
	}),
	define(definition[*storagev1.VolumeAttachment]{
		version: storagev1.SchemeGroupVersion, resource: "volumeattachments", clusterScoped: true, needsVersion: true,
		status: &subresource[*storagev1.VolumeAttachment]{}, deletion: returned,
	}),
	define(definition[*storagev1.VolumeAttributesClass]{
		version: storagev1.SchemeGroupVersion, resource: "volumeattributesclasses", shortNames: []string{"vac"}, clusterScoped: true,
		deletion: returned,
	}),
}
