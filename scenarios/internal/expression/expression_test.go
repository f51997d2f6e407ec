package expression_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/lastwrite"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
	"github.com/reconsim/reconsim/scenarios/internal/expression"
)

// TestMain makes the properties the same at every run, unless -rapid.seed is given.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// A store is a cluster whose objects have one label, n. It counts the objects that it hands out.
type store struct {
	labels map[lastwrite.Object]string
	reads  int
}

func (s *store) object(key lastwrite.Object) unstructured.Unstructured {
	s.reads++
	metadata := map[string]any{"namespace": key.Namespace, "name": key.Name, "labels": map[string]any{"n": s.labels[key]}}
	return unstructured.Unstructured{Object: map[string]any{"metadata": metadata}}
}

func (s *store) Get(_ context.Context, name client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	key := lastwrite.Object{Kind: into.GetObjectKind().GroupVersionKind().Kind, Namespace: name.Namespace, Name: name.Name}
	if s.labels[key] == "" {
		return apierrors.NewNotFound(schema.GroupResource{}, name.Name)
	}
	*into.(*unstructured.Unstructured) = s.object(key)
	return nil
}

func (s *store) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	list := into.(*unstructured.UnstructuredList)
	for key, label := range s.labels {
		if key.Kind+"List" == list.GetKind() && label != "" {
			list.Items = append(list.Items, s.object(key))
		}
	}
	return nil
}

func compile(t *testing.T, text string, each bool) *expression.Expression {
	kinds := catalog.New()
	var selector *expression.Selector
	if each {
		kind, _ := kinds.Named("Pod")
		selector = &expression.Selector{Kind: kind, Namespace: "a"}
	}
	e, err := expression.Compile(text, selector, kinds)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestAnInvariantSkipsNothingThatAWriteChanges(t *testing.T) {
	pairs := map[string][2]*expression.Expression{}
	for text, each := range map[string]bool{
		"self.metadata.labels.n != '3'": true,
		"cluster.get('Secret', self.metadata.namespace, self.metadata.name).?metadata.labels.n.orValue('') != self.metadata.labels.n": true,
		"cluster.get('Node', 'any', self.metadata.name) == null || cluster.get('Secret', '', 'x') == null":                            true,
		"cluster.list('Secret', 'b').size() < int(self.metadata.labels.n)":                                                            true,
		"cluster.list('Pod').size() + cluster.list('Node').size() < 4":                                                                false,
	} {
		pairs[text] = [2]*expression.Expression{compile(t, text, each), compile(t, text, each)}
	}
	rapid.Check(t, func(t *rapid.T) {
		pair := pairs[rapid.SampledFrom(slices.Sorted(maps.Keys(pairs))).Draw(t, "expression")]
		cluster, one := &store{labels: map[lastwrite.Object]string{}}, func(of ...string) string { return rapid.SampledFrom(of).Draw(t, "") }
		for range 30 {
			written := lastwrite.Object{Kind: one("Pod", "Secret", "Node"), Name: one("x", "y")}
			if written.Kind != "Node" {
				written.Namespace = one("a", "b")
			}
			cluster.labels[written] = one("", "1", "2", "3")
			got, want := pair[0].Check(lastwrite.With(t.Context(), written), cluster), pair[1].Check(t.Context(), cluster)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("after %v: got %v, want %v", written, got, want)
			}
		}
	})
}

func TestAWriteCostsAnInvariantOneRead(t *testing.T) {
	e, cluster := compile(t, "cluster.get('Pod', 'a', self.metadata.name) == self", true), &store{labels: map[lastwrite.Object]string{}}
	for i := range 100 {
		written := lastwrite.Object{Kind: "Pod", Namespace: "a", Name: fmt.Sprint(i)}
		cluster.labels[written] = "1"
		if err := e.Check(lastwrite.With(t.Context(), written), cluster); err != nil || cluster.reads != i+1 {
			t.Fatalf("after %d writes: %d reads, %v", i+1, cluster.reads, err)
		}
	}
}
