package fault

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// The variants of platformWebhook.
const (
	sidecar       = "sidecar"
	extraLabel    = "label"
	resourceFloor = "resources"
	// SidecarFirst puts the sidecar before the other containers, as a mesh does whose proxy has to start first. No seed draws it.
	SidecarFirst = "sidecar-first"
)

// platformWebhook gives the cluster a mutating webhook that changes every Pod and
// Pod template, as a service mesh, a policy engine or a managed platform does.
var platformWebhook = &Fault{
	Odds: schedule.Odds{Type: "platform-webhook", OptIn: true, At: schedule.Setup, Chance: 1, Uncounted: true, Draw: func(d *schedule.Dice) schedule.Departure {
		return schedule.Departure{Variant: d.OneOf(sidecar, extraLabel, resourceFloor)}
	}},
	Strike: func(in *Injector, _ *world.Move, d *schedule.Departure) { addWebhook(in, d, trace.NoIntrusion) },
	Tell: func(e *trace.Entry) string {
		what := map[string]string{SidecarFirst: "puts a sidecar first in", extraLabel: "adds a label to", resourceFloor: "raises the CPU and memory requests of"}[e.Departure.Variant]
		return "a webhook of the platform " + cmp.Or(what, "adds a sidecar to") + " every Pod and Pod template"
	},
	Targets: func([]*state.Record) (strikes []schedule.Departure) {
		for _, variant := range []string{sidecar, extraLabel, resourceFloor, SidecarFirst} {
			strikes = append(strikes, schedule.Departure{Type: "platform-webhook", Variant: variant})
		}
		return strikes
	},
	Placed: func(in *Injector, p *Placement) bool {
		// The undisturbed runs lack a webhook that a step places, so it leaves marks which they have not.
		in.Keep(Effect{Until: UntilSettled, Undo: addWebhook(in, p.Departure(), trace.Mishap)})
		return true
	},
}

var workloadKinds = []schema.GroupKind{
	{Kind: "Pod"}, {Group: "apps", Kind: "Deployment"}, {Group: "apps", Kind: "StatefulSet"}, {Group: "apps", Kind: "DaemonSet"},
	{Group: "batch", Kind: "Job"}, {Group: "batch", Kind: "CronJob"},
}

func addWebhook(in *Injector, d *schedule.Departure, intrusion trace.Intrusion) (remove func()) {
	in.Record(d, &trace.Entry{Intrusion: intrusion})
	return in.Server.AddMutator(apiserver.Mutator{Kinds: workloadKinds, Mutate: func(obj, old kinds.Object) {
		// The spec of a Pod or a Job cannot be changed later.
		if labels, spec, mutable := templateOf(obj); spec != nil && (old == nil || mutable) {
			mutate(d.Variant, labels, spec)
		}
	}})
}

func templateOf(obj kinds.Object) (_ *metav1.ObjectMeta, _ *corev1.PodSpec, mutable bool) {
	var template *corev1.PodTemplateSpec
	switch obj := obj.(type) {
	case *corev1.Pod:
		return &obj.ObjectMeta, &obj.Spec, false
	case *batchv1.Job:
		return &obj.Spec.Template.ObjectMeta, &obj.Spec.Template.Spec, false
	case *batchv1.CronJob:
		template = &obj.Spec.JobTemplate.Spec.Template
	case *appsv1.Deployment:
		template = &obj.Spec.Template
	case *appsv1.StatefulSet:
		template = &obj.Spec.Template
	case *appsv1.DaemonSet:
		template = &obj.Spec.Template
	default:
		return nil, nil, false
	}
	return &template.ObjectMeta, &template.Spec, true
}

var floor = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("250m"), corev1.ResourceMemory: resource.MustParse("512Mi")}

func mutate(variant string, object *metav1.ObjectMeta, spec *corev1.PodSpec) {
	switch variant {
	case extraLabel:
		metav1.SetMetaDataLabel(object, "platform.example.com/managed", "true")
	case resourceFloor:
		for i := range spec.Containers {
			raise(&spec.Containers[i].Resources)
		}
	default:
		const name = "platform-proxy"
		if !slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == name }) {
			at := len(spec.Containers)
			if variant == SidecarFirst {
				at = 0
			}
			spec.Containers = slices.Insert(spec.Containers, at, corev1.Container{Name: name, Image: "example.com/platform/proxy:1"})
		}
	}
}

func raise(r *corev1.ResourceRequirements) {
	if r.Requests == nil {
		r.Requests = corev1.ResourceList{}
	}
	for name, least := range floor {
		if request := r.Requests[name]; request.Cmp(least) < 0 {
			r.Requests[name] = least.DeepCopy()
		}
		if limit, limited := r.Limits[name]; limited && limit.Cmp(least) < 0 {
			r.Limits[name] = least.DeepCopy()
		}
	}
}
