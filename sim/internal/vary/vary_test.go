package vary

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/crdschema"
)

func define(t *testing.T, properties string) *crdschema.Definition {
	t.Helper()
	var schema apiextensionsv1.JSONSchemaProps
	if err := yaml.Unmarshal([]byte("{type: object, required: [spec], properties: {spec: {type: object, properties: "+properties+"}}}"), &schema); err != nil {
		t.Fatal(err)
	}
	d, err := crdschema.New(&schema, true)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func object(text string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: parse(text)[0].(tree)}
}

// describe shows a change as "way from to", with JSON less its quotes.
func describe(c Change, top string) string {
	show := func(o *unstructured.Unstructured) string {
		data, _ := json.Marshal(o.Object[top])
		return strings.ReplaceAll(string(data), `"`, "")
	}
	text := fmt.Sprintf("%s %s %s", c.Way, show(c.From), show(c.To))
	for _, need := range c.Needs {
		text += " needs " + need.GetKind() + " " + need.GetName()
	}
	if c.CreateOnly {
		text += " at creation"
	}
	if c.Crowd {
		text = fmt.Sprintf("crowd of %d", strings.Count(show(c.To), ",")-strings.Count(show(c.From), ","))
	}
	return text
}

func TestChanges(t *testing.T) {
	const quantities = `{type: object, additionalProperties: {x-kubernetes-int-or-string: true}}`
	secret := object(`{kind: Secret, metadata: {name: login}, data: {pin: MQ==}}`)
	cases := []struct {
		name, schema, spec string
		want               []string
	}{
		{"a count", `{replicas: {type: integer, minimum: 1, maximum: 5}}`, `{replicas: 2}`,
			[]string{"edit {replicas:2} {replicas:3}", "edit {replicas:2} {replicas:1}", "edit {replicas:2} {replicas:4}", "remove {replicas:2} {}"}},
		{"a default is no change", `{mode: {type: string, enum: [a, b], default: a}}`, `{}`, []string{"add {} {mode:b}"}},
		{"an image", `{image: {type: string}}`, `{image: "host:5000/app:1.9"}`, []string{
			"edit {image:host:5000/app:1.9} {image:host:5000/app:1.10}", "break {image:host:5000/app:1.9} {image:host:5000/app:never-ready}",
			"break {image:host:5000/app:1.9} {image:host:5000/app:always-fails}", "remove {image:host:5000/app:1.9} {}",
		}},
		{"a null of no known type", `{meta: {type: object, x-kubernetes-preserve-unknown-fields: true}}`, `{meta: {creationTimestamp: null}}`,
			[]string{"remove {meta:{creationTimestamp:null}} {}"}},
		{"a pattern", `{disk: {type: string, pattern: '^[0-9]+Gi$'}}`, `{}`, []string{"add {} {disk:1Gi}"}},
		{"an immutable field", `{zone: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}}`, `{zone: z1}`,
			[]string{"edit {zone:z1} {zone:z2} at creation", "remove {zone:z1} {}"}},
		{"a parent that is off", `{tls: {type: object, required: [enabled], properties: {enabled: {type: boolean}, port: {type: integer}}}}`, `{tls: {enabled: false}}`, []string{
			"edit {tls:{enabled:false}} {tls:{enabled:true}}", "remove {tls:{enabled:false}} {}", "add {tls:{enabled:true}} {tls:{enabled:true,port:8081}}",
		}},
		{"a node selector", `{nodeSelector: {type: object, additionalProperties: {type: string}}}`, `{}`, []string{
			"add {} {nodeSelector:{kubernetes.io/os:linux}}",
			"add {nodeSelector:{kubernetes.io/os:linux}} {nodeSelector:{kubernetes.io/arch:amd64,kubernetes.io/os:linux}}",
			"break {nodeSelector:{kubernetes.io/os:linux}} {nodeSelector:{example.com/pool:no-such-pool,kubernetes.io/os:linux}}",
		}},
		{"resources under another name", `{size: {type: object, properties: {limits: ` + quantities + `, requests: ` + quantities + `}}}`, `{size: {limits: {cpu: 1}}}`, []string{
			"edit {size:{limits:{cpu:1}}} {size:{requests:{cpu:600m,memory:768Mi}}}", "break {size:{limits:{cpu:1}}} {size:{requests:{cpu:9000}}}", "remove {size:{limits:{cpu:1}}} {}",
		}},
		{"a list", `{users: {type: array, items: {type: string}}}`, `{users: [a, b]}`, []string{
			"add {users:[a,b]} {users:[a,b,b2]}", "edit {users:[a,b]} {users:[a2,b]}", "remove {users:[a,b]} {users:[b]}", "remove {users:[a,b]} {}", "crowd of 9",
		}},
		{"a number that is a key", `{nodes: {type: array, maxItems: 2, minItems: 2, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object, required: [id], properties: {id: {type: integer}}}}}`,
			`{nodes: [{id: 1}, {id: 2}]}`, []string{"edit {nodes:[{id:1},{id:2}]} {nodes:[{id:101},{id:2}]}", "remove {nodes:[{id:1},{id:2}]} {}"}},
		{"a reference", `{secretName: {type: string}}`, `{secretName: login}`, []string{
			"edit {secretName:login} {secretName:login-b} needs Secret login-b", "break {secretName:login} {secretName:login-missing}", "remove {secretName:login} {}",
		}},
		{"an absent reference", `{configMapName: {type: string}}`, `{}`, []string{"add {} {configMapName:users-own} needs ConfigMap users-own"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			sample := object(`{kind: Thing, spec: ` + c.spec + `}`)
			before := sample.DeepCopy()
			changes, _ := Changes(define(t, c.schema), sample, []*unstructured.Unstructured{secret})
			var got []string
			for _, change := range changes {
				got = append(got, describe(change, "spec"))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(c.want, "\n"))
			}
			if fmt.Sprint(sample) != fmt.Sprint(before) {
				t.Errorf("the sample became %v", sample)
			}
		})
	}
}

