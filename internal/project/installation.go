package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/reconsim/reconsim/internal/image"
	"github.com/reconsim/reconsim/internal/input"
)

// An Installation is a project's manifests, sorted by what the simulator does with them.
type Installation struct {
	CRDs, Webhooks, RBAC []input.Object
	// Objects are the others, in the order in which they can be created.
	Objects []input.Object

	// Workload is the name of the Deployment that runs main, or empty if there is none.
	Workload string
	// Pod has one container, whose Command is the whole command line.
	Pod *corev1.Pod
	// Notes say what was left out or made up.
	Notes []string
	// Unconfigured is set if a ConfigMap that the Pod needs was made up.
	Unconfigured bool
	// Typeless is set by a caller that knows the project to define no API types.
	Typeless bool

	definitions []*apiextensionsv1.CustomResourceDefinition
	// ownGroups are those of the manifests' CRDs, and borrowed names the CRDs of other operators.
	ownGroups, borrowed map[string]bool
	guessed, pruned     map[[3]string][]string
}

// A Program says how main is to be run, beyond what the manifests say.
type Program struct {
	// Name is what the program is likely to be called in the manifests.
	Name string
	// Container picks one, as NAME, WORKLOAD or WORKLOAD/NAME.
	Container string
	// Args, unless nil, replace the container's arguments, and MoreArgs follow them.
	Args, MoreArgs []string
	Env            map[string]string
	// Image has the defaults of the container.
	Image image.Image
}

// Install sorts the objects of manifests, and adds what they expect the cluster to have.
func Install(objects []input.Object, program Program) (*Installation, error) {
	in := &Installation{ownGroups: map[string]bool{}, borrowed: map[string]bool{}, guessed: map[[3]string][]string{}, pruned: map[[3]string][]string{}}
	for _, o := range objects {
		if isCRD(o) {
			if err := in.AddCRD(o); err != nil {
				return nil, err
			}
			in.ownGroups[in.definitions[len(in.definitions)-1].Spec.Group] = true
		}
	}
	namespace := chartNamespace
	if i := slices.IndexFunc(objects, isWorkload); i >= 0 {
		namespace = cmp.Or(objects[i].GetNamespace(), subjectNamespace(objects), namespace)
	}
	var certificates []input.Object
	var placeholders []string
	for _, o := range objects {
		o.Unstructured = o.DeepCopy()
		in.place(o, namespace)
		if scheme.Scheme.Recognizes(o.GroupVersionKind()) && !isCRD(o) {
			placeholders = append(placeholders, fillInLabels(o.Object)...)
		}
		switch kind := o.GroupVersionKind(); {
		case isCRD(o):
		case kind.Group == "admissionregistration.k8s.io" && o.Object["webhooks"] != nil:
			in.Webhooks = append(in.Webhooks, o)
		case kind.Group == "rbac.authorization.k8s.io":
			in.RBAC = append(in.RBAC, o)
		case kind.GroupKind() == certificateKind:
			certificates = append(certificates, o)
		case in.serves(kind):
			in.Objects = append(in.Objects, o)
		case kind.Group != certificateKind.Group:
			in.note("%s %s is left out, since no CRD defines its kind.", o.GetKind(), o.GetName())
		}
	}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(placeholders))) {
		in.note("The label value %q is replaced, since no cluster takes it.", text)
	}
	if err := in.makePod(program, namespace); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(in.RBAC, grantsRoles) {
		in.Objects = append(in.Objects, in.RBAC...)
	}
	in.dropOthersWebhooks()
	in.backAPIServices()
	in.issue(certificates)
	in.supply()
	in.Objects = append(missingNamespaces(append(slices.Clone(in.Objects), newObject("v1", "Pod", in.Pod.Namespace, in.Pod.Name))), in.Objects...)
	slices.SortStableFunc(in.Objects, func(a, b input.Object) int { return in.rank(a) - in.rank(b) })
	return in, nil
}

// grantsRoles reports whether a role lets the operator see roles and bindings. If none does, no run need spend time on creating them.
func grantsRoles(o input.Object) bool {
	var role rbacv1.Role
	return decode(o.Object, &role) == nil && slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return slices.Contains(rule.APIGroups, rbacv1.GroupName) || slices.Contains(rule.APIGroups, rbacv1.APIGroupAll)
	})
}

// subjectNamespace returns the namespace in which the bindings expect the operator's account.
func subjectNamespace(objects []input.Object) string {
	for _, o := range objects {
		subjects, _ := o.Object["subjects"].([]any)
		for _, subject := range subjects {
			if s, _ := subject.(map[string]any); s["kind"] == "ServiceAccount" && s["namespace"] != nil {
				return fmt.Sprint(s["namespace"])
			}
		}
	}
	return ""
}

func (in *Installation) note(format string, args ...any) {
	in.Notes = append(in.Notes, fmt.Sprintf(format, args...))
}

// AddCRD installs one more definition.
func (in *Installation) AddCRD(o input.Object) error {
	definition := definitionOf(o)
	if definition == nil {
		return o.Place().Errorf("%s is not a whole CustomResourceDefinition of apiextensions.k8s.io/v1", o.GetName())
	}
	in.CRDs, in.definitions = append(in.CRDs, o), append(in.definitions, definition)
	return nil
}

