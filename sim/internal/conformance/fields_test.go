//go:build conformance

package conformance

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
)

const mostMissed = 18

// TestEveryField sets each field of each kind's Go type in turn, which reaches what nobody thought
// of writing an edit for. It holds the simulator to half of the contract: whatever the real server
// accepts, it must accept and default alike. What only the real server refuses is counted.
func TestEveryField(t *testing.T) {
	var refused, missed int
	eachSubject(t, func(t *testing.T, s *subject) {
		typed, err := scheme.Scheme.New(schema.FromAPIVersionAndKind(s.apiVersion(), at[string](s.Base, "kind")))
		if err != nil {
			return // a custom kind, whose rules come from the real server's own library
		}
		p := newPair(t, s)
		for _, probe := range (prober{s}).probes(reflect.TypeOf(typed).Elem(), nil) {
			r := post(p.collection(), probe.setIn(p.manifest(p.name("a"), s.Probed), probe.path).(object)).with("dryRun=All")
			real := must(p.real.ask(r))
			if real.Code == http.StatusCreated {
				probe.compare(t, p, r, real)
				continue
			}
			if refused++; must(p.simulated.ask(r)).Code == http.StatusCreated {
				missed++
				t.Logf("only the real server refuses %s: %v", probe, real.Body["message"])
			}
		}
	})
	t.Logf("the simulator accepts %d of the %d probes that the real server refuses", missed, refused)
	if missed > mostMissed {
		t.Errorf("that is more than the %d that docs/cluster.md states", mostMissed)
	}
}

// A probe is one value for one field. In a path, "0" is a list's first item.
type probe struct {
	path  []string
	value any
}

func (p probe) String() string { return strings.Join(p.path, ".") + "=" + string(encode(p.value)) }

func (p probe) setIn(parent any, path []string) any {
	if len(path) == 0 {
		return p.value
	}
	if path[0] == "0" {
		list, _ := parent.([]any)
		return []any{p.setIn(append(list, nil)[0], path[1:])}
	}
	o, ok := parent.(object)
	if !ok {
		o = object{}
	}
	o[path[0]] = p.setIn(o[path[0]], path[1:])
	return o
}

func (p probe) compare(t *testing.T, pair *pair, r request, real answer) {
	// A known difference: the simulator keeps fields that 1.34 lacks, or drops behind a feature gate.
	if !p.keptIn(real.Body) {
		return
	}
	t.Run(p.String(), func(t *testing.T) {
		pair.t, pair.history = t, nil
		pair.real.aliases, pair.simulated.aliases = newAliases(), newAliases()
		pair.compare(r)
	})
}

func (p probe) keptIn(value any) bool {
	for _, key := range p.path {
		if i, err := strconv.Atoi(key); err == nil && len(at[[]any](value)) > i {
			value = at[[]any](value)[i]
		} else {
			value = at[any](value, key)
		}
	}
	return value != nil
}

type prober struct{ subject *subject }

var sampleValues = map[reflect.Type][]any{
	reflect.TypeFor[resource.Quantity]():  {"1", "-1"},
	reflect.TypeFor[intstr.IntOrString](): {1, -1, "a"},
	reflect.TypeFor[metav1.Time]():        {"2020-01-01T00:00:00Z"},
	reflect.TypeFor[metav1.MicroTime]():   {"2020-01-01T00:00:00.000000Z"},
	reflect.TypeFor[[]byte]():             {"AQID"},
}

func (r prober) probes(t reflect.Type, path []string) (all []probe) {
	child := func(key string) []string { return append(slices.Clone(path), key) }
	values := sampleValues[t]
	switch kind := t.Kind(); {
	case values != nil:
	case kind == reflect.Pointer:
		return r.probes(t.Elem(), path)
	case kind == reflect.Slice:
		return r.probes(t.Elem(), child("0"))
	case kind == reflect.Map:
		return r.probes(t.Elem(), child("cpu"))
	case kind == reflect.String:
		values = []any{"a", "Not valid!"}
	case kind == reflect.Bool:
		values = []any{true}
	case kind == reflect.Int32 || kind == reflect.Int64:
		values = []any{1, -1}
	case kind == reflect.Struct && !reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		all = r.fields(t, path)
	}
	for _, value := range values {
		all = append(all, probe{path, value})
	}
	return all
}

func (r prober) fields(t reflect.Type, path []string) (all []probe) {
	// Pod specs are covered once, in the Pod.
	if t.Name() == "PodSpec" && r.subject.Resource != "pods" {
		return nil
	}
	for i := range t.NumField() {
		field := t.Field(i)
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case slices.Contains([]string{"TypeMeta", "ObjectMeta", "InitContainers", "EphemeralContainers"}, field.Name):
		case name == "status" && len(path) == 0:
		case name == "":
			all = append(all, r.probes(field.Type, path)...)
		default:
			all = append(all, r.probes(field.Type, append(slices.Clone(path), name))...)
		}
	}
	return all
}
