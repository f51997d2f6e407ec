// Package upstream calls the functions of Kubernetes' libraries whose signatures differ between the supported versions.
package upstream

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/validation"
	podsecurity "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// BaseEnvSet returns Kubernetes' CEL environment. Before 1.35, strict costs had to be asked for.
func BaseEnvSet(v *version.Version) *environment.EnvSet {
	var f any = environment.MustBaseEnvSet
	if earlier, ok := f.(func(*version.Version, bool) *environment.EnvSet); ok {
		return earlier(v, true)
	}
	return f.(func(*version.Version) *environment.EnvSet)(v)
}

// PodSecurity returns the evaluator of a version's default checks. Before 1.35 there was only the library's own.
func PodSecurity(v podsecurity.Version) (policy.Evaluator, error) {
	f, arguments := reflect.ValueOf(policy.NewEvaluator), []reflect.Value{reflect.ValueOf(policy.DefaultChecks()), reflect.ValueOf(&v)}
	results := f.Call(arguments[:f.Type().NumIn()]) // The later one returns a type that has no exported name.
	evaluator, _ := results[0].Interface().(policy.Evaluator)
	err, _ := results[1].Interface().(error)
	return evaluator, err
}

// ValidateAPIService takes a context from 1.37 on.
func ValidateAPIService(s *apiregistration.APIService) field.ErrorList {
	var f any = validation.ValidateAPIService
	if earlier, ok := f.(func(*apiregistration.APIService) field.ErrorList); ok {
		return earlier(s)
	}
	return f.(func(context.Context, *apiregistration.APIService) field.ErrorList)(context.Background(), s)
}
