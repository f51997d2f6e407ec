// Package v1 is the API of a project that knows nothing of the simulator.
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Guestbook{}, &GuestbookList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

type Guestbook struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              Page `json:"spec"`
	Status            Page `json:"status"`
}

type Page struct {
	Greeting string `json:"greeting,omitempty"`
}

type GuestbookList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Guestbook `json:"items"`
}

func (g *Guestbook) DeepCopy() *Guestbook {
	out := *g
	g.ObjectMeta.DeepCopyInto(&out.ObjectMeta)
	return &out
}

func (g *Guestbook) DeepCopyObject() runtime.Object { return g.DeepCopy() }

func (l *GuestbookList) DeepCopyObject() runtime.Object {
	out := &GuestbookList{TypeMeta: l.TypeMeta, ListMeta: *l.ListMeta.DeepCopy()}
	for _, g := range l.Items {
		out.Items = append(out.Items, *g.DeepCopy())
	}
	return out
}