// AddMissingCRD installs a definition that the manifests lack. It is another operator's if it comes from a dependency, or if they have only other groups.
func (in *Installation) AddMissingCRD(o input.Object, ofDependency bool) error {
	_, group, _ := strings.Cut(o.GetName(), ".")
	in.borrowed[o.GetName()] = ofDependency || len(in.ownGroups) > 0 && !in.ownGroups[group]
	return in.AddCRD(o)
}

// definitionOf returns nil for anything but a whole CRD.
func definitionOf(o input.Object) *apiextensionsv1.CustomResourceDefinition {
	d := &apiextensionsv1.CustomResourceDefinition{}
	if !isCRD(o) || o.GroupVersionKind().Version != "v1" || decode(o.Object, d) != nil || d.Spec.Names.Kind == "" || len(d.Spec.Versions) == 0 {
		return nil
	}
	return d
}

// Defines reports whether a CRD defines a kind, which may be given by its plural.
func Defines(crd input.Object, group, kind string) bool {
	d := definitionOf(crd)
	return d != nil && d.Spec.Group == group && (kind == "" || kind == d.Spec.Names.Kind || kind == d.Spec.Names.Plural)
}

func decode(object map[string]any, into any) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructured(object, into)
}

func (in *Installation) definition(kind schema.GroupKind) *apiextensionsv1.CustomResourceDefinition {
	for _, d := range in.definitions {
		if d.Spec.Group == kind.Group && d.Spec.Names.Kind == kind.Kind {
			return d
		}
	}
	return nil
}

// version returns the served version of a CRD that has the kind, or nil.
func (in *Installation) version(kind schema.GroupVersionKind) *apiextensionsv1.CustomResourceDefinitionVersion {
	if d := in.definition(kind.GroupKind()); d != nil {
		for i, version := range d.Spec.Versions {
			if version.Name == kind.Version && version.Served {
				return &d.Spec.Versions[i]
			}
		}
	}
	return nil
}

func (in *Installation) serves(kind schema.GroupVersionKind) bool {
	return in.version(kind) != nil || scheme.Scheme.Recognizes(kind) || kind.Kind == "APIService"
}

// clusterScoped are the built-in kinds that manifests and samples have, and that are in no namespace.
var clusterScoped = []string{
	"Namespace", "Node", "PersistentVolume", "ClusterRole", "ClusterRoleBinding", "PriorityClass", "StorageClass", "IngressClass",
	"RuntimeClass", "CSIDriver", "APIService", "CustomResourceDefinition", "FlowSchema", "PriorityLevelConfiguration",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
}

func (in *Installation) namespaced(o input.Object) bool {
	if d := in.definition(o.GroupVersionKind().GroupKind()); d != nil {
		return d.Spec.Scope == apiextensionsv1.NamespaceScoped
	}
	return !slices.Contains(clusterScoped, o.GetKind())
}

// place gives an object that needs a namespace and has none the one given.
func (in *Installation) place(o input.Object, namespace string) {
	if !in.namespaced(o) {
		o.SetNamespace("")
	} else if o.GetNamespace() == "" {
		o.SetNamespace(namespace)
	}
}

// rank puts namespaces first, and custom objects after what they may refer to.
func (in *Installation) rank(o input.Object) int {
	switch {
	case o.GetKind() == "Namespace":
		return 0
	case in.version(o.GroupVersionKind()) != nil:
		return 3
	case isWorkload(o) || o.GetKind() == "Pod":
		return 2
	}
	return 1
}

func newObject(apiVersion, kind, namespace, name string) input.Object {
	o := input.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}}
	o.SetName(name)
	o.SetNamespace(namespace)
	return o
}

// Namespace returns a new one.
func Namespace(name string) input.Object { return newObject("v1", "Namespace", "", name) }

// missingNamespaces returns those that the objects need, and that neither they nor a new cluster have.
func missingNamespaces(objects []input.Object) (missing []input.Object) {
	known := map[string]bool{"": true, "default": true, "kube-system": true, "kube-public": true, "kube-node-lease": true}
	for _, o := range objects {
		if o.GetKind() == "Namespace" {
			known[o.GetName()] = true
		}
	}
	for _, o := range objects {
		if name := o.GetNamespace(); !known[name] {
			known[name], missing = true, append(missing, Namespace(name))
		}
	}
	return missing
}

// AddNamespace installs a Namespace, and reports whether the cluster lacked it.
func (in *Installation) AddNamespace(name string) bool {
	missing := missingNamespaces(append(slices.Clone(in.Objects), newObject("v1", "Pod", name, "")))
	in.Objects = append(missing, in.Objects...)
	return len(missing) > 0
}

// IsNamespacedCustom reports whether a CRD defines the resource, as one in namespaces.
func (in *Installation) IsNamespacedCustom(resource schema.GroupResource) bool {
	return slices.ContainsFunc(in.definitions, func(d *apiextensionsv1.CustomResourceDefinition) bool {
		return d.Name == resource.String() && d.Spec.Scope == apiextensionsv1.NamespaceScoped
	})
}
