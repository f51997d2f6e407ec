package builtin_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

// A generated story makes one workload, and then edits, holds, ends and deletes it and what belongs
// to it. It keeps clear of what the real controllers leave to chance, such as which of two unlike
// Pods a ReplicaSet gives up.

const (
	hold     = `{"metadata":{"finalizers":["example.com/hold"]}}`
	selected = "selector: {matchLabels: {app: web}},"
)

// A subject is a workload named web, with the choices for its spec and the edits that suit it.
type subject struct {
	kind    string
	spec    string
	options [][]string
	edits   []string
	// parts are the kinds of object that it makes, other than Pods.
	parts []string
	// needs are made before it.
	needs []string
}

var (
	resizes = []string{`{spec: {replicas: 0}}`, `{spec: {replicas: 1}}`, `{spec: {replicas: 3}}`}
	images  = []string{newImage("v1"), newImage("v2"), newImage("never-ready")}

	subjects = []subject{
		{kind: "apps/v1 ReplicaSet", spec: selected + "replicas: 2,", edits: resizes},
		{kind: "v1 ReplicationController", spec: "replicas: 2,", edits: resizes},
		{
			kind: "apps/v1 Deployment", spec: selected + "replicas: 2, progressDeadlineSeconds: 100000,",
			options: [][]string{{"", "strategy: {type: Recreate},", "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}},"}, {"", "revisionHistoryLimit: 0,"}},
			edits:   slices.Concat(resizes, images, images, []string{`{spec: {paused: true}}`, `{spec: {paused: false}}`}),
			parts:   []string{"apps/v1 ReplicaSet"},
		},
		{
			kind: "apps/v1 StatefulSet", spec: selected + "replicas: 2, serviceName: web,",
			options: [][]string{{"", "podManagementPolicy: Parallel,"}, {"", "", "updateStrategy: {type: OnDelete},", "updateStrategy: {rollingUpdate: {partition: 1}},"}, {"", "revisionHistoryLimit: 0,"}},
			edits:   slices.Concat(resizes, images, []string{`{spec: {ordinals: {start: 1}}}`}),
			parts:   []string{"apps/v1 ControllerRevision"},
		},
		{
			kind: "apps/v1 StatefulSet", needs: []string{reservedVolume(0), reservedVolume(1), reservedVolume(2)},
			spec: selected + `replicas: 2, volumeClaimTemplates: [{metadata: {name: data},
				spec: {storageClassName: $NAMESPACE, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],`,
			options: [][]string{{"", "podManagementPolicy: Parallel,"}, {"", retention("Delete", "Delete") + ",", retention("Retain", "Delete") + ","}},
			edits:   slices.Concat(resizes, []string{"{spec: {" + retention("Delete", "Retain") + "}}", "{spec: {" + retention("Retain", "Retain") + "}}"}),
			parts:   []string{"v1 PersistentVolumeClaim"},
		},
		{
			kind: "apps/v1 DaemonSet", spec: selected,
			options: [][]string{{
				"updateStrategy: {type: OnDelete},", "updateStrategy: {rollingUpdate: {maxUnavailable: 100%}},", "updateStrategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}},",
			}, {"", "revisionHistoryLimit: 0,"}},
			edits: images,
			parts: []string{"apps/v1 ControllerRevision"},
		},
		{
			kind: "batch/v1 Job",
			options: [][]string{
				{"", "completions: 2, parallelism: 2,", "parallelism: 2,", "completionMode: Indexed, completions: 3, parallelism: 2,"},
				{"backoffLimit: 0,", "backoffLimit: 1,"}, {"", "podReplacementPolicy: Failed,"}, {"", "", "ttlSecondsAfterFinished: 0,"},
			},
			edits: []string{`{spec: {suspend: true}}`, `{spec: {suspend: false}}`, `{spec: {parallelism: 0}}`, `{spec: {parallelism: 3}}`, `{spec: {activeDeadlineSeconds: 1}}`},
		},
	}
)

func retention(deleted, scaled string) string {
	return fmt.Sprintf("persistentVolumeClaimRetentionPolicy: {whenDeleted: %s, whenScaled: %s}", deleted, scaled)
}

