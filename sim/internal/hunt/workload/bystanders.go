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

// plainestAs returns an object of the user's under a name, or nil if its kind is not among those.
func plainestAs(name trace.Ref) object {
	fields, known := plainest[name.Kind]
	if !known {
		return nil
	}
	o := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{kind: "+name.Kind+", "+fields+"}"), o); err != nil {
		panic(fmt.Sprintf("the plainest %s is no object: %v", name.Kind, err))
	}
	if o.GroupVersionKind().Group != name.Group {
		return nil
	}
	o.SetNamespace(name.Namespace)
	o.SetName(name.Name)
	return o
}

// Bystanders makes and deletes the samples beside unrelated objects, one of each kind of their children.
// Those in a namespace that the operator makes can only come after the samples, and would rightly go with them.
func (g *Given) Bystanders(children []trace.Ref) (all []Workload) {
	var others, guests []object
	for _, child := range children {
		child.Name = "unrelated"
		switch other := plainestAs(child); {
		case other == nil:
		case isInMadeNamespace(child, children):
			guests = append(guests, other)
		default:
			others = append(others, other)
		}
	}
	if len(others) > 0 {
		all = g.beside(others, "unrelated objects")
	}
	if len(guests) > 0 {
		all = append(all, g.installed().apply(guests...).as(Guests, "making unrelated objects in the Namespace "+guests[0].GetNamespace()))
	}
	return all
}

func isInMadeNamespace(child trace.Ref, children []trace.Ref) bool {
	return slices.Contains(children, trace.Ref{Kind: "Namespace", Name: child.Namespace})
}

// TakenNames makes and deletes the samples beside an object that has the name of a child, for each in turn.
// The user does not wait for rest between, since the operator may rightly fail for as long as the name is taken.
func (g *Given) TakenNames(children []trace.Ref) (all []Workload) {
	for _, child := range children {
		if other := plainestAs(child); other != nil && !isInMadeNamespace(child, children) {
			all = append(all, script{}.apply(g.Needs...).apply(other).apply(g.Samples...).advance(whileAbsent).delete(g.Samples...).
				as(TakenName, "making and deleting the samples beside the user's own "+title(other)))
		}
	}
	return all
}

// UnusedName makes and deletes the samples beside an object that has the name of a child which these samples do without.
func (g *Given) UnusedName(child trace.Ref) []Workload {
	other := plainestAs(child)
	if other == nil {
		return nil
	}
	return g.beside([]object{other}, "the user's own "+title(other))
}

func (g *Given) beside(others []object, what string) []Workload {
	return []Workload{script{}.apply(g.Needs...).apply(others...).apply(g.Samples...).settle().delete(g.Samples...).
		as(Surroundings, "making the samples beside "+what).andThen("deleting them")}
}
