package webhook

import (
	"errors"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

const conversionTimeout = 30 * time.Second

// Convert has a CRD's webhook convert an object, which it takes. Of the metadata, the webhook can
// change only the labels and the annotations.
func Convert(caller Caller, hook *apiextensionsv1.WebhookConversion, obj *unstructured.Unstructured, to schema.GroupVersion) (*unstructured.Unstructured, error) {
	converted, err := requestConversion(caller, hook, obj, to)
	if err != nil {
		return nil, fmt.Errorf("conversion webhook for %v failed: %w", obj.GroupVersionKind(), err)
	}
	if want := to.WithKind(obj.GetKind()); converted.GroupVersionKind() != want {
		return nil, fmt.Errorf("conversion webhook for %v returned %v, expected %v", obj.GroupVersionKind(), converted.GroupVersionKind(), want)
	}
	if converted.GetName() != obj.GetName() || converted.GetNamespace() != obj.GetNamespace() || converted.GetUID() != obj.GetUID() {
		return nil, fmt.Errorf("conversion webhook for %v returned an object with another name, namespace or UID", obj.GroupVersionKind())
	}
	obj.SetLabels(converted.GetLabels())
	obj.SetAnnotations(converted.GetAnnotations())
	converted.Object["metadata"] = obj.Object["metadata"]
	return converted, nil
}

func requestConversion(caller Caller, hook *apiextensionsv1.WebhookConversion, obj *unstructured.Unstructured, to schema.GroupVersion) (*unstructured.Unstructured, error) {
	review := apiextensionsv1.ConversionReview{
		TypeMeta: metav1.TypeMeta{APIVersion: apiextensionsv1.GroupName + "/v1beta1", Kind: "ConversionReview"},
		Request:  &apiextensionsv1.ConversionRequest{UID: reviewUID, DesiredAPIVersion: to.String(), Objects: []runtime.RawExtension{{Raw: codec.MarshalJSON(obj.Object)}}},
	}
	if slices.Contains(hook.ConversionReviewVersions, "v1") {
		review.APIVersion = apiextensionsv1.SchemeGroupVersion.String()
	}
	var answer apiextensionsv1.ConversionReview
	if err := caller.post(conversionAddress(hook.ClientConfig), conversionTimeout, review, &answer); err != nil {
		return nil, err
	}
	switch response := answer.Response; {
	case response == nil:
		return nil, errors.New("no response provided")
	case response.Result.Status != metav1.StatusSuccess:
		return nil, errors.New(response.Result.Message)
	case len(response.ConvertedObjects) != 1:
		return nil, fmt.Errorf("returned %d objects, expected 1", len(response.ConvertedObjects))
	}
	content, _, err := codec.UnmarshalContent(answer.Response.ConvertedObjects[0].Raw)
	return &unstructured.Unstructured{Object: content}, err
}

func conversionAddress(config *apiextensionsv1.WebhookClientConfig) address {
	if service := config.Service; service != nil {
		return address{serviceURL(service.Namespace, service.Name, service.Port, service.Path), config.CABundle}
	}
	return address{ptr.Deref(config.URL, ""), config.CABundle}
}
