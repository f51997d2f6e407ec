package bootstrap

import (
	"bytes"
	_ "embed"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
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
		obj, _, err := scheme.Codecs.UniversalDeserializer().Decode(line, nil, nil)
		if err != nil {
			panic(fmt.Sprintf("objects.jsonl holds %s: %v", line, err))
		}
		all = append(all, obj.(kinds.Object))
	}
	return append(all, serverEndpoints()...)
})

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