func reservedVolume(ordinal int) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.%d}, spec: {claimRef: {namespace: $NAMESPACE, name: data-web-%[1]d},
		storageClassName: $NAMESPACE, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], nfs: {server: nfs.invalid, path: /data}}}`, ordinal)
}

func creation(texts ...string) step {
	s := step{Say: "Create", Create: make([]map[string]any, len(texts))}
	for i, text := range texts {
		if err := yaml.Unmarshal([]byte(text), &s.Create[i]); err != nil {
			panic(fmt.Sprint(text, err))
		}
		s.Say += fmt.Sprint(" ", s.Create[i]["kind"])
	}
	return s
}

func edit(name, patch string) step {
	with, err := yaml.YAMLToJSON([]byte(patch))
	if err != nil {
		panic(fmt.Sprint(patch, err))
	}
	return step{Say: "Patch " + name + " with " + patch, Patch: name, With: with}
}

func release(name string) step {
	return step{Say: "Release " + name, Patch: name, Strategic: true, With: json.RawMessage(`{"metadata":{"$deleteFromPrimitiveList/finalizers":["example.com/hold"]}}`)}
}

// choose draws evenly, where rapid's own choices favour the first.
func choose[T any](r *rapid.T, choices ...T) T {
	n := 0
	for range 10 {
		if n *= 2; rapid.Bool().Draw(r, "bit") {
			n++
		}
	}
	return choices[n%len(choices)]
}

// deletion may first give the object a finalizer, which keeps it terminating.
func deletion(r *rapid.T, name string, policies ...metav1.DeletionPropagation) step {
	policy := choose(r, append(policies, background)...)
	s := step{Say: fmt.Sprint("Delete ", name, ": ", policy), Delete: name, Policy: &policy}
	if choose(r, true, false) {
		s.Say, s.Patch, s.With, s.Strategic = s.Say+", held", name, json.RawMessage(hold), true
	}
	return s
}

func (s subject) create(r *rapid.T) step {
	spec, podSpec, image := s.spec, "", "runs"
	for _, options := range s.options {
		spec += choose(r, options...)
	}
	if s.kind == "batch/v1 Job" {
		podSpec = "restartPolicy: Never,"
	} else {
		image = "v1"
	}
	apiVersion, kind, _ := strings.Cut(s.kind, " ")
	return creation(fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: web}, spec: {%s
		template: {metadata: {labels: {app: web}}, spec: {%s containers: [{name: main, image: %s}]}}}}`, apiVersion, kind, spec, podSpec, image))
}

func (s subject) next(r *rapid.T, again step) step {
	const running = "v1 Pod web-* phase=Running"
	name, part := s.kind+" web", choose(r, append(slices.Clip(s.parts), "v1 Pod")...)+" *"
	switch choose(r, "edit", "edit", "edit", "delete", "again", "release", "pod", "pod", "end", "end", "part", "relabel", "kubelet", "kubelet") {
	case "edit":
		return edit(name, choose(r, s.edits...))
	case "delete":
		return deletion(r, name, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
	case "again":
		return again
	case "release":
		return release(choose(r, s.kind+" web*", part) + " example.com/hold")
	case "pod":
		return deletion(r, running)
	case "end":
		phase := choose(r, "Failed", "Succeeded")
		return step{Say: "A Pod has " + phase, Patch: running, Status: fmt.Appendf(nil, `{"phase":%q,"conditions":null}`, phase)}
	case "part":
		return deletion(r, part, metav1.DeletePropagationForeground)
	case "relabel":
		return edit(running, `{metadata: {labels: {app: other}}}`)
	}
	runs := choose(r, true, false, false)
	return step{Say: fmt.Sprint("The kubelet runs: ", runs), Kubelet: &runs}
}

func workloadSteps(r *rapid.T, s subject) []step {
	first := s.create(r)
	steps := []step{creation(s.needs...), first}
	if choose(r, true, false) {
		steps = append(steps, creation(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}], %s}}`,
			choose(r, "clusterIP: None", "publishNotReadyAddresses: true", "type: ClusterIP"))))
	}
	if choose(r, true, false, false) {
		steps = append(steps, creation(fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {%s %s}}`,
			selected, choose(r, "minAvailable: 1", "minAvailable: 50%", "maxUnavailable: 1"))))
	}
	for range 9 {
		steps = append(steps, s.next(r, first))
	}
	return append(steps, step{Say: "The kubelet runs", Kubelet: ptr.To(true)})
}

