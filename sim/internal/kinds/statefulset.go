package kinds

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var statefulSet = define(definition[*appsv1.StatefulSet]{
	version: appsv1.SchemeGroupVersion, resource: "statefulsets", shortNames: []string{"sts"}, categories: inAll,
	validName:      apivalidation.NameIsDNSLabel,
	defaults:       defaultStatefulSet,
	newGeneration:  specChanged[*appsv1.StatefulSet],
	validate:       validateStatefulSet,
	validateUpdate: validateStatefulSetUpdate,
	status: &subresource[*appsv1.StatefulSet]{validate: func(set, _ *appsv1.StatefulSet, c *check) {
		s := &set.Status
		c.replicaCounts(s.Replicas, s.ReadyReplicas, s.AvailableReplicas,
			statusCount{"currentReplicas", s.CurrentReplicas}, statusCount{"updatedReplicas", s.UpdatedReplicas})
	}},
	scale: scaleOf(func(s *appsv1.StatefulSet) (**int32, int32, *metav1.LabelSelector) {
		return &s.Spec.Replicas, s.Status.Replicas, s.Spec.Selector
	}),
	columns: nameAndAge(
		text("Ready", func(s *appsv1.StatefulSet) string { return ratio(s.Status.ReadyReplicas, *s.Spec.Replicas) }),
		containersColumn(statefulSetTemplate),
		imagesColumn(statefulSetTemplate),
	),
})

func statefulSetTemplate(s *appsv1.StatefulSet) *corev1.PodTemplateSpec { return &s.Spec.Template }

func defaultStatefulSet(s *appsv1.StatefulSet) {
	spec := &s.Spec
	fillPointer(&spec.Replicas, 1)
	fillPointer(&spec.RevisionHistoryLimit, 10)
	fill(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	defaultStatefulSetStrategy(&spec.UpdateStrategy)
	fillPointer(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	fill(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	fill(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	defaultPodSpec(&spec.Template.Spec)
	for i := range spec.VolumeClaimTemplates {
		claim := &spec.VolumeClaimTemplates[i]
		fill(&claim.APIVersion, "v1")
		fill(&claim.Kind, "PersistentVolumeClaim")
		defaultClaim(claim)
	}
}

// defaultStatefulSetStrategy adds no rollingUpdate to a strategy that names its type.
func defaultStatefulSetStrategy(strategy *appsv1.StatefulSetUpdateStrategy) {
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate != nil {
		fillPointer(&strategy.RollingUpdate.Partition, 0)
	}
}

func validateStatefulSet(s *appsv1.StatefulSet, c *check) {
	spec := &s.Spec
	if policy := spec.PodManagementPolicy; policy != appsv1.OrderedReadyPodManagement && policy != appsv1.ParallelPodManagement {
		c.invalid(specPath.Child("podManagementPolicy"), policy, "must be 'OrderedReady' or 'Parallel'")
	}
	c.statefulSetStrategy(specPath.Child("updateStrategy"), spec.UpdateStrategy)
	c.claimRetention(specPath.Child("persistentVolumeClaimRetentionPolicy"), spec.PersistentVolumeClaimRetentionPolicy)
	nonNegative(c, specPath.Child("replicas"), spec.Replicas)
	nonNegative(c, specPath.Child("minReadySeconds"), &spec.MinReadySeconds)
	if spec.Ordinals != nil {
		nonNegative(c, specPath.Child("ordinals", "start"), &spec.Ordinals.Start)
	}
	c.optionalText(specPath.Child("serviceName"), spec.ServiceName, validation.IsDNS1123Label)
	for i := range spec.VolumeClaimTemplates {
		c.claimSpec(specPath.Child("volumeClaimTemplates").Index(i).Child("spec"), &spec.VolumeClaimTemplates[i].Spec)
	}
	c.workload("statefulset", spec.Selector, templateWithClaims(spec))
}

// templateWithClaims returns the template as the controller completes it, with a volume for each claim.
func templateWithClaims(spec *appsv1.StatefulSetSpec) *corev1.PodTemplateSpec {
	template := spec.Template
	template.Spec.Hostname, template.Spec.Subdomain, template.Spec.Volumes = "", "", nil
	for _, claim := range spec.VolumeClaimTemplates {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.Name}}
		template.Spec.Volumes = append(template.Spec.Volumes, corev1.Volume{Name: claim.Name, VolumeSource: source})
	}
	for _, volume := range spec.Template.Spec.Volumes {
		if !slices.ContainsFunc(spec.VolumeClaimTemplates, func(c corev1.PersistentVolumeClaim) bool { return c.Name == volume.Name }) {
			template.Spec.Volumes = append(template.Spec.Volumes, volume)
		}
	}
	return &template
}

func (c *check) statefulSetStrategy(path *field.Path, strategy appsv1.StatefulSetUpdateStrategy) {
	switch rolling := strategy.RollingUpdate; {
	case strategy.Type != appsv1.RollingUpdateStatefulSetStrategyType && strategy.Type != appsv1.OnDeleteStatefulSetStrategyType:
		c.invalid(path, strategy, "must be 'RollingUpdate' or 'OnDelete'")
	case rolling == nil:
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		c.invalid(path.Child("rollingUpdate"), rolling, "only allowed for updateStrategy 'RollingUpdate'")
	default:
		nonNegative(c, path.Child("rollingUpdate", "partition"), rolling.Partition)
	}
}

func (c *check) claimRetention(path *field.Path, policy *appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy) {
	oneOf(c, path.Child("whenDeleted"), policy.WhenDeleted, "Retain", "Delete")
	oneOf(c, path.Child("whenScaled"), policy.WhenScaled, "Retain", "Delete")
}

func validateStatefulSetUpdate(s, old *appsv1.StatefulSet, c *check) {
	if s.Spec.ServiceName != old.Spec.ServiceName || s.Spec.PodManagementPolicy != old.Spec.PodManagementPolicy ||
		!same(s.Spec.Selector, old.Spec.Selector) || !same(s.Spec.VolumeClaimTemplates, old.Spec.VolumeClaimTemplates) {
		c.forbidden(specPath, "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', "+
			"'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden")
	}
}
