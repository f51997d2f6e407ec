package builtin

import (
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// mountClaims gives a Pod a volume for each claim template, in place of any of the same name.
func (r *roster) mountClaims(pod *corev1.Pod) {
	var volumes []corev1.Volume
	for i := range r.stateful.Spec.VolumeClaimTemplates {
		name := r.stateful.Spec.VolumeClaimTemplates[i].Name
		volumes = append(volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name + "-" + pod.Name},
		}})
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
	}
	pod.Spec.Volumes = append(volumes, pod.Spec.Volumes...)
}

func (r *roster) claimKey(template *corev1.PersistentVolumeClaim, ordinal int) key {
	return key{r.kinds.claim, r.stateful.Namespace, template.Name + "-" + r.memberName(ordinal)}
}

// createClaims makes the missing claims of an ordinal, and fails on those that are about to go.
func (r *roster) createClaims(ordinal int) (err error) {
	for i := 0; i < len(r.stateful.Spec.VolumeClaimTemplates) && err == nil; i++ {
		template := &r.stateful.Spec.VolumeClaimTemplates[i]
		k := r.claimKey(template, ordinal)
		if claim, ok := get[*corev1.PersistentVolumeClaim](r.cache, k); !ok {
			_, err = create(r.Actor, k.resource, r.newClaim(template, k.name, ordinal))
		} else if isTerminating(claim) || r.pods[ordinal] == nil && r.belongsToMember(claim, ordinal) {
			err = fmt.Errorf("%s is being deleted", k)
		}
	}
	return err
}

// keepClaimOwners gives the claims of an ordinal the owner that the retention policy asks for.
func (r *roster) keepClaimOwners(ordinal int) (err error) {
	for i := 0; i < len(r.stateful.Spec.VolumeClaimTemplates) && err == nil; i++ {
		if claim, ok := get[*corev1.PersistentVolumeClaim](r.cache, r.claimKey(&r.stateful.Spec.VolumeClaimTemplates[i], ordinal)); ok {
			err = r.keepClaimOwner(claim, ordinal)
		}
	}
	return err
}

func (r *roster) belongsToMember(claim *corev1.PersistentVolumeClaim, ordinal int) bool {
	return slices.ContainsFunc(claim.OwnerReferences, func(o metav1.OwnerReference) bool {
		return o.Kind == "Pod" && o.Name == r.memberName(ordinal)
	})
}

func (r *roster) newClaim(template *corev1.PersistentVolumeClaim, name string, ordinal int) *corev1.PersistentVolumeClaim {
	claim := template.DeepCopy()
	claim.Namespace, claim.Name = r.stateful.Namespace, name
	claim.Labels = map[string]string{}
	maps.Copy(claim.Labels, template.Labels)
	maps.Copy(claim.Labels, r.stateful.Spec.Selector.MatchLabels)
	if o, ok := r.claimOwner(ordinal); ok {
		setOwner(claim, o.reference())
	}
	return claim
}

// claimOwner returns the object whose deletion should take an ordinal's claims along, if any.
func (r *roster) claimOwner(ordinal int) (owner, bool) {
	policy := r.stateful.Spec.PersistentVolumeClaimRetentionPolicy
	switch {
	case policy == nil:
		return owner{}, false
	case policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType && !r.isWanted(ordinal):
		return owner{r.kinds.pod, r.pods[ordinal]}, true
	}
	return r.owner, policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
}

// keepClaimOwner leaves alone a claim that something else controls.
func (r *roster) keepClaimOwner(claim *corev1.PersistentVolumeClaim, ordinal int) error {
	ours := []types.UID{r.stateful.UID}
	if pod := r.pods[ordinal]; pod != nil {
		ours = append(ours, pod.UID)
	}
	wanted, owned := r.claimOwner(ordinal)
	actual := metav1.GetControllerOfNoCopy(claim)
	if actual == nil && !owned || actual != nil && (!slices.Contains(ours, actual.UID) || owned && actual.UID == wanted.obj.GetUID()) {
		return nil
	}
	_, err := update(r.Actor, r.kinds.claim, claim, func(claim *corev1.PersistentVolumeClaim) {
		if removeOwners(claim, ours...); owned {
			setOwner(claim, wanted.reference())
		}
	})
	return err
}
