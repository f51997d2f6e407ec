package patch

import (
	"testing"

	. "github.com/onsi/gomega"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

func TestAMergePatchOfACustomObjectGivesWhatTheLibraryMakesOfTheWhole(t *testing.T) {
	const live = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"labels":{"a":"b"},"name":"w"},` +
		`"spec":{"open":null,"parts":[{"n":1}],"size":1},"status":{"ready":true}}`
	widget := &codec.Type{
		GVK:     schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"},
		Prune:   func(codec.Object) ([]string, error) { return nil, nil },
		Default: func(codec.Object) {},
	}
	for _, patch := range []string{
		`{}`, `{"spec":{"size":2}}`, `{"spec":{"parts":[{"m":null}],"size":null}}`, `{"status":null}`, `{"status":"text"}`,
		`{"absent":null}`, `{"added":{"a":null,"b":1.5}}`, `{"metadata":{"labels":{"a":null}},"status":{"ready":false}}`,
	} {
		t.Run(patch, func(t *testing.T) {
			g := NewWithT(t)
			stored, _, err := widget.FromJSON([]byte(live))
			g.Expect(err).NotTo(HaveOccurred())
			want, err := jsonpatch.MergePatch([]byte(live), []byte(patch))
			g.Expect(err).NotTo(HaveOccurred())

			got, _, err := Apply(widget, &codec.Document{Object: stored}, types.MergePatchType, []byte(patch))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(codec.MarshalJSON(got)).To(MatchJSON(want))

			got.SetName("other")
			unstructured.RemoveNestedField(got.(*unstructured.Unstructured).Object, "spec", "parts")
			g.Expect(codec.MarshalJSON(stored)).To(MatchJSON(live), "the stored object has changed")
		})
	}
}
