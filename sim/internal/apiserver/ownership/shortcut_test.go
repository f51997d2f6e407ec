package ownership

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var rounds = flag.Int("ownership.rounds", 3, "histories for each built-in kind")

// words hold prefixes of one another and, rarely, what the shortcut must leave to the library.
var words = []string{"a", "a-b", "a!", "ab", "b", "B", "c.d/e", "10", "9", "z", "y", "x"}

func word(r *rand.Rand) string {
	if r.Intn(300) == 0 {
		return []string{`q"`, "<", "é", ""}[r.Intn(4)]
	}
	return words[r.Intn(len(words))] + words[r.Intn(3)]
}

// A history makes random writes through the shortcut and the library, and wants the same bytes of both.
type history struct {
	*testing.T
	random               *rand.Rand
	managers             []*Manager
	revise               func(live codec.Object) codec.Object
	writes, sure         int
	applies, sureApplies int
}

func (h *history) run(steps int) {
	var live codec.Object
	for step := range steps {
		manager, writer := h.managers[min(step, h.random.Intn(len(h.managers)))], []string{"one", "two", ""}[h.random.Intn(3)]
		obj := h.revise(live)
		manager.typ.Stamp(obj)
		obj.SetUID("uid")
		if obj.SetManagedFields(nil); live != nil && h.random.Intn(2) == 0 {
			CopyEntries(obj, codec.DeepCopy(live))
		}
		if h.random.Intn(2) == 0 {
			live = h.write(manager, live, obj, writer)
		} else if applied := h.apply(manager, live, obj, writer); applied != nil {
			live = applied
			live.SetUID("uid")
		}
		time.Sleep(time.Duration(h.random.Intn(2)) * time.Second)
	}
}

func (h *history) write(manager *Manager, live, obj codec.Object, writer string) codec.Object {
	want, before := codec.DeepCopy(obj), codec.MarshalJSON(live)
	manager.Reassess(live, want, writer, nil)
	if h.writes++; !manager.shortcut(live, obj, writer) {
		return want
	}
	h.sure++
	h.compare(before, live, want, obj)
	return obj
}

func (h *history) compare(before []byte, live, want, obj codec.Object) {
	if got, want := string(codec.MarshalJSON(obj)), string(codec.MarshalJSON(want)); got != want {
		h.Fatalf("after\n%s\nthe shortcut differs from the library (-want +got):\n%s", before, cmp.Diff(want, got))
	}
	if after := codec.MarshalJSON(live); string(after) != string(before) {
		h.Fatalf("the live object changed:\n%s", cmp.Diff(string(before), string(after)))
	}
}

// apply sends most of obj, and returns nil if the library refuses that.
func (h *history) apply(manager *Manager, live, obj codec.Object, writer string) codec.Object {
	obj.SetManagedFields(nil)
	configuration := thin(h.random, (&codec.Document{Object: obj}).Content(), 0).(map[string]any)
	configuration["apiVersion"], configuration["kind"] = manager.apiVersion, manager.typ.GVK.Kind
	force, before := h.random.Intn(3) > 0, codec.MarshalJSON(live)
	want, err := manager.ApplyAndReassess(live, runtime.DeepCopyJSON(configuration), writer, force, nil)
	var document *codec.Document
	if live != nil {
		document = &codec.Document{Object: live}
	}
	got := manager.applyShortcut(document, configuration, writer, force)
	if h.applies++; got == nil {
		return want
	}
	h.sureApplies++
	if err != nil {
		h.Fatalf("after\n%s\nthe shortcut accepts\n%s\nwhich the library refuses: %v", before, codec.MarshalJSON(configuration), err)
	}
	h.compare(before, live, want, got)
	return got
}

// thin returns a copy without nulls, and without a few other fields and items.
func thin(r *rand.Rand, value any, depth int) any {
	keep := func(value any) bool { return value != nil && (depth == 0 || r.Intn(25) > 0) }
	switch value := value.(type) {
	case map[string]any:
		thinned := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if keep(value[name]) {
				thinned[name] = thin(r, value[name], depth+1)
			}
		}
		return thinned
	case []any:
		thinned := []any{}
		for _, item := range value {
			if keep(item) {
				thinned = append(thinned, thin(r, item, depth+1))
			}
		}
		return thinned
	}
	return value
}