func TestASecretIsVariedInBase64(t *testing.T) {
	changes, _ := Changes(nil, object(`{kind: Secret, data: {pin: MQ==}}`), nil)
	if got, want := describe(changes[0], "data"), "edit {pin:MQ==} {pin:Mg==}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAFieldThatCannotChangeIsStillCounted(t *testing.T) {
	changes, fields := Changes(define(t, `{kind: {type: string, enum: [only], default: only}}`), object(`{spec: {}}`), nil)
	if len(changes) != 0 || !slices.Equal(fields, []string{"spec.kind"}) {
		t.Errorf("got %d changes of %v", len(changes), fields)
	}
}

func TestMetadata(t *testing.T) {
	var got []string
	for _, c := range Metadata(object(`{metadata: {labels: {tier: web}}}`), []string{"app"}) {
		got = append(got, strings.Replace(describe(c, "metadata"), "{labels:{tier:web}} ", "", 1))
	}
	want := []string{
		"add {labels:{example.com/team:alpha,tier:web}}", "edit {labels:{tier:web2}}", "remove {labels:{}}", "add {labels:{app:alpha,tier:web}}", "crowd of 9",
		"add {annotations:{example.com/team:alpha},labels:{tier:web}}", "crowd of 9",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASampleThatAWebhookHasToCompleteIsVaried(t *testing.T) {
	const schema = `{size: {type: integer, maximum: 2}, target: {type: object, required: [zone], properties: {zone: {type: string}}}}`
	changes, _ := Changes(define(t, schema), object(`{kind: Thing, spec: {size: 2, target: {}}}`), nil)
	var sizes []string
	for _, c := range changes {
		if c.Field == "spec.size" && c.Way == Edit {
			sizes = append(sizes, fmt.Sprint(c.Value))
		}
	}
	if !slices.Contains(sizes, "1") || slices.Contains(sizes, "3") {
		t.Errorf("the sizes are %v, want 1 and not 3", sizes)
	}
}
