package apiserver

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	aggregationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"
	"k8s.io/utils/lru"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/crd"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
	"github.com/reconsim/reconsim/sim/internal/bootstrap"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// Definitions are CRDs and webhook configurations, checked and ready for any number of servers.
// They are immutable.
type Definitions struct {
	catalog *catalog
	hooks   *webhook.Chain
	objects []kinds.Object
}

// Objects returns the CRDs and the webhook configurations as they are stored. They must not be changed.
func (d *Definitions) Objects() iter.Seq[kinds.Object] { return slices.Values(d.objects) }

const rememberedDefinitions = 64

var (
	loaded        = lru.New(rememberedDefinitions)
	noDefinitions = sync.OnceValue(func() *Definitions { return &Definitions{catalog: newCatalog(nil), hooks: newChain(nil, nil)} })

	initialNamespaces = []kinds.Object{
		initialNamespace(metav1.NamespaceDefault), initialNamespace(corev1.NamespaceNodeLease),
		initialNamespace(metav1.NamespacePublic), initialNamespace(metav1.NamespaceSystem),
	}
)

func initialNamespace(name string) *corev1.Namespace {
	return &corev1.Namespace{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelMetadataName: name}},
		Spec:       corev1.NamespaceSpec{Finalizers: []corev1.FinalizerName{corev1.FinalizerKubernetes}},
		Status:     corev1.NamespaceStatus{Phase: corev1.NamespaceActive},
	}
}

// Load reads files or folders of CRDs and of webhook configurations, and passes over objects of
// other kinds in them. Of two objects with one name, the later counts. Equal contents give the same
// Definitions. An error names the file and the line.
//
// As under envtest, a CRD that says nothing of conversion, and whose kind has a hub and spokes in
// one of the schemes, is converted by the webhook at /convert.
func Load(crdPaths, webhookPaths []string, schemes ...*runtime.Scheme) (*Definitions, error) {
	definitions, err := readKinds(crdPaths, crd.Kind.GVK.Kind)
	if err != nil {
		return nil, err
	}
	configurations, err := readKinds(webhookPaths, "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
	if err != nil {
		return nil, err
	}
	for _, definition := range definitions {
		crd.AssumeConversion(definition.Unstructured, schemes)
	}
	sources := append(definitions, configurations...)
	key := contentKey(sources)
	if known, ok := loaded.Get(key); ok {
		return known.(*Definitions), nil
	}
	d, err := install(sources)
	if err == nil {
		loaded.Add(key, d)
	}
	return d, err
}

func readKinds(paths []string, wanted ...string) ([]input.Object, error) {
	var all []input.Object
	for _, path := range paths {
		objects, err := input.Objects(path)
		if err != nil {
			return nil, err
		}
		objects = slices.DeleteFunc(objects, func(o input.Object) bool { return !slices.Contains(wanted, o.GetKind()) })
		if len(objects) == 0 {
			return nil, fmt.Errorf("%s holds no %s: name a file with one, or the folder that such files are in", path, strings.Join(wanted, " or "))
		}
		for _, o := range objects {
			all = slices.DeleteFunc(all, func(earlier input.Object) bool {
				return earlier.GetKind() == o.GetKind() && earlier.GetName() == o.GetName()
			})
			all = append(all, o)
		}
	}
	return all, nil
}

func contentKey(sources []input.Object) (key [sha256.Size]byte) {
	digest := sha256.New()
	for _, source := range sources {
		digest.Write(codec.MarshalJSON(source.Object))
	}
	digest.Sum(key[:0])
	return key
}

// install creates the objects on a server of their own, so that they meet every rule of a create.
func install(sources []input.Object) (*Definitions, error) {
	s := New(Config{})
	for _, source := range sources {
		if err := s.installOne(source); err != nil {
			return nil, source.Place().Wrap(err)
		}
	}
	d := &Definitions{catalog: s.catalog.Load(), hooks: s.hooks.Load()}
	for _, resource := range []schema.GroupResource{crds, mutatingWebhooks, validatingWebhooks} {
		d.objects = append(d.objects, s.objects(resource, "")...)
	}
	return d, nil
}

func (s *Server) installOne(source input.Object) error {
	gvk := source.GroupVersionKind()
	f := s.catalog.Load().byKind[gvk.GroupKind()]
	if f == nil || f.resource.GVK != gvk {
		return fmt.Errorf("%s %q has the apiVersion %q, which Kubernetes does not serve: use version v1 of its group", gvk.Kind, source.GetName(), source.GetAPIVersion())
	}
	obj, _, err := f.storage.typ.Decode("", codec.MarshalJSON(source.Object))
	if err != nil {
		return err
	}
	obj.SetResourceVersion("")
	obj.SetNamespace("")
	c := s.callOn(f, self, "create", "", obj.GetName())
	if _, err := c.insert(obj); err != nil {
		return err
	}
	if stored, ok := c.current().Object.(*crd.CRD); ok && !crd.Established(stored) {
		return fmt.Errorf("CustomResourceDefinition %q cannot be served beside the others of its group: %s", stored.Name, stored.Status.Conditions[0].Message)
	}
	return nil
}

// bootstrap stores the objects that a real server makes as it starts.
func (s *Server) bootstrap() {
	s.preload(bootstrap.Objects())
	for _, service := range s.objects(services, "") {
		_ = s.state.Allocate(codec.DeepCopy(service), nil, false) // its address is free
	}
}

// preload stores objects that are known to be valid, as if they had just been created.
func (s *Server) preload(objects []kinds.Object) {
	now := timestamp()
	for _, prototype := range objects {
		f := s.catalog.Load().byKind[prototype.GetObjectKind().GroupVersionKind().GroupKind()]
		obj := codec.ShallowCopy(prototype)
		obj.SetUID(s.identities.uid(f.name, keyOf(obj)))
		obj.SetCreationTimestamp(now)
		forgetLoadTime(obj, now)
		e := newEntry(f.storage.typ, obj, s.version.Add(1), now.Time)
		s.table(f.name).Set(e.key, e, e.version, 1)
	}
}

// forgetLoadTime removes the real time at which the files were read, which would differ from process to process.
func forgetLoadTime(obj kinds.Object, now metav1.Time) {
	obj.SetManagedFields(nil)
	if service, ok := obj.(*aggregationv1.APIService); ok && service.Spec.Service == nil {
		service.Status.Conditions = []aggregationv1.APIServiceCondition{helper.NewLocalAvailableAPIServiceCondition()}
		service.Status.Conditions[0].LastTransitionTime = now
	}
	if c, ok := obj.(*crd.CRD); ok {
		c.Status.Conditions = slices.Clone(c.Status.Conditions)
		for i := range c.Status.Conditions {
			c.Status.Conditions[i].LastTransitionTime = now
		}
	}
}
