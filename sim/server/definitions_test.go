package server_test

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

type fields = map[string]any

// gadgets are the objects of one copy of the test CRD, in a group of its own.
type gadgets struct {
	client.WithWatch
	crd *apiextensionsv1.CustomResourceDefinition
}

func newGadgets(c client.WithWatch) gadgets {
	text, err := os.ReadFile("testdata/gadgets.yaml")
	Expect(err).NotTo(HaveOccurred())
	g := gadgets{c, &apiextensionsv1.CustomResourceDefinition{}}
	Expect(yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), "example.com", rand.String(8)+".example.com")), g.crd)).To(Succeed())
	return g
}

func (g gadgets) install(ctx context.Context) {
	GinkgoHelper()
	Expect(g.Create(ctx, g.crd)).To(Succeed())
	for _, version := range []string{"v1", "v2"} {
		Eventually(func() error { return g.List(ctx, g.list(version)) }).Should(Succeed())
	}
}

func (g gadgets) redefine(ctx context.Context, edit func(spec map[string]apiextensionsv1.JSONSchemaProps)) {
	GinkgoHelper()
	Expect(g.Get(ctx, client.ObjectKeyFromObject(g.crd), g.crd)).To(Succeed())
	edit(g.crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties)
	Expect(g.Update(ctx, g.crd)).To(Succeed())
}

func (g gadgets) gadget(version, name string, spec fields) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: fields{
		"apiVersion": g.crd.Spec.Group + "/" + version, "kind": "Gadget", "metadata": fields{"namespace": "default", "name": name}, "spec": spec,
	}}
}

func (g gadgets) list(version string) *unstructured.UnstructuredList {
	return &unstructured.UnstructuredList{Object: fields{"apiVersion": g.crd.Spec.Group + "/" + version, "kind": "GadgetList"}}
}

func (g gadgets) spec(ctx context.Context, version, name string) (any, error) {
	obj := g.gadget(version, name, nil)
	err := g.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	return obj.Object["spec"], err
}

func merge(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }

// convertGadgets renames v1's size to v2's count and back, unless it is down.
func convertGadgets(down *atomic.Bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var review apiextensionsv1.ConversionReview
		if json.NewDecoder(r.Body).Decode(&review) != nil || down.Load() {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		review.Response = &apiextensionsv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
		for _, raw := range review.Request.Objects {
			var obj unstructured.Unstructured
			_ = obj.UnmarshalJSON(raw.Raw)
			obj.SetAPIVersion(review.Request.DesiredAPIVersion)
			spec, _ := obj.Object["spec"].(fields)
			if size, ok := spec["size"]; ok {
				spec["count"] = size
				delete(spec, "size")
			} else if count, ok := spec["count"]; ok {
				spec["size"] = count
				delete(spec, "count")
			}
			review.Response.ConvertedObjects = append(review.Response.ConvertedObjects, runtime.RawExtension{Object: &obj})
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review)
	}
}

