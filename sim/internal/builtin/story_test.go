package builtin_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/builtin"
)

var updateGolden = flag.Bool("update", false, "rewrite testdata/*.golden")

// A story is a file in testdata. Its golden file holds the cluster at rest after each step.
type story struct {
	name string
	// Unjudged says why the real control plane cannot play the story.
	Unjudged string
	// Enable names the optional controllers that it needs.
	Enable []string
	Steps  []step
}

// A step does whichever of its fields are set. Objects are named as "apps/v1 Deployment web".
type step struct {
	Say    string           `json:"say"`
	Create []map[string]any `json:"create,omitempty"`
	Patch  string           `json:"patch,omitempty"`
	With   json.RawMessage  `json:"with,omitempty"`
	// Strategic makes With a strategic merge patch.
	Strategic bool `json:"strategic,omitempty"`
	// Status patches the status of the object that Patch names.
	Status json.RawMessage             `json:"status,omitempty"`
	Delete string                      `json:"delete,omitempty"`
	Policy *metav1.DeletionPropagation `json:"policy,omitempty"`
	// Kubelet stops or resumes the kubelet. While it stands, Pods neither start nor finish terminating.
	Kubelet *bool           `json:"kubelet,omitempty"`
	Advance metav1.Duration `json:"advance,omitzero"`
}

// behaviors lets a story choose by image what its Pods do.
var behaviors = []builtin.PodBehavior{
	{Image: "never-ready", Outcome: builtin.NeverReady},
	{Image: "runs", Outcome: builtin.Ready},
	{Image: "fails", Outcome: builtin.Fail, ExitCode: 42},
	{Image: "crashes", Outcome: builtin.Crash},
	{Image: "fails-twice", Outcome: builtin.Fail, Times: 2},
	{Image: "first-fails", Name: "*-0-*", Outcome: builtin.Fail, ExitCode: 42},
	{Image: "first-succeeds", Name: "*-0-*", Outcome: builtin.Succeed},
	{Image: "first-succeeds", Outcome: builtin.Ready},
}

func loadStories(t *testing.T) []story {
	g := NewWithT(t)
	files, _ := filepath.Glob("testdata/*.yaml")
	g.Expect(files).NotTo(BeEmpty())
	stories := make([]story, len(files))
	for i, file := range files {
		data, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(yaml.UnmarshalStrict(data, &stories[i])).To(Succeed(), file)
		stories[i].name = strings.TrimSuffix(filepath.Base(file), ".yaml")
	}
	return stories
}

// A user works in one namespace of a simulated or a real cluster.
type user struct {
	*WithT
	ctx       context.Context
	api       client.Client
	namespace string
	// kubeletStands is shared with whatever runs the Pods.
	kubeletStands *bool
}

var generatedSuffix = regexp.MustCompile(`-[bcdfghjklmnpqrstvwxz2456789]{5,10}\b`)

// object resolves a name. One that ends in * stands for an object with that prefix, whose
// description also holds any words that follow. Generated names play no part in the choice.
func (u user) object(name string) *unstructured.Unstructured {
	words := strings.Fields(strings.ReplaceAll(name, "$NAMESPACE", u.namespace))
	if prefix, ok := strings.CutSuffix(words[2], "*"); ok {
		candidates := slices.DeleteFunc(u.list(words[0]+" "+words[1]), func(obj unstructured.Unstructured) bool {
			return !strings.HasPrefix(obj.GetName(), prefix) || !strings.Contains(describe(&obj), strings.Join(words[3:], " "))
		})
		u.Expect(candidates).NotTo(BeEmpty(), name)
		likeness := func(obj *unstructured.Unstructured) string {
			return generatedSuffix.ReplaceAllString(describe(obj), "-*") + obj.GetLabels()["app"]
		}
		return ptr.To(slices.MinFunc(candidates, func(a, b unstructured.Unstructured) int { return strings.Compare(likeness(&a), likeness(&b)) }))
	}
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(words[0])
	obj.SetKind(words[1])
	obj.SetName(words[2])
	obj.SetNamespace(u.namespace)
	return obj
}

func (u user) list(kind string) []unstructured.Unstructured {
	apiVersion, kind, _ := strings.Cut(kind, " ")
	list := &unstructured.UnstructuredList{}
	list.SetAPIVersion(apiVersion)
	list.SetKind(kind + "List")
	u.Expect(u.api.List(u.ctx, list, client.InNamespace(u.namespace))).To(Succeed())
	return list.Items
}

