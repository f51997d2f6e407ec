package builtin_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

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
	Say     string
	Create  []map[string]any
	Patch   string
	With    json.RawMessage
	Delete  string
	Policy  *metav1.DeletionPropagation
	Advance metav1.Duration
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
}

// object resolves a name. A name that ends in * stands for the first object with that prefix.
func (u user) object(name string) *unstructured.Unstructured {
	words := strings.Fields(strings.ReplaceAll(name, "$NAMESPACE", u.namespace))
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(words[0])
	obj.SetKind(words[1])
	obj.SetName(words[2])
	obj.SetNamespace(u.namespace)
	if prefix, ok := strings.CutSuffix(words[2], "*"); ok {
		for _, candidate := range u.list(words[0] + " " + words[1]) {
			if strings.HasPrefix(candidate.GetName(), prefix) {
				return &candidate
			}
		}
	}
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
		u.patch(s.Patch, string(s.With))
	}
	if s.Delete != "" {
		u.delete(s.Delete, ptr.Deref(s.Policy, metav1.DeletePropagationBackground))
	}
}

func (u user) createNamespace() {
	u.create(`{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE}}`)
}

// play returns the state of the simulated cluster at rest after each step.
func (s story) play(t *testing.T, seed uint64) (states []state) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(t, builtin.Config{Enable: s.Enable, Seed: seed, Pods: behaviors})
		c.namespace = s.name
		c.createNamespace()
		c.settle()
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
