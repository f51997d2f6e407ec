package kinds

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
)

var limitRange = define(definition[*corev1.LimitRange]{
	version: corev1.SchemeGroupVersion, resource: "limitranges", shortNames: []string{"limits"}, createOnUpdate: true,
	defaults: func(r *corev1.LimitRange) {
		for i := range r.Spec.Limits {
			if item := &r.Spec.Limits[i]; item.Type == corev1.LimitTypeContainer {
				fillResources(&item.Default, item.Max)
				fillResources(&item.DefaultRequest, item.Default)
				fillResources(&item.DefaultRequest, item.Min)
			}
		}
	},
	columns: nameAndCreation[*corev1.LimitRange](),
})

// fillResources copies the quantities that list lacks, and returns their names.
func fillResources(list *corev1.ResourceList, from corev1.ResourceList) (names []string) {
	for _, name := range sortedKeys(from) {
		if _, ok := (*list)[name]; !ok {
			put(list, name, from[name])
			names = append(names, string(name))
		}
	}
	return names
}

// containerLimits returns the limits on each container in a namespace. Those on whole Pods and on claims are not enforced.
func (s *State) containerLimits(namespace string) (items []corev1.LimitRangeItem) {
	for _, obj := range s.store.List(limitRange.GVR().GroupResource(), namespace) {
		for _, item := range obj.(*corev1.LimitRange).Spec.Limits {
			if item.Type == corev1.LimitTypeContainer {
				items = append(items, item)
			}
		}
	}
	return items
}

func (s *State) defaultResources(p *corev1.Pod) {
	var notes []string
	note := func(names []string, what, container string) {
		if len(names) > 0 {
			notes = append(notes, fmt.Sprintf("%s %s for %s", strings.Join(names, ", "), what, container))
		}
	}
	for _, item := range s.containerLimits(p.Namespace) {
		for i, containers := range [][]corev1.Container{p.Spec.Containers, p.Spec.InitContainers} {
			for j := range containers {
				c, label := &containers[j], []string{"container ", "init container "}[i]
				note(fillResources(&c.Resources.Requests, item.DefaultRequest), "request", label+c.Name)
				note(fillResources(&c.Resources.Limits, item.Default), "limit", label+c.Name)
			}
		}
	}
	if notes != nil {
		p.Annotations = with(p.Annotations, "kubernetes.io/limit-ranger", "LimitRanger plugin set: "+strings.Join(notes, "; "))
	}
}

func (s *State) approveResources(p *corev1.Pod) error {
	var faults []error
	for _, item := range s.containerLimits(p.Namespace) {
		eachContainer(&p.Spec, func(c *corev1.Container) { faults = append(faults, outOfRange(c.Resources, item)...) })
	}
	return utilerrors.NewAggregate(faults)
}

func outOfRange(resources corev1.ResourceRequirements, item corev1.LimitRangeItem) (faults []error) {
	for _, name := range sortedKeys(item.Min) {
		if least, request := item.Min[name], resources.Requests[name]; request.Cmp(least) < 0 {
			faults = append(faults, fmt.Errorf("minimum %s usage per Container is %s, but request is %s", name, &least, &request))
		}
	}
	for _, name := range sortedKeys(item.Max) {
		if most, limit := item.Max[name], resources.Limits[name]; limit.Cmp(most) > 0 {
			faults = append(faults, fmt.Errorf("maximum %s usage per Container is %s, but limit is %s", name, &most, &limit))
		}
	}
	return faults
}
