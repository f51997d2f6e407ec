package kinds

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	resourcehelper "k8s.io/component-helpers/resource"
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

// limits returns what a namespace's LimitRanges say of one type of thing.
func (s *State) limits(namespace string, of corev1.LimitType) (items []corev1.LimitRangeItem) {
	for _, obj := range s.store.List(limitRange.GVR().GroupResource(), namespace) {
		for _, item := range obj.(*corev1.LimitRange).Spec.Limits {
			if item.Type == of {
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
	for _, item := range s.limits(p.Namespace, corev1.LimitTypeContainer) {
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

func (s *State) approvePodResources(p *corev1.Pod) error {
	var faults []error
	for _, item := range s.limits(p.Namespace, corev1.LimitTypeContainer) {
		for _, c := range slices.Concat(p.Spec.Containers, p.Spec.InitContainers) {
			faults = append(faults, outOfRange(item, c.Resources.Requests, c.Resources.Limits)...)
		}
	}
	for _, item := range s.limits(p.Namespace, corev1.LimitTypePod) {
		options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
		faults = append(faults, outOfRange(item, resourcehelper.PodRequests(p, options), resourcehelper.PodLimits(p, options))...)
	}
	return utilerrors.NewAggregate(faults)
}

func (s *State) approveClaimSize(p *claim) error {
	if p.DeletionTimestamp != nil {
		return nil
	}
	var faults []error
	for _, item := range s.limits(p.Namespace, corev1.LimitTypePersistentVolumeClaim) {
		requests := amounts{"request", p.Spec.Resources.Requests}
		faults = slices.Concat(faults, beyond(item.Type, "minimum", item.Min, requests), beyond(item.Type, "maximum", item.Max, requests))
	}
	return utilerrors.NewAggregate(faults)
}

// amounts are requests or limits, with the word for one of them.
type amounts struct {
	word string
	list corev1.ResourceList
}

func outOfRange(item corev1.LimitRangeItem, requested, limited corev1.ResourceList) []error {
	requests, limits := amounts{"request", requested}, amounts{"limit", limited}
	faults := append(beyond(item.Type, "minimum", item.Min, requests, limits), beyond(item.Type, "maximum", item.Max, limits, requests)...)
	for _, name := range sortedKeys(item.MaxLimitRequestRatio) {
		most := item.MaxLimitRequestRatio[name]
		if why := badRatio(most, requested[name], limited[name]); why != "" {
			faults = append(faults, fmt.Errorf("%s max limit to request ratio per %s is %s, but %s", name, item.Type, &most, why))
		}
	}
	return faults
}

// beyond holds the amounts to a minimum or a maximum. The first of them must be stated.
func beyond(of corev1.LimitType, bound string, bounds corev1.ResourceList, all ...amounts) (faults []error) {
	wrongSide := map[string]int{"minimum": -1, "maximum": 1}[bound]
	for _, name := range sortedKeys(bounds) {
		edge := bounds[name]
		rule := fmt.Sprintf("%s %s usage per %s is %s", bound, name, of, &edge)
		if _, stated := all[0].list[name]; !stated {
			faults = append(faults, fmt.Errorf("%s.  No %s is specified", rule, all[0].word))
			continue
		}
		for _, a := range all {
			if amount, stated := a.list[name]; stated && amount.Cmp(edge) == wrongSide {
				faults = append(faults, fmt.Errorf("%s, but %s is %s", rule, a.word, &amount))
				break
			}
		}
	}
	return faults
}

func badRatio(most, request, limit resource.Quantity) string {
	if request.IsZero() {
		return "no request is specified or request is 0"
	}
	if limit.IsZero() {
		return "no limit is specified or limit is 0"
	}
	if ratio := float64(limit.MilliValue()) / float64(request.MilliValue()); ratio*1000 > float64(most.MilliValue()) {
		return fmt.Sprintf("provided ratio is %f", ratio)
	}
	return ""
}
