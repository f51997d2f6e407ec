package crd

import (
	"cmp"
	"math"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// maxScreenedKeys bounds the quadratic search for duplicates.
const maxScreenedKeys = 32

// intOrString is the one anyOf that says no more than x-kubernetes-int-or-string does.
var intOrString = []structuralschema.NestedValueValidation{
	{ForbiddenGenerics: structuralschema.Generic{Type: "integer"}}, {ForbiddenGenerics: structuralschema.Generic{Type: "string"}},
}

// A screen passes values that are sure to meet an OpenAPI schema and to have no duplicates in
// their sets and keyed lists. The library's validators, which are built anew for each value and
// cost far more, judge all that it does not pass, so it never words an error.
type screen struct {
	*structuralschema.Structural
	limits structuralschema.ValueValidation
	// inner is prepared when a value first goes so deep, which in most of a large schema is never.
	inner   func() innerScreens
	pattern func() *regexp.Regexp
	// intricate says that the schema has constraints that are left to the library.
	intricate bool
}

type innerScreens struct {
	properties map[string]*screen
	element    *screen // of a list, or of a map
}

func newScreen(s *structuralschema.Structural) *screen {
	if s == nil {
		return nil
	}
	c := &screen{Structural: s, limits: ptr.Deref(s.ValueValidation, structuralschema.ValueValidation{})}
	c.inner = sync.OnceValue(c.newInner)
	if c.limits.Pattern != "" {
		c.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(c.limits.Pattern) })
	}
	l := &c.limits
	c.intricate = l.MultipleOf != nil || l.UniqueItems || l.AllOf != nil || l.OneOf != nil || l.Not != nil ||
		l.AnyOf != nil && !reflect.DeepEqual(l.AnyOf, intOrString) || s.AdditionalProperties != nil && !s.AdditionalProperties.Bool ||
		!isSmallInteger(l.Minimum) || !isSmallInteger(l.Maximum)
	return c
}

func (c *screen) newInner() innerScreens {
	inner := innerScreens{properties: make(map[string]*screen, len(c.Properties)), element: newScreen(c.Items)}
	if c.AdditionalProperties != nil {
		inner.element = newScreen(c.AdditionalProperties.Structural)
	}
	for name, property := range c.Properties {
		inner.properties[name] = newScreen(&property)
	}
	return inner
}

func isSmallInteger(bound *float64) bool {
	return bound == nil || *bound == math.Trunc(*bound) && math.Abs(*bound) <= math.MaxInt32
}

// passes takes a nil screen for a field that has no schema.
func (c *screen) passes(value any) bool {
	if c == nil {
		return true
	}
	if c.intricate || c.limits.Enum != nil && !slices.ContainsFunc(c.limits.Enum, func(e structuralschema.JSON) bool { return codec.EqualJSON(e.Object, value) }) {
		return false
	}
	switch value := value.(type) {
	case map[string]any:
		return c.Type == "object" && c.passesObject(value)
	case []any:
		return c.Type == "array" && c.passesList(value)
	case string:
		return (c.Type == "string" || c.XIntOrString) && c.passesString(value)
	case int64:
		return (c.Type == "integer" || c.Type == "number" || c.XIntOrString) && c.passesInteger(value)
	case bool:
		return c.Type == "boolean"
	}
	return false
}

func (c *screen) passesObject(object map[string]any) bool {
	for _, name := range c.limits.Required {
		if _, ok := object[name]; !ok {
			return false
		}
	}
	inner := c.inner()
	for name, value := range object {
		if !cmp.Or(inner.properties[name], inner.element).passes(value) {
			return false
		}
	}
	return within(len(object), c.limits.MinProperties, c.limits.MaxProperties)
}

func (c *screen) passesList(list []any) bool {
	keyed := ptr.Deref(c.XListType, "atomic") != "atomic"
	if keyed && len(list) > maxScreenedKeys {
		return false
	}
	for i, item := range list {
		if !c.inner().element.passes(item) || keyed && slices.ContainsFunc(list[:i], func(earlier any) bool { return c.sameKey(earlier, item) }) {
			return false
		}
	}
	return within(len(list), c.limits.MinItems, c.limits.MaxItems)
}

func (c *screen) sameKey(a, b any) bool {
	if len(c.XListMapKeys) == 0 {
		return codec.EqualJSON(a, b)
	}
	itemA, _ := a.(map[string]any)
	itemB, _ := b.(map[string]any)
	return !slices.ContainsFunc(c.XListMapKeys, func(key string) bool { return !codec.EqualJSON(itemA[key], itemB[key]) })
}

func (c *screen) passesString(s string) bool {
	return within(utf8.RuneCountInString(s), c.limits.MinLength, c.limits.MaxLength) &&
		(c.pattern == nil || c.pattern().MatchString(s)) &&
		(c.limits.Format == "" || c.Type == "string" && strfmt.Default.Validates(c.limits.Format, s))
}

func (c *screen) passesInteger(n int64) bool {
	l, value := &c.limits, float64(n)
	return (l.Format == "" || c.Type == "integer" && (l.Format == "int64" || l.Format == "int32" && math.Abs(value) <= math.MaxInt32)) &&
		(l.Minimum == nil || value > *l.Minimum || value == *l.Minimum && !l.ExclusiveMinimum) &&
		(l.Maximum == nil || value < *l.Maximum || value == *l.Maximum && !l.ExclusiveMaximum)
}

func within(size int, least, most *int64) bool {
	return int64(size) >= ptr.Deref(least, 0) && int64(size) <= ptr.Deref(most, math.MaxInt64)
}
