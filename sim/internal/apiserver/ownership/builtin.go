package ownership

import (
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// BuiltinSchema covers the kinds that client-go has apply configurations for.
var BuiltinSchema Schema = sync.OnceValue(func() managedfields.TypeConverter {
	if compat.BuiltinSchema() == "" {
		return applyconfigurations.NewTypeConverter(scheme.Scheme)
	}
	b := &builtinTypes{TypeConverter: managedfields.NewDeducedTypeConverter(), types: map[string]*builtinType{}}
	for text := range strings.SplitSeq(compat.BuiltinSchema(), "\n- name: ") {
		name, body, _ := strings.Cut(text, "\n")
		b.types[name] = &builtinType{text: body, parsed: schema.TypeDef{Name: name}}
	}
	return b
})

// builtinTypes parses only the types that a kind is made of, when it is first written. A program
// writes few kinds, and parsing all would take as long as its first five runs.
type builtinTypes struct {
	// TypeConverter turns a value back into an object, which takes no schema.
	managedfields.TypeConverter

	mu    sync.Mutex
	types map[string]*builtinType
}

type builtinType struct {
	// text is empty once it is parsed.
	text   string
	parsed schema.TypeDef
	parts  []string
	// converter is set for a kind that has been asked for.
	converter managedfields.TypeConverter
}

func (b *builtinTypes) ObjectToTyped(obj runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	name, err := scheme.Scheme.ToOpenAPIDefinitionName(obj.GetObjectKind().GroupVersionKind())
	if err != nil {
		return nil, err
	}
	return b.converterOf(name).ObjectToTyped(obj, options...)
}

func (b *builtinTypes) converterOf(name string) managedfields.TypeConverter {
	b.mu.Lock()
	defer b.mu.Unlock()
	kind := b.types[name]
	if kind == nil {
		return managedfields.NewSchemeTypeConverter(scheme.Scheme, &typed.Parser{})
	}
	if kind.converter == nil {
		parser := &typed.Parser{}
		b.collect(kind, &parser.Schema, map[*builtinType]bool{})
		kind.converter = managedfields.NewSchemeTypeConverter(scheme.Scheme, parser)
	}
	return kind.converter
}

var namedType = regexp.MustCompile(`namedType: (\S+)`)

func (b *builtinTypes) collect(t *builtinType, into *schema.Schema, seen map[*builtinType]bool) {
	if t == nil || seen[t] {
		return
	}
	if seen[t] = true; t.text != "" {
		if err := yaml.Unmarshal([]byte(t.text), &t.parsed); err != nil {
			panic("client-go's schema of " + t.parsed.Name + " does not parse: " + err.Error())
		}
		for _, match := range namedType.FindAllStringSubmatch(t.text, -1) {
			t.parts = append(t.parts, match[1])
		}
		t.text = ""
	}
	into.Types = append(into.Types, t.parsed)
	for _, name := range t.parts {
		b.collect(b.types[name], into, seen)
	}
}
