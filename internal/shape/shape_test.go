package shape_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/shape"
)

const (
	gadgets = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Gadget}, versions: [{
name: v1, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
metadata: {type: object},
status: {type: object, properties: {phase: {type: string, enum: [Ready, Failed]}}},
spec: {type: object, properties: {
  size: {type: integer, minimum: 1, maximum: 9}, ratio: {type: number, maximum: 2, exclusiveMaximum: true}, zone: {type: string, maxLength: 3, pattern: '^[a-z]+$'},
  port: {x-kubernetes-int-or-string: true}, free: {type: object, x-kubernetes-preserve-unknown-fields: true},
  tags: {type: object, additionalProperties: {type: string}}, parts: {type: array, maxItems: 2, items: {type: object, properties: {name: {type: string}}}},
  loose: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}},
  child: {type: object, x-kubernetes-embedded-resource: true, properties: {data: {type: string}}}}}}}}}]}}`
	gadget     = "apiVersion: example.com/v1, kind: Gadget, "
	deployment = "apiVersion: apps/v1, kind: Deployment, "
	pod        = "apiVersion: v1, kind: Pod, "
	secret     = "apiVersion: v1, kind: Secret, "
)

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	obj := new(unstructured.Unstructured)
	if err := yaml.Unmarshal([]byte(text), obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

func kinds(t *testing.T) *shape.Kinds {
	k := new(shape.Kinds)
	k.Learn(parse(t, gadgets))
	return k
}

func expect(t *testing.T, fields string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "7351")) {
		t.Errorf("%s: got %v, want %q", fields, err, want)
	}
}

func TestExpectations(t *testing.T) {
	k := kinds(t)
	for fields, want := range map[string]string{
		deployment + "status: {readyReplicas: 0, conditions: [{status: 'True'}]}": "",
		deployment + "status: {readyReplica: 0}":                                  `status: unknown field "readyReplica"; did you mean "readyReplicas"?`,
		deployment + "status: {readyReplica: null}":                               `did you mean "readyReplicas"?`,
		deployment + "Status: {}":                                                 `unknown field "Status"; did you mean "status"?`,
		deployment + "spec: {replicas: '2'}":                                      "spec.replicas: it must be a whole number, not text",
		deployment + "status: {conditions: [{status: true}]}":                     "status.conditions[0].status: it must be text, not true or false; quote it",
		deployment + "status: {conditions: {type: Available}}":                    "status.conditions: it must be a list, not a map",
		"apiVersion: apps/v2, kind: Deployment":                                   `apiVersion: unknown version "v2"; did you mean "v1"?`,
		pod + "status: {phase: Faild}":                                            `status.phase: unknown value "Faild"; did you mean "Failed"?`,
		pod + "spec: {volumes: [{emptyDir: {sizeLimit: 0.5}}]}":                   "",
		pod + "spec: {overhead: {cpu: lots}}":                                     "spec.overhead.cpu: it must be a quantity",
		secret + "status: {}, data: {a: aGk=}":                                    "",
		secret + "stringData: {pin: 7351}":                                        "stringData.pin: it must be text, not a whole number; quote it",
		secret + "stringData: {'pin:7351': null}":                                 "stringData: a key may hold only",
		secret + "data: {pin: 7351!}":                                             "data.pin: it must be in base64",
		"apiVersion: other.io/v1, kind: Thing, any: thing":                        "",
		gadget + "metadata: {labels: {a: b}}, spec: {size: 0, ratio: 1, port: a, free: {a: [1]}, tags: {a: b}, child: {kind: A}}": "",
		gadget + "metadata: {label: {a: b}}":                   `metadata: unknown field "label"; did you mean "labels"?`,
		gadget + "spec: {parts: [{}, {nmae: a}]}":              `spec.parts[1]: unknown field "nmae"; did you mean "name"?`,
		gadget + "spec: {loose: [{any: thing}]}":               "",
		gadget + "spec: {tags: {a: 1}}":                        "spec.tags.a: it must be text",
		gadget + "spec: {port: true}":                          "spec.port: it must be a whole number or text",
		gadget + "spec: {size: 1.5}":                           "spec.size: it must be a whole number",
		gadget + "spec: {size: 10}":                            "spec.size: it is at most 9",
		gadget + "spec: {zone: A}":                             "spec.zone: it matches ^[a-z]+$",
		gadget + "spec: {zone: abcd}":                          "spec.zone: it has at most 3 characters",
		gadget + "spec: {parts: [{}, {}, {}]}":                 "spec.parts: it has at most 2 items",
		gadget + "spec: {ratio: 2}":                            "spec.ratio: it is less than 2",
		deployment + "spec: {replicas: 9999999999}":            "spec.replicas: it fits into 32 bits",
		deployment + "spec: {strategy: {type: rollingUpdate}}": `did you mean "RollingUpdate"?`,
		gadget + "status: {phase: ready}":                      `did you mean "Ready"?`,
		"apiVersion: example.com/v2, kind: Gadget":             `unknown version "v2"`,
	} {
		expect(t, fields, k.Check(parse(t, "{"+fields+"}"), shape.Use{Matched: true}), want)
	}
}

func TestWhatIsLeftToTheClusterAndToGo(t *testing.T) {
	for fields, use := range map[string]shape.Use{
		gadget + "spec: {size: 10, zone: A}": {},
		gadget + "spec: {newer: {count: 0}}": {Matched: true, FromStruct: true},
	} {
		expect(t, fields, kinds(t).Check(parse(t, "{"+fields+"}"), use), "")
	}
}

func TestPatches(t *testing.T) {
	for _, c := range []struct {
		fields     string
		toStatus   bool
		note, want string
	}{
		{fields: "spec: {size: null}"},
		{fields: "status: {phase: Ready}", toStatus: true},
		{fields: "spec: {sise: 2}", want: `did you mean "size"?`},
		{fields: "status: {phase: Ready}", want: "subresource: status"},
		{fields: "spec: {size: 2}", toStatus: true, want: "this one has none"},
		{fields: "spec: {size: 2}, status: {phase: Ready}", note: "ignores the status"},
		{fields: "spec: {size: 2}, status: {phase: Ready}", toStatus: true, note: "other fields have no effect"},
	} {
		obj := parse(t, "{"+gadget+c.fields+"}")
		gvk := obj.GroupVersionKind()
		delete(obj.Object, "apiVersion")
		delete(obj.Object, "kind")
		note, err := kinds(t).CheckPatch(gvk, obj.Object, c.toStatus)
		if expect(t, c.fields, err, c.want); (note == "") != (c.note == "") || !strings.Contains(note, c.note) {
			t.Errorf("%s: got the note %q, want %q", c.fields, note, c.note)
		}
	}
}

func TestPaths(t *testing.T) {
	for rule, want := range map[string]string{
		"gadget spec.parts[name=a.b].name":  "",
		"Gadget spec.tags.example.com/team": "",
		"Gadget spec.free.any":              "",
		"Pod metadata.labels.a.b/c":         "",
		"Qqqqqqqq any.thing":                "",
		"Gadget spec.parts.nmae":            `did you mean "name"?`,
		"Deployment status.conditons":       `did you mean "conditions"?`,
		"Gagdet spec":                       `unknown kind "Gagdet"; did you mean "Gadget"?`,
	} {
		kind, path, _ := strings.Cut(rule, " ")
		expect(t, rule, kinds(t).CheckPath(kind, path), want)
	}
}

func TestAKindMayKeepUnknownFieldsAtItsRoot(t *testing.T) {
	k := new(shape.Kinds)
	k.Learn(parse(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Gadget},
versions: [{name: v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`))
	for fields, want := range map[string]string{"spec: {any: thing}": "", "metadata: {label: {a: b}}": `unknown field "label"`} {
		expect(t, fields, k.Check(parse(t, "{"+gadget+fields+"}"), shape.Use{}), want)
	}
}