// volumeSteps has one claim, since it is chance which of two gets a volume.
func volumeSteps(r *rapid.T) (steps []step) {
	const claim, pod = "v1 PersistentVolumeClaim data", "v1 Pod user"
	for range 16 {
		letter := choose(r, "a", "b")
		volume := "v1 PersistentVolume $NAMESPACE." + letter
		steps = append(steps, choose(r,
			creation(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE.%s, labels: {letter: %[1]s}}, spec: {%s %s
				storageClassName: $NAMESPACE, capacity: {storage: %s}, accessModes: [ReadWriteOnce], nfs: {server: nfs.invalid, path: /data}}}`,
				letter, choose(r, "", "persistentVolumeReclaimPolicy: Delete,"), choose(r, "", "", "claimRef: {namespace: $NAMESPACE, name: data},"),
				map[string]string{"a": "1Gi", "b": "2Gi"}[letter])),
			creation(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {%s %s
				storageClassName: $NAMESPACE, accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}`,
				choose(r, "", "", "volumeName: $NAMESPACE."+letter+","), choose(r, "", "", "selector: {matchLabels: {letter: b}},"), choose(r, "1Gi", "1Gi", "2Gi"))),
			choose(r, deletion(r, claim), deletion(r, volume), deletion(r, pod)),
			choose(r, release(claim), release(volume), release(pod), edit(volume, `{spec: {claimRef: null}}`)),
			creation(`{apiVersion: v1, kind: Pod, metadata: {name: user}, spec: {nodeName: node-1, containers: [{name: main, image: v1}],
				volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}`),
		))
	}
	return steps
}

// ownerSteps builds a graph of ConfigMaps with no cycle, and takes it apart. It is chance whether a foreground
// deletion reaches a dependent that does not block it, so a story has only one of the two.
func ownerSteps(r *rapid.T) (steps []step) {
	const size = 4
	policies, blocking := []metav1.DeletionPropagation{metav1.DeletePropagationOrphan}, choose(r, true, true, false)
	if blocking {
		policies = append(policies, metav1.DeletePropagationForeground)
	}
	for i := range size {
		var owners []string
		for j := range i {
			if choose(r, true, true, false) {
				owners = append(owners, fmt.Sprintf(`{apiVersion: %s, kind: ConfigMap, name: c%d, uid: of v1 ConfigMap c%[2]d, blockOwnerDeletion: %t}`,
					choose(r, "v1", "v1", "v1", "v1", "v1", "v2"), j, blocking || choose(r, true, false)))
			}
		}
		steps = append(steps, creation(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, finalizers: [%s], ownerReferences: [%s]}}`,
			i, choose(r, "", "", "example.com/hold"), strings.Join(owners, ","))))
	}
	for range 6 {
		name := fmt.Sprint("v1 ConfigMap c", choose(r, positions(size)...))
		steps = append(steps, choose(r, deletion(r, name, policies...), release(name)))
	}
	return steps
}

func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// generate returns the story of a seed, and its states. Seeds take the kinds of story in turn. The
// steps that are refused or change nothing are left out.
func generate(t *testing.T, seed int) (s story, states []state) {
	drawn := rapid.Custom(func(r *rapid.T) []step {
		turn := seed % (len(subjects) + 2)
		if turn < len(subjects) {
			return workloadSteps(r, subjects[turn])
		}
		return []func(*rapid.T) []step{volumeSteps, ownerSteps}[turn-len(subjects)](r)
	}).Example(seed)
	s = story{name: fmt.Sprint("generated-", seed), Enable: []string{"replicationcontroller"}}
	s.begin(t, 1, func(c *cluster) {
		for _, step := range drawn {
			stood, version := *c.kubeletStands, c.server.Version()
			done := c.try(step)
			c.settle()
			if changed := c.server.Version() != version || *c.kubeletStands != stood; changed && done {
				s.Steps, states = append(s.Steps, step), append(states, c.state())
			} else {
				c.Expect(changed).To(BeFalse(), "half of a step was made: %s", step.Say)
			}
		}
	})
	return s, states
}

// try returns false if a step is refused.
func (u user) try(s step) (done bool) {
	type refusal struct{}
	defer func() {
		if failure := recover(); failure != nil && failure != (refusal{}) {
			panic(failure)
		}
	}()
	u.WithT = NewGomega(func(string, ...int) { panic(refusal{}) }).(*WithT)
	u.do(s)
	return true
}

func (s story) String() string {
	text, _ := yaml.Marshal(map[string]any{"enable": s.Enable, "steps": s.Steps})
	return string(text)
}

func TestGeneratedStoriesEndAlikeInAnotherOrder(t *testing.T) {
	for seed := range len(subjects) + 2 {
		s, states := generate(t, seed)
		NewWithT(t).Expect(strings.Split(s.narrate(s.play(t, 2)), "\n")).To(BeComparableTo(strings.Split(s.narrate(states), "\n")), "%s", s)
	}
}