func (h *history) wantMostlySure() {
	if h.sure*2 < h.writes || h.sureApplies*4 < h.applies {
		h.Errorf("only %d of %d updates and %d of %d applies took the shortcut", h.sure, h.writes, h.sureApplies, h.applies)
	}
}

func TestShortcutEqualsLibraryOnBuiltinKinds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := &history{T: t, random: rand.New(rand.NewSource(1))}
		for _, k := range kinds.All() {
			if k.Question || k.Resource == "bindings" || !scheme.Scheme.Recognizes(k.GVK) {
				continue
			}
			typ := &codec.Type{GVK: k.GVK, New: k.New, Default: func(codec.Object) {}}
			h.managers = nil
			for _, rules := range append([]kinds.Rules{k.Update}, k.Subresources...) {
				h.managers = append(h.managers, NewManager(typ, BuiltinSchema, rules.Subresource, rules.ResetFields))
			}
			h.revise = func(live codec.Object) codec.Object { return reviseTyped(h.random, typ, live) }
			for range *rounds {
				h.run(8)
			}
		}
		h.wantMostlySure()
	})
}

func filler(r *rand.Rand) *randfill.Filler {
	return randfill.NewWithSeed(r.Int63()).NilChance(0.6).NumElements(0, 3).MaxDepth(9).Funcs(
		func(s *string, _ randfill.Continue) { *s = word(r) },
		func(i *int32, _ randfill.Continue) { *i = r.Int31n(120) },
		func(q *resource.Quantity, _ randfill.Continue) {
			*q = resource.MustParse([]string{"1", "1000m", "2Gi"}[r.Intn(3)])
		},
		func(v *intstr.IntOrString, _ randfill.Continue) { *v = intstr.Parse(word(r)) },
		func(at *metav1.Time, _ randfill.Continue) {
			*at = []metav1.Time{{}, metav1.Unix(5, 0), metav1.Unix(5, 7), metav1.Unix(6, 0)}[r.Intn(4)]
		},
		func(raw *runtime.RawExtension, _ randfill.Continue) {
			raw.Raw = fmt.Appendf(nil, `{"a":%d}`, r.Intn(2))
		},
		func(*[]metav1.ManagedFieldsEntry, randfill.Continue) {},
	)
}

// reviseTyped refills or clears a few places of a copy of live.
func reviseTyped(r *rand.Rand, typ *codec.Type, live codec.Object) codec.Object {
	if live == nil {
		obj := typ.New()
		fill(r, reflect.ValueOf(obj).Elem())
		return obj
	}
	obj := codec.DeepCopy(live)
	for range r.Intn(6) {
		if place := pickPlace(r, reflect.ValueOf(obj).Elem()); r.Intn(4) == 0 {
			place.SetZero()
		} else {
			fill(r, place)
		}
	}
	return obj
}

func fill(r *rand.Rand, place reflect.Value) {
	filler(r).Fill(place.Addr().Interface())
	simplify(r, place)
}

// simplify replaces the random text in named string types, which the filler's functions do not reach.
func simplify(r *rand.Rand, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && !plain(v.String()) {
			v.SetString(word(r))
		}
	case reflect.Map:
		for _, key := range slices.SortedFunc(v.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			if item := v.MapIndex(key); !plain(key.String()) {
				v.SetMapIndex(key, reflect.Value{})
				v.SetMapIndex(reflect.ValueOf(words[len(key.String())%len(words)]).Convert(key.Type()), item)
			}
		}
	}
	for _, part := range parts(v) {
		simplify(r, part)
	}
}

func pickPlace(r *rand.Rand, v reflect.Value) reflect.Value {
	for depth := 0; depth == 0 || r.Intn(6) > 0; depth++ {
		inside := parts(v)
		if len(inside) == 0 {
			break
		}
		v = inside[r.Intn(len(inside))]
	}
	return v
}

