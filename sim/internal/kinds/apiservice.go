package kinds

import (
	"k8s.io/kube-aggregator/pkg/apis/apiregistration"
	aggregationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"

	"github.com/reconsim/reconsim/internal/upstream"
)

var apiService = define(definition[*aggregationv1.APIService]{
	version: aggregationv1.SchemeGroupVersion, resource: "apiservices", categories: inExtensions,
	clusterScoped: true, needsVersion: true, anyFinalizers: true, validName: anyPathSegment,
	defaults: aggregationv1.SetObjectDefaults_APIService,
	prepareCreate: func(s *aggregationv1.APIService) {
		if s.Spec.Service == nil {
			helper.SetAPIServiceCondition(s, helper.NewLocalAvailableAPIServiceCondition())
			s.Status.Conditions[0].LastTransitionTime = now()
		}
	},
	validate: func(s *aggregationv1.APIService, c *check) {
		internal := &apiregistration.APIService{}
		internal.Name = s.Name                                                                                      // the rest of the metadata is the caller's
		_ = aggregationv1.Convert_v1_APIServiceSpec_To_apiregistration_APIServiceSpec(&s.Spec, &internal.Spec, nil) // never fails
		c.add(upstream.ValidateAPIService(internal)...)
	},
	status: &subresource[*aggregationv1.APIService]{
		resets: []string{"metadata"},
		prepare: func(s, old *aggregationv1.APIService) {
			s.Labels, s.Annotations, s.Finalizers, s.OwnerReferences = old.Labels, old.Annotations, old.Finalizers, old.OwnerReferences
		},
		validate: func(s, _ *aggregationv1.APIService, c *check) {
			for i, condition := range s.Status.Conditions {
				oneOf(c, statusPath.Child("conditions").Index(i).Child("status"), condition.Status,
					aggregationv1.ConditionTrue, aggregationv1.ConditionFalse, aggregationv1.ConditionUnknown)
			}
		},
	},
	columns: nameAndAge(text("Service", serviceOfAPI), text("Available", availabilityOfAPI)),
})

func serviceOfAPI(s *aggregationv1.APIService) string {
	if s.Spec.Service == nil {
		return "Local"
	}
	return s.Spec.Service.Namespace + "/" + s.Spec.Service.Name
}

func availabilityOfAPI(s *aggregationv1.APIService) string {
	switch condition := helper.GetAPIServiceConditionByType(s, aggregationv1.Available); {
	case condition == nil:
		return string(aggregationv1.ConditionUnknown)
	case condition.Status == aggregationv1.ConditionTrue || condition.Reason == "":
		return string(condition.Status)
	default:
		return string(condition.Status) + " (" + condition.Reason + ")"
	}
}
