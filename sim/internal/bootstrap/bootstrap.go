package bootstrap

import (
	"bytes"
	_ "embed"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	aggregationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// The made-up place behind the kubernetes Service.
const (
	serverAddress = "192.0.2.1"
	serverPort    = 6443
)

//go:embed objects.jsonl
var recorded []byte

// Objects returns them all, with no UIDs, versions or times. The caller must not change the result.
func Objects() []kinds.Object { return objects() }

var objects = sync.OnceValue(func() (all []kinds.Object) {
	for line := range bytes.Lines(recorded) {
		// An APIService, which client-go does not know, is decoded into the object that is offered.
		obj, _, err := scheme.Codecs.UniversalDeserializer().Decode(line, nil, offered(line))
		if err != nil {
			panic(fmt.Sprintf("objects.jsonl holds %s: %v", line, err))
		}
		all = append(all, obj.(kinds.Object))
	}
	return append(all, serverEndpoints()...)
})

func offered(line []byte) runtime.Object {
	if bytes.Contains(line, []byte(`"kind":"APIService"`)) {
		return &aggregationv1.APIService{}
	}
	return nil
}

//nolint:staticcheck // a real cluster still has Endpoints
func serverEndpoints() []kinds.Object {
	labelled := func(key, value string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "kubernetes", Labels: map[string]string{key: value}}
	}
	return []kinds.Object{
		&corev1.Endpoints{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Endpoints"}, ObjectMeta: labelled(discoveryv1.LabelSkipMirror, "true"),
			Subsets: []corev1.EndpointSubset{{
				Addresses: []corev1.EndpointAddress{{IP: serverAddress}},
				Ports:     []corev1.EndpointPort{{Name: "https", Port: serverPort, Protocol: corev1.ProtocolTCP}},
			}},
		},
		&discoveryv1.EndpointSlice{
			TypeMeta: metav1.TypeMeta{APIVersion: "discovery.k8s.io/v1", Kind: "EndpointSlice"}, ObjectMeta: labelled(discoveryv1.LabelServiceName, "kubernetes"),
			AddressType: discoveryv1.AddressTypeIPv4,
			Endpoints:   []discoveryv1.Endpoint{{Addresses: []string{serverAddress}, Conditions: discoveryv1.EndpointConditions{Ready: ptr.To(true)}}},
			Ports:       []discoveryv1.EndpointPort{{Name: ptr.To("https"), Port: ptr.To[int32](serverPort), Protocol: ptr.To(corev1.ProtocolTCP)}},
		},
	}
}
