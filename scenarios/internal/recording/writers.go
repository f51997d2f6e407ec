package recording

import (
	"cmp"
	"path"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A writer is whoever made a write. An audit event gives its user and its program; managed fields give
// only a manager, which is the program's name unless the program chose another.
type writer struct {
	user, program string
	part          string // which of the cluster's controllers it is, if that is known
}

func (w writer) String() string {
	if w.user == "" || w.program == "" {
		return cmp.Or(w.user, w.program)
	}
	return w.program + " as " + w.user
}

var (
	// tools are run by people, whichever account they use.
	tools = []string{"kubectl*", "helm", "oc", "k9s", "kapp", "curl", "Terraform", "HashiCorp", "pulumi*", "Mozilla", "before-first-apply"}

	clusterPrograms = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "cloud-controller-manager", "k3s"}
	clusterUsers    = []string{"system:apiserver", "system:kube-*", "system:node:*", systemAccounts + "*"}

	// operatorSuffixes are what scaffolds add to an operator's name.
	operatorSuffixes = []string{"", "-operator", "-controller", "-manager", "-controller-manager"}
)

func (w writer) isTool() bool {
	return matchesAny(tools, w.program)
}

func (w writer) isCluster() bool {
	return !w.isTool() && (slices.Contains(clusterPrograms, w.program) || matchesAny(clusterUsers, w.user))
}

// isAddOn is true of a program in kube-system that is no part of Kubernetes. It may be the operator.
func (w writer) isAddOn() bool {
	return strings.HasPrefix(w.user, systemAccounts) && w.program != "" && !slices.Contains(clusterPrograms, w.program)
}

func (w writer) isNamedAfter(operator string) bool {
	account := ""
	if strings.HasPrefix(w.user, "system:serviceaccount:") {
		account = w.user[strings.LastIndexByte(w.user, ':')+1:]
	}
	return !w.isTool() && slices.ContainsFunc(operatorSuffixes, func(suffix string) bool {
		return slices.Contains([]string{w.program, w.user, account}, operator+suffix)
	})
}

func matchesAny(globs []string, name string) bool {
	return name != "" && slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		return matched || glob == name
	})
}

// writers decides whose writes are left out.
type writers struct {
	options Options
	guessed map[writer]bool
	matched map[string]bool // those of SkipWriters that some writer has
}

func (ws writers) guessing() bool {
	return ws.options.SkipWriters == nil && len(ws.options.Operators) > 0
}

// leftOut judges a field manager, whose name does not say which of the cluster's controllers it is.
func (ws writers) leftOut(manager string) (reason, bool) {
	w := writer{program: manager}
	if why, left := ws.underTest(w); why == byName || !w.isCluster() {
		return why, left
	}
	return byCluster, true
}

// underTest reports whether a writer is named or guessed to be the operator under test.
func (ws writers) underTest(w writer) (reason, bool) {
	named := false
	for _, glob := range ws.options.SkipWriters {
		if slices.ContainsFunc([]string{w.user, w.program, w.part}, func(name string) bool { return matchesAny([]string{glob}, name) }) {
			named, ws.matched[glob] = true, true
		}
	}
	switch {
	case named:
		return byName, true
	case ws.guessing() && (ws.guessed[w] || slices.ContainsFunc(ws.options.Operators, w.isNamedAfter)):
		return byOperator, true
	}
	return reason{}, false
}

// maker says why an object is not a user's, where nobody saw it being created, and names its maker if it can.
func (ws writers) maker(object *unstructured.Unstructured) (why reason, who string, foreign bool) {
	if ws.options.lacksMakerOf(object) {
		return reason{}, "", false
	}
	if isClusterMade(object) {
		return byCluster, "", true
	}
	entries := mainEntries(object)
	if owner := metav1.GetControllerOf(object); owner != nil && len(entries) == 0 && ws.guessing() {
		return byOperator, "the controller of " + owner.Kind, true
	}
	for _, entry := range entries {
		entryWhy, left := ws.leftOut(entry.Manager)
		if !left {
			return reason{}, "", false
		}
		if fieldsOf(entry).isSubstantial() {
			why, who, foreign = entryWhy, entry.Manager, true
		}
	}
	return why, who, foreign
}

var (
	namespaceKind = schema.GroupKind{Kind: "Namespace"}

	// workloadParts are the kinds that built-in controllers make for built-in owners.
	workloadParts  = []string{"Pod", "ReplicaSet", "Job", "ControllerRevision", "EndpointSlice", "PersistentVolumeClaim"}
	workloadOwners = []string{"v1", "apps/v1", "batch/v1"}

	// fixtures are in every cluster, as kind and name. An empty name stands for any.
	fixtures = [][2]string{
		{"ConfigMap", "kube-root-ca.crt"}, {"ServiceAccount", "default"}, {"Service", "kubernetes"}, {"Endpoints", "kubernetes"},
		{"EndpointSlice", "kubernetes"}, {"Node", ""}, {"CSINode", ""}, {"IPAddress", ""}, {"ServiceCIDR", "kubernetes"},
		{"PriorityClass", "system-cluster-critical"}, {"PriorityClass", "system-node-critical"},
	}
	clusterLabels      = []string{"kubernetes.io/bootstrapping", "endpoints.kubernetes.io/managed-by"}
	clusterAnnotations = []string{"endpoints.kubernetes.io/last-change-trigger-time", "kubernetes.io/config.mirror", "apf.kubernetes.io/autoupdate-spec", "pv.kubernetes.io/provisioned-by"}
)

// isClusterMade knows the cluster's objects without their managed fields, which kubectl hides by default.
func isClusterMade(object *unstructured.Unstructured) bool {
	kind := object.GetKind()
	if owner := metav1.GetControllerOf(object); owner != nil && slices.Contains(workloadParts, kind) && slices.Contains(workloadOwners, owner.APIVersion) {
		return owner.Kind != "ConfigMap" && owner.Kind != "Secret"
	}
	return slices.Contains(fixtures, [2]string{kind, object.GetName()}) || slices.Contains(fixtures, [2]string{kind, ""}) ||
		hasAny(object.GetLabels(), clusterLabels) || hasAny(object.GetAnnotations(), clusterAnnotations)
}

func hasAny(values map[string]string, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return values[key] != "" })
}

// isChatter reports resources that hold no state worth replaying. An old Lease would even keep the operator from leading.
func isChatter(group, resource string) bool {
	switch group {
	case "events.k8s.io", "coordination.k8s.io", "authentication.k8s.io", "authorization.k8s.io":
		return true
	}
	return group == "" && (strings.EqualFold(resource, "Event") || resource == "events" || resource == "bindings")
}