func parts(v reflect.Value) (all []reflect.Value) {
	_, encodesItself := v.Addr().Interface().(json.Marshaler)
	switch {
	case encodesItself || v.Type() == reflect.TypeFor[[]metav1.ManagedFieldsEntry]():
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return parts(v.Elem())
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			all = append(all, v.Index(i))
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			all = append(all, v.Field(i))
		}
	}
	return all
}

const gadgetSchema = `
type: object
properties:
  spec: &part
    type: object
    properties:
      size: {type: integer}
      name: {type: string}
      labels: {type: object, additionalProperties: {type: string}}
      selector: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
      args: {type: array, items: {type: string}}
      tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
      free: {type: object, x-kubernetes-preserve-unknown-fields: true}
      ports:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [protocol, port]
        items:
          type: object
          required: [port]
          properties:
            port: {type: integer}
            protocol: {type: string, default: TCP}
            labels: {type: object, additionalProperties: {type: string}}
  status: *part
`

func TestShortcutEqualsLibraryOnCustomKinds(t *testing.T) {
	var root spec.Schema
	if err := yaml.Unmarshal([]byte(gadgetSchema), &root); err != nil {
		t.Fatal(err)
	}
	part := root.Properties["spec"]
	typ := &codec.Type{
		GVK: schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Gadget"},
		New: func() codec.Object { return &unstructured.Unstructured{Object: map[string]any{}} }, Default: func(codec.Object) {},
		Prune: func(codec.Object) ([]string, error) { return nil, nil },
	}
	models := ModelSchema(false, func(m openapi.Models) { m.AddCustom(typ.GVK, &root) })
	synctest.Test(t, func(t *testing.T) {
		h := &history{T: t, random: rand.New(rand.NewSource(1)), managers: []*Manager{
			NewManager(typ, models, "", fieldpath.NewSet(fieldpath.MakePathOrDie("status"))),
			NewManager(typ, models, "status", fieldpath.NewSet(fieldpath.MakePathOrDie("spec"))),
		}}
		h.revise = func(live codec.Object) codec.Object {
			content := map[string]any{}
			if live != nil {
				content = live.(*unstructured.Unstructured).DeepCopy().Object
			}
			obj := &unstructured.Unstructured{Object: map[string]any{"spec": vary(h.random, &part, content["spec"]), "status": vary(h.random, &part, content["status"])}}
			obj.SetFinalizers(words[:h.random.Intn(3)])
			return obj
		}
		for range 50 * *rounds {
			h.run(8)
		}
		h.wantMostlySure()
	})
}

// vary returns a value of the schema, which is often much like old. A nil schema allows anything.
func vary(r *rand.Rand, s *spec.Schema, old any) any {
	switch {
	case old != nil && r.Intn(3) == 0:
		return old
	case r.Intn(25) == 0:
		return nil
	case s == nil:
		return vary(r, []*spec.Schema{spec.StringProperty(), spec.MapProperty(nil), spec.ArrayProperty(spec.StringProperty())}[r.Intn(3)], nil)
	case s.Type.Contains("string"):
		return word(r)
	case s.Type.Contains("integer"):
		return r.Int63n(120)
	case s.Type.Contains("array"):
		items := []any{}
		for _, was := range append(asList(old), nil, nil) {
			if r.Intn(2) == 0 {
				items = append(items, vary(r, s.Items.Schema, was))
			}
		}
		return slices.DeleteFunc(items, func(item any) bool { return item == nil })
	}
	return varyObject(r, s, asObject(old))
}

func varyObject(r *rand.Rand, s *spec.Schema, old map[string]any) map[string]any {
	object, fields := map[string]any{}, map[string]*spec.Schema{}
	for name, property := range s.Properties {
		fields[name] = &property
	}
	for _, name := range words[:3] {
		if s.AdditionalProperties != nil {
			fields[name] = s.AdditionalProperties.Schema
		} else if s.Properties == nil {
			fields[name] = nil
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if r.Intn(3) > 0 || slices.Contains(s.Required, name) {
			object[name] = vary(r, fields[name], old[name])
		}
	}
	return object
}
