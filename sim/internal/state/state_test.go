package state

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

func object(t *testing.T, name, content string) Object {
	t.Helper()
	obj := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(content), &obj.Object); err != nil {
		t.Fatal(err)
	}
	return Object{Ref: trace.Ref{Kind: "Thing", Name: name}, Fields: Lasting(obj)}
}

func TestAConsensusMasksWhatDiffersAmongItsRuns(t *testing.T) {
	// In the undisturbed runs, %d is the run's number.
	cases := []struct{ name, undisturbed, got, want string }{
		{"equal", "{a: 1, run: %d}", "{a: 1, run: 9}", ""},
		{"a value", "{a: 1, run: %d}", "{a: 2}", "@ Thing x\n- a: 1\n+ a: 2"},
		{"a new field", "{s: {a: 1}, run: %d}", "{s: {a: 1, b: 2}}", "@ Thing x\n+ s.b: 2"},
		{"a lost field", "{s: {a: 1}, run: %d}", "{}", "@ Thing x\n- s.a: 1"},
		{"generated keys", "{s: {a: 1, pod-%d: up}}", "{s: {a: 1, pod-9: up}}", ""},
		{"a time", "{at: '2027-01-01T00:00:00Z', run: %d}", "{at: '2028-02-02T00:00:00Z'}", ""},
		{"a generation", "{observedGeneration: 1, run: %d}", "{observedGeneration: 7}", ""},
		{"the order of conditions", "{conditions: [{type: A, status: 'True'}, {type: B}], run: %d}", "{conditions: [{type: B}, {type: A, status: 'True'}]}", ""},
		{"a condition", "{conditions: [{type: A, status: 'True'}], run: %d}", "{conditions: [{type: A, status: 'False'}]}", "@ Thing x\n- conditions[A].status: \"True\"\n+ conditions[A].status: \"False\""},
		{"the order of a list", "{l: [{p: 1}, {p: 2}], run: %d}", "{l: [{p: 2}, {p: 1}]}", ""},
		{"the order of arguments", "{c: {args: [a, b]}, run: %d}", "{c: {args: [b, a]}}", "@ Thing x\n- c.args[0]: \"a\"\n+ c.args[0]: \"b\"\n- c.args[1]: \"b\"\n+ c.args[1]: \"a\""},
		{"an empty emptyDir", "{v: {a: 1, emptyDir: {}}, run: %d}", "{v: {a: 1}}", "@ Thing x\n- v.emptyDir: {}"},
		{"another empty struct", "{v: {a: 1, resources: {}}, run: %d}", "{v: {a: 1}}", ""},
		{"an object's UID", "{ref: {uid: 6f1c2a34-5b6d-4e7f-8a9b-0c1d2e3f4a5b}, run: %d}", "{ref: {uid: 0a1b2c3d-4e5f-4a6b-9c8d-7e6f5a4b3c2d}}", ""},
		{"a user's uid", "{spec: {uid: 1000}, run: %d}", "{spec: {uid: 0}}", "@ Thing x\n- spec.uid: 1000\n+ spec.uid: 0"},
		{"the length of a list", "{l: [a], run: %d}", "{l: [a, b]}", "@ Thing x\n- l: [\"a\"]\n+ l: [\"a\",\"b\"]"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var runs []Snapshot
			for run := range 4 {
				runs = append(runs, Snapshot{object(t, "x", fmt.Sprintf(c.undisturbed, run))})
			}
			if got := Render(Agree(runs).Compare(Snapshot{object(t, "x", c.got)})); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestObjectsWithChangingNamesAreCounted(t *testing.T) {
	var runs []Snapshot
	for run := range 4 {
		runs = append(runs, Snapshot{object(t, fmt.Sprint("x-", run), "{a: 1}")})
	}
	for want, got := range map[string]Snapshot{
		"":                     {object(t, "x-8", "{a: 1}")},
		"- Thing":              {},
		"- Thing\n+ 2 × Thing": {object(t, "x-8", "{a: 1}"), object(t, "x-9", "{a: 1}")},
	} {
		if diff := Render(Agree(runs).Compare(got)); diff != want {
			t.Errorf("got %q, want %q", diff, want)
		}
	}
}

func TestWithin(t *testing.T) {
	cases := []struct {
		path, field string
		want        bool
	}{
		{"status.count", "status", true},
		{"status.count", "status.count", true},
		{"status.counter", "status.count", false},
		{"status.conditions[Ready].reason", "status.conditions.reason", true},
		{"status.conditions[Ready].reason", "status.conditions[Ready]", true},
		{"status.conditions[Ready].reason", "status.conditions[Synced]", false},
	}
	for _, c := range cases {
		if got := Within(c.path, c.field); got != c.want {
			t.Errorf("Within(%q, %q) = %t", c.path, c.field, got)
		}
	}
}

func TestADiffOfASecretHasNoValues(t *testing.T) {
	got := Render(Diff(trace.Ref{Kind: "Secret", Name: "s"}, nil, Fields{"data": Fields{"pin": "MTIz"}}))
	if want := "@ Secret s\n+ data.pin: (redacted)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
