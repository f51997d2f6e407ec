package builtin_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var storyKinds = []string{
	"v1 Namespace", "v1 ConfigMap", "apps/v1 Deployment", "apps/v1 ReplicaSet", "apps/v1 StatefulSet", "apps/v1 DaemonSet",
	"apps/v1 ControllerRevision", "batch/v1 Job", "v1 Pod", "v1 PersistentVolumeClaim", "v1 PersistentVolume", "v1 Service",
	"discovery.k8s.io/v1 EndpointSlice", "v1 Endpoints", "v1 ServiceAccount", "policy/v1 PodDisruptionBudget",
	"rbac.authorization.k8s.io/v1 ClusterRole", "v1 ReplicationController", "v1 ResourceQuota",
}

// A state is the objects of a story, with what must differ between clusters masked.
type state []*unstructured.Unstructured

var masks = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "UID"},
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z`), "2000-01-01T00:00:00Z"},
	{regexp.MustCompile(`\b10(\.\d+){3}\b`), "IP"},
	{regexp.MustCompile(`([-"])[4-9bcdf]{7,10}\b`), "$1(hash)"}, // of a template that is gone
	{regexp.MustCompile(`kube-api-access-\w+`), "kube-api-access"},
	{regexp.MustCompile(`"resourceVersion":"\d+",|,"resourceVersion":"\d+"`), ""},
}

// storyOf returns the namespace of the story that an object belongs to. One that has none begins
// its name with that of the story and a dot.
func storyOf(obj *unstructured.Unstructured) string {
	prefix, _, _ := strings.Cut(obj.GetName(), ".")
	claimed, _ := field(obj, "spec.claimRef.namespace").(string)
	return cmp.Or(obj.GetNamespace(), claimed, prefix)
}

func (u user) state() state {
	var objects state
	for _, kind := range storyKinds {
		for _, obj := range u.list(kind) {
			if storyOf(&obj) == u.namespace {
				objects = append(objects, &obj)
			}
		}
	}
	return u.masked(objects)
}

// masked leaves out the root certificate, which the clusters do not share, and the revisions of a
// StatefulSet in foreground deletion, which the real controller and the real collector fight over.
func (u user) masked(objects state) state {
	contested := slices.ContainsFunc(objects, func(obj *unstructured.Unstructured) bool {
		return obj.GetKind() == "StatefulSet" && slices.Contains(obj.GetFinalizers(), "foregroundDeletion")
	})
	objects = slices.DeleteFunc(objects, func(obj *unstructured.Unstructured) bool {
		return obj.GetName() == "kube-root-ca.crt" || contested && obj.GetKind() == "ControllerRevision"
	})
	generated := objects.generatedNames()
	for i, obj := range objects {
		objects[i] = u.mask(obj.DeepCopy(), generated)
	}
	slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int {
		if order := cmp.Compare(kindOrder(a), kindOrder(b)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(describe(a), describe(b)), cmp.Compare(tieBreak(a), tieBreak(b)))
	})
	return objects
}

func kindOrder(obj *unstructured.Unstructured) int {
	return slices.Index(storyKinds, obj.GetAPIVersion()+" "+obj.GetKind())
}

func tieBreak(obj *unstructured.Unstructured) string {
	return fmt.Sprint(obj.GetAnnotations(), obj.GetLabels(), field(obj, "spec.affinity"))
}

func (u user) mask(obj *unstructured.Unstructured, generated []*strings.Replacer) *unstructured.Unstructured {
	managers := obj.GetManagedFields()
	for i := range managers {
		managers[i].FieldsV1 = nil
	}
	obj.SetManagedFields(managers)
	data, err := json.Marshal(obj)
	u.Expect(err).NotTo(HaveOccurred())
	text := string(data)
	for _, replacer := range generated {
		text = replacer.Replace(text)
	}
	for _, mask := range masks {
		text = mask.pattern.ReplaceAllString(text, mask.replacement)
	}
	masked := &unstructured.Unstructured{}
	u.Expect(masked.UnmarshalJSON([]byte(text))).To(Succeed())
	return masked
}