// create fills in the UIDs of owner references that have none, or one such as "of v1 Pod web".
func (u user) create(text string) {
	obj := &unstructured.Unstructured{}
	u.Expect(yaml.Unmarshal([]byte(strings.ReplaceAll(text, "$NAMESPACE", u.namespace)), obj)).To(Succeed())
	obj.SetNamespace(u.namespace)
	references := obj.GetOwnerReferences()
	for i, reference := range references {
		if name, ok := strings.CutPrefix(string(reference.UID), "of "); ok {
			references[i].UID = u.get(name).GetUID()
		} else if reference.UID == "" {
			references[i].UID = u.get(reference.APIVersion + " " + reference.Kind + " " + reference.Name).GetUID()
		}
	}
	obj.SetOwnerReferences(references)
	u.Expect(u.api.Create(u.ctx, obj)).To(Succeed())
}

func (u user) get(name string) *unstructured.Unstructured {
	obj := u.object(name)
	u.Expect(u.api.Get(u.ctx, client.ObjectKeyFromObject(obj), obj)).To(Succeed())
	return obj
}

func (u user) patch(name, patch string) {
	u.Expect(u.api.Patch(u.ctx, u.object(name), client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
}

func (u user) delete(name string, policy metav1.DeletionPropagation) {
	u.Expect(u.api.Delete(u.ctx, u.object(name), client.PropagationPolicy(policy))).To(Succeed())
}

func (u user) do(s step) {
	for _, obj := range s.Create {
		text, err := json.Marshal(obj)
		u.Expect(err).NotTo(HaveOccurred())
		u.create(string(text))
	}
	if s.Patch != "" {
		obj := u.object(s.Patch)
		if s.Delete == s.Patch {
			s.Delete = obj.GetAPIVersion() + " " + obj.GetKind() + " " + obj.GetName()
		}
		if s.Strategic {
			u.Expect(u.api.Patch(u.ctx, obj, client.RawPatch(types.StrategicMergePatchType, s.With))).To(Succeed())
		} else if s.With != nil {
			u.Expect(u.api.Patch(u.ctx, obj, client.RawPatch(types.MergePatchType, s.With))).To(Succeed())
		}
		if s.Status != nil {
			u.Expect(u.api.Status().Patch(u.ctx, obj, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"status":%s}`, s.Status)))).To(Succeed())
		}
	}
	if s.Kubelet != nil {
		*u.kubeletStands = !*s.Kubelet
	}
	if s.Delete != "" {
		u.delete(s.Delete, ptr.Deref(s.Policy, metav1.DeletePropagationBackground))
	}
}

func (u user) createNamespace() {
	u.create(`{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE}}`)
}

// begin calls play with a cluster that has the story's namespace.
func (s story) begin(t *testing.T, seed uint64, play func(*cluster)) {
	inCluster(t, builtin.Config{Enable: s.Enable, Seed: seed, Pods: behaviors}, func(c *cluster) {
		c.namespace = s.name
		c.createNamespace()
		c.settle()
		play(c)
	})
}

// play returns the state of the simulated cluster at rest after each step.
func (s story) play(t *testing.T, seed uint64) (states []state) {
	s.begin(t, seed, func(c *cluster) {
		for _, step := range s.Steps {
			c.do(step)
			c.advance(step.Advance.Duration)
			states = append(states, c.state())
		}
	})
	return states
}

func (s story) narrate(states []state) string {
	var text strings.Builder
	for i, step := range s.Steps {
		fmt.Fprintf(&text, "# %s\n%s\n", step.Say, states[i].summary())
	}
	return text.String()
}

func TestStoriesEndAlikeInEveryOrder(t *testing.T) {
	for _, s := range loadStories(t) {
		t.Run(s.name, func(t *testing.T) {
			g, golden := NewWithT(t), "testdata/"+s.name+".golden"
			if *updateGolden {
				g.Expect(os.WriteFile(golden, []byte(s.narrate(s.play(t, 1))), 0o600)).To(Succeed())
			}
			want, err := os.ReadFile(golden)
			g.Expect(err).NotTo(HaveOccurred())
			for seed := range uint64(5) {
				g.Expect(strings.Split(s.narrate(s.play(t, seed)), "\n")).To(BeComparableTo(strings.Split(string(want), "\n")), "seed %d", seed)
			}
		})
	}
}
