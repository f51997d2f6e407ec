package kinds

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var runtimeClass = define(definition[*nodev1.RuntimeClass]{
	version: nodev1.SchemeGroupVersion, resource: "runtimeclasses", clusterScoped: true, createOnUpdate: true, needsVersion: true,
	validate: func(r *nodev1.RuntimeClass, c *check) {
		c.invalid(field.NewPath("handler"), r.Handler, validation.IsDNS1123Label(r.Handler)...)
	},
	validateUpdate: func(r, old *nodev1.RuntimeClass, c *check) {
		immutable(c, field.NewPath("handler"), r.Handler, old.Handler)
	},
})

// runtimeClassOf returns an empty class for a Pod that names none.
func (s *State) runtimeClassOf(spec *corev1.PodSpec) (*nodev1.RuntimeClass, error) {
	if spec.RuntimeClassName == nil {
		return &nodev1.RuntimeClass{}, nil
	}
	if class, ok := s.get(runtimeClass, "", *spec.RuntimeClassName); ok {
		return class.(*nodev1.RuntimeClass), nil
	}
	return nil, fmt.Errorf("pod rejected: RuntimeClass %q not found", *spec.RuntimeClassName)
}

// applyRuntimeClass gives a Pod its class's overhead, node selector and tolerations.
func (s *State) applyRuntimeClass(spec *corev1.PodSpec) error {
	class, err := s.runtimeClassOf(spec)
	if err != nil {
		return err
	}
	if class.Overhead != nil && len(spec.Overhead) == 0 {
		spec.Overhead = maps.Clone(class.Overhead.PodFixed)
	}
	if class.Scheduling == nil {
		return nil
	}
	for _, key := range sortedKeys(class.Scheduling.NodeSelector) {
		wanted := class.Scheduling.NodeSelector[key]
		if own, ok := spec.NodeSelector[key]; ok && own != wanted {
			return fmt.Errorf("conflict: runtimeClass.scheduling.nodeSelector[%[1]s] = %[2]s; pod.spec.nodeSelector[%[1]s] = %[3]s", key, wanted, own)
		}
		spec.NodeSelector = with(spec.NodeSelector, key, wanted)
	}
	for _, toleration := range class.Scheduling.Tolerations {
		if !slices.ContainsFunc(spec.Tolerations, func(t corev1.Toleration) bool { return same(t, toleration) }) {
			spec.Tolerations = append(slices.Clip(spec.Tolerations), toleration)
		}
	}
	return nil
}

func (s *State) approveOverhead(spec *corev1.PodSpec) error {
	switch class, err := s.runtimeClassOf(spec); {
	case err != nil:
		return err
	case class.Overhead == nil && len(spec.Overhead) > 0:
		return errors.New("pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead")
	case class.Overhead != nil && !same(class.Overhead.PodFixed, spec.Overhead):
		return errors.New("pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead")
	}
	return nil
}
