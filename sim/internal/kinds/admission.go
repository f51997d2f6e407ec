package kinds

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
)

// Admit runs the mutating admission plugins on a create (old is nil) or on an update of the object
// itself. The error is a StatusError. The namespace lifecycle and webhooks are the caller's.
func (s *State) Admit(obj, old Object) error {
	if p, ok := obj.(*corev1.Pod); ok {
		was, _ := old.(*corev1.Pod)
		return refusal(pod, obj, s.admitPod(p, was))
	}
	if old != nil {
		return nil
	}
	switch obj := obj.(type) {
	case *claim:
		s.defaultStorageClass(obj)
		protect(obj, "kubernetes.io/pvc-protection")
	case *corev1.PersistentVolume:
		protect(obj, "kubernetes.io/pv-protection")
	case *networkingv1.Ingress:
		s.defaultIngressClass(obj)
	case *corev1.Node:
		taintNotReady(obj)
	}
	return nil
}

// Approve runs the validating admission plugins, after validation, on a write through any subresource.
func (s *State) Approve(subresource string, obj, old Object) error {
	switch obj := obj.(type) {
	case *corev1.Pod:
		if old == nil {
			return refusal(pod, obj, cmp.Or(s.approvePodResources(obj), s.approveOverhead(&obj.Spec)))
		}
		if subresource == "resize" {
			return refusal(pod, obj, s.approvePodResources(obj))
		}
	case *claim:
		was, _ := old.(*claim)
		if subresource == "" {
			return refusal(persistentVolumeClaim, obj, cmp.Or(s.approveClaimSize(obj), s.approveResize(obj, was)))
		}
	}
	return nil
}

func refusal(kind *Kind, obj Object, reason error) error {
	if reason == nil {
		return nil
	}
	return apierrors.NewForbidden(kind.GVR().GroupResource(), cmp.Or(obj.GetName(), obj.GetGenerateName()), reason)
}

func protect(obj Object, finalizer string) {
	if !slices.Contains(obj.GetFinalizers(), finalizer) {
		obj.SetFinalizers(append(obj.GetFinalizers(), finalizer))
	}
}

func (s *State) defaultStorageClass(p *claim) {
	if _, annotated := p.Annotations[corev1.BetaStorageClassAnnotation]; annotated {
		return
	}
	if class := s.newest(storageClass, isDefaultStorageClass); class != nil {
		fillPointer(&p.Spec.StorageClassName, class.GetName())
	}
}

func (s *State) defaultIngressClass(ing *networkingv1.Ingress) {
	if _, annotated := ing.Annotations["kubernetes.io/ingress.class"]; annotated {
		return
	}
	isDefault := func(obj Object) bool {
		return obj.GetAnnotations()[networkingv1.AnnotationIsDefaultIngressClass] == "true"
	}
	if class := s.newest(ingressClass, isDefault); class != nil {
		fillPointer(&ing.Spec.IngressClassName, class.GetName())
	}
}

// taintNotReady keeps Pods off a new Node until a controller has seen it ready.
func taintNotReady(n *corev1.Node) {
	taint := corev1.Taint{Key: corev1.TaintNodeNotReady, Effect: corev1.TaintEffectNoSchedule}
	if !slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.MatchTaint(&taint) }) {
		n.Spec.Taints = append(n.Spec.Taints, taint)
	}
}

func (s *State) approveResize(p, old *claim) error {
	if old == nil || p.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
		return nil
	}
	if class, ok := s.get(storageClass, "", claimClass(old)); ok && ptr.Deref(class.(*storagev1.StorageClass).AllowVolumeExpansion, false) {
		return nil
	}
	return errors.New("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize")
}