func definitionSpecs(connected func() client.WithWatch) {
	var g gadgets
	BeforeEach(func() { g = newGadgets(connected()) })

	It("prunes, selects by field and enforces a transition rule", func(ctx SpecContext) {
		g.install(ctx)
		red := g.gadget("v1", "red", fields{"color": "red", "serial": "1", "unknown": true})
		Expect(g.Create(ctx, red)).To(Succeed())
		Expect(g.Create(ctx, g.gadget("v1", "blue", fields{"color": "blue"}))).To(Succeed())
		selected := g.list("v1")
		Expect(g.List(ctx, selected, client.MatchingFields{"spec.color": "red"})).To(Succeed())
		Expect(selected.Items).To(ConsistOf(HaveField("Object", HaveKeyWithValue("spec", fields{"color": "red", "serial": "1"}))))
		Expect(g.Patch(ctx, red, merge(`{"spec":{"serial":"2"}}`))).To(MatchError(ContainSubstring("is immutable")))
	})

	It("reads old objects by a new schema, lets them stay invalid, and ends the watches", func(ctx SpecContext) {
		g.install(ctx)
		obj := g.gadget("v1", "x", fields{"size": int64(9)})
		Expect(g.Create(ctx, obj)).To(Succeed())
		w, err := g.Watch(ctx, g.list("v1"))
		Expect(err).NotTo(HaveOccurred())
		g.redefine(ctx, func(spec map[string]apiextensionsv1.JSONSchemaProps) {
			spec["size"] = apiextensionsv1.JSONSchemaProps{Type: "integer", Maximum: ptr.To(5.0)}
			spec["color"] = apiextensionsv1.JSONSchemaProps{Type: "string", Default: &apiextensionsv1.JSON{Raw: []byte(`"grey"`)}}
		})
		Eventually(g.spec).WithArguments(ctx, "v1", "x").Should(HaveKeyWithValue("color", "grey"))
		Expect(g.Patch(ctx, obj, merge(`{"spec":{"color":"red"}}`))).To(Succeed())
		Expect(g.Patch(ctx, obj, merge(`{"spec":{"size":8}}`))).To(MatchError(apierrors.IsInvalid, "422"))
		Eventually(w.ResultChan()).Should(BeClosed())
	})

	It("converts through a webhook, for reads, writes, watches and owners", func(ctx SpecContext) {
		var down atomic.Bool
		url, caBundle := listen(convertGadgets(&down))
		g.crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.WebhookConverter, Webhook: &apiextensionsv1.WebhookConversion{
			ClientConfig: &apiextensionsv1.WebhookClientConfig{URL: url, CABundle: caBundle}, ConversionReviewVersions: []string{"v1"},
		}}
		g.install(ctx)
		w, err := g.Watch(ctx, g.list("v2"))
		Expect(err).NotTo(HaveOccurred())
		defer w.Stop()
		apply := func(owner, version string, spec fields) error {
			return g.Apply(ctx, client.ApplyConfigurationFromUnstructured(g.gadget(version, "x", spec)), client.FieldOwner(owner))
		}
		Expect(apply("new", "v2", fields{"count": int64(3)})).To(Succeed())
		Expect(g.spec(ctx, "v1", "x")).To(Equal(fields{"size": int64(3)}))
		Eventually(w.ResultChan()).Should(Receive(And(HaveField("Type", watch.Added), HaveField("Object.Object", HaveKeyWithValue("spec", fields{"count": int64(3)})))))
		Expect(apply("old", "v1", fields{"size": int64(4)})).To(MatchError(HaveSuffix(`conflict with "new": .spec.count`)))
		down.Store(true)
		Expect(g.Create(ctx, g.gadget("v2", "y", fields{}))).To(MatchError(ContainSubstring("conversion webhook for")))
		down.Store(false)
	})

	It("deletes the objects with the CRD, which waits for their finalizers", func(ctx SpecContext) {
		g.install(ctx)
		held := g.gadget("v1", "held", fields{})
		held.SetFinalizers([]string{"example.com/hold"})
		Expect(g.Create(ctx, held)).To(Succeed())
		Expect(g.Create(ctx, g.gadget("v1", "free", fields{}))).To(Succeed())
		Expect(g.Delete(ctx, g.crd)).To(Succeed())
		Eventually(func() error { _, err := g.spec(ctx, "v1", "free"); return err }).Should(MatchError(apierrors.IsNotFound, "404"))
		Expect(g.Create(ctx, g.gadget("v1", "late", fields{}))).To(MatchError(ContainSubstring("is terminating")))
		Expect(g.Get(ctx, client.ObjectKeyFromObject(g.crd), g.crd)).To(Succeed())
		Expect(g.Patch(ctx, held, merge(`{"metadata":{"finalizers":null}}`))).To(Succeed())
		Eventually(g.Get).WithArguments(ctx, client.ObjectKeyFromObject(g.crd), g.crd).Should(MatchError(apierrors.IsNotFound, "404"))
	})
}