// generatedNames turns random suffixes into *, and then each template hash into the template's image.
func (s state) generatedNames() []*strings.Replacer {
	var suffixes, hashes []string
	for _, obj := range s {
		if prefix := obj.GetGenerateName(); prefix != "" && len(obj.GetName()) == len(prefix)+5 {
			suffixes = append(suffixes, obj.GetName(), prefix+"*")
		}
		labels := obj.GetLabels()
		hash := cmp.Or(labels["pod-template-hash"], labels["controller.kubernetes.io/hash"], labels["controller-revision-hash"])
		containers, ok := field(obj, "spec.template.spec").(map[string]any)
		if !ok {
			containers, ok = field(obj, "data.spec.template.spec").(map[string]any)
		}
		if ok && hash != "" {
			hashes = append(hashes, hash, fmt.Sprintf("(%s)", containers["containers"].([]any)[0].(map[string]any)["image"]))
		}
	}
	return []*strings.Replacer{strings.NewReplacer(suffixes...), strings.NewReplacer(hashes...)}
}

func field(obj *unstructured.Unstructured, path string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, strings.Split(path, ".")...)
	return value
}

var summaryFields = []string{
	"spec.replicas", "revision", "spec.nodeName", "spec.volumeName", "status.phase", "status.reason", "status.capacity.storage",
	"status.readyReplicas", "status.updatedReplicas", "status.currentRevision", "status.desiredNumberScheduled", "status.numberReady",
	"status.active", "status.succeeded", "status.failed", "status.completedIndexes", "status.failedIndexes", "status.disruptionsAllowed", "status.used", "metadata.finalizers",
}

// describe tells in one line what a reader of a story wants to know of an object.
func describe(obj *unstructured.Unstructured) string {
	words := []string{obj.GetKind(), obj.GetName()}
	if obj.GetDeletionTimestamp() != nil {
		words = append(words, "terminating")
	}
	for _, path := range summaryFields {
		if value := field(obj, path); value != nil && value != "" {
			words = append(words, fmt.Sprintf("%s=%v", path[strings.LastIndex(path, ".")+1:], value))
		}
	}
	if revision, ok := obj.GetAnnotations()["deployment.kubernetes.io/revision"]; ok {
		words = append(words, "revision="+revision)
	}
	for _, reference := range obj.GetOwnerReferences() {
		words = append(words, "owner="+reference.Name)
	}
	return strings.Join(slices.Concat(words, describeConditions(obj), describeItems(obj)), " ")
}

func items(obj *unstructured.Unstructured, path string) []*unstructured.Unstructured {
	values, _ := field(obj, path).([]any)
	list := make([]*unstructured.Unstructured, len(values))
	for i, value := range values {
		list[i] = &unstructured.Unstructured{Object: value.(map[string]any)}
	}
	return list
}

func describeConditions(obj *unstructured.Unstructured) (words []string) {
	for _, condition := range items(obj, "status.conditions") {
		t, holds, reason := field(condition, "type"), field(condition, "status") == "True", field(condition, "reason")
		switch {
		case obj.GetKind() == "Namespace" && !holds, obj.GetKind() == "Pod" && t != "Ready" && reason != "Unschedulable":
		case reason == nil:
			words = append(words, fmt.Sprint(t))
		default:
			words = append(words, fmt.Sprintf("%s=%s(%s)", t, field(condition, "status"), reason))
		}
	}
	slices.Sort(words)
	return words
}

func describeItems(obj *unstructured.Unstructured) (words []string) {
	for _, container := range items(obj, "spec.containers") {
		words = append(words, fmt.Sprintf("image=%v", field(container, "image")))
	}
	for _, container := range items(obj, "status.containerStatuses") {
		if restarts := field(container, "restartCount"); restarts != int64(0) {
			words = append(words, fmt.Sprintf("restarts=%v", restarts))
		}
	}
	for _, endpoint := range items(obj, "endpoints") {
		words = append(words, fmt.Sprintf("%s:ready=%v", field(endpoint, "targetRef.name"), field(endpoint, "conditions.ready")))
	}
	for i, rule := range items(obj, "rules") {
		words = append(words, fmt.Sprintf("rules[%d]=%v", i, field(rule, "resources")))
	}
	for _, subset := range items(obj, "subsets") {
		words = append(words, fmt.Sprintf("ready=%d unready=%d", len(items(subset, "addresses")), len(items(subset, "notReadyAddresses"))))
	}
	slices.Sort(words)
	return words
}

// summary leaves out the two objects that every story has, while they are as they began.
func (s state) summary() string {
	var text strings.Builder
	for _, obj := range s {
		if line := describe(obj); line != "ServiceAccount default" && !strings.HasSuffix(line, "phase=Active") {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}
