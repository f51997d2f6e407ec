package workload

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	otherPod      = `{containers: [{name: main, image: "example.com/other:1"}]}`
	otherSelector = `selector: {matchLabels: {example.com/app: other}}`
	otherWorkload = `spec: {` + otherSelector + `, template: {metadata: {labels: {example.com/app: other}}, spec: ` + otherPod + `}}`
)

// plainest holds an object of each kind that operators commonly list and prune.
var plainest = map[string]string{
	"ConfigMap":           `apiVersion: v1, data: {key: value}`,
	"Secret":              `apiVersion: v1, type: Opaque`,
	"Service":             `apiVersion: v1, spec: {ports: [{port: 80}], selector: {example.com/app: other}}`,
	"ServiceAccount":      `apiVersion: v1`,
	"Pod":                 `apiVersion: v1, spec: ` + otherPod,
	"LimitRange":          `apiVersion: v1, spec: {limits: []}`,
	"ResourceQuota":       `apiVersion: v1, spec: {hard: {count/replicationcontrollers: "100"}}`,
	"Deployment":          `apiVersion: apps/v1, ` + otherWorkload,
	"StatefulSet":         `apiVersion: apps/v1, ` + otherWorkload,
	"DaemonSet":           `apiVersion: apps/v1, ` + otherWorkload,
	"Job":                 `apiVersion: batch/v1, spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: "example.com/other:1"}]}}}`,
	"PodDisruptionBudget": `apiVersion: policy/v1, spec: {maxUnavailable: 1, ` + otherSelector + `}`,
	"NetworkPolicy":       `apiVersion: networking.k8s.io/v1, spec: {podSelector: {matchLabels: {example.com/app: other}}}`,
	"Ingress":             `apiVersion: networking.k8s.io/v1, spec: {defaultBackend: {service: {name: other, port: {number: 80}}}}`,
	"Role":                `apiVersion: rbac.authorization.k8s.io/v1`,
	"RoleBinding":         `apiVersion: rbac.authorization.k8s.io/v1, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}`,
	"ClusterRole":         `apiVersion: rbac.authorization.k8s.io/v1`,
	"ClusterRoleBinding":  `apiVersion: rbac.authorization.k8s.io/v1, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}`,

	"PersistentVolumeClaim": `apiVersion: v1, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`,
}

// Bystanders makes and deletes the samples beside unrelated objects, one of each kind of their children.
func (g *Given) Bystanders(children []trace.Ref) []Workload {
	var others []object
	for _, child := range children {
		fields, known := plainest[child.Kind]
		if !known || slices.Contains(children, trace.Ref{Kind: "Namespace", Name: child.Namespace}) {
			continue
		}
		other := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte("{kind: "+child.Kind+", "+fields+"}"), other); err != nil {
			panic(fmt.Sprintf("the plainest %s is no object: %v", child.Kind, err))
		}
		other.SetNamespace(child.Namespace)
		other.SetName("unrelated")
		if other.GroupVersionKind().Group == child.Group {
			others = append(others, other)
		}
	}
	if len(others) == 0 {
		return nil
	}
	return []Workload{script{}.apply(g.Needs...).apply(others...).apply(g.Samples...).settle().delete(g.Samples...).
		as(Surroundings, "making the samples beside unrelated objects").andThen("deleting them")}
}
