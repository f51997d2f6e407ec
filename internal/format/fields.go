package format

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reconsim/reconsim/internal/input"
)

var (
	durationType = reflect.TypeFor[time.Duration]()
	placeType    = reflect.TypeFor[input.Place]()
	specType     = reflect.TypeFor[Spec]()
	stepType     = reflect.TypeFor[Step]()
)

// A field is a struct field with its tags read.
type field struct {
	reflect.StructField
	key      string
	required bool
	enum     []string
	min      int64
}

// fieldsOf includes the fields of embedded structs.
func fieldsOf(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if tag, tagged := f.Tag.Lookup("key"); tagged {
			key, required := strings.CutSuffix(tag, ",required")
			least, _ := strconv.ParseInt(f.Tag.Get("min"), 10, 64)
			fields = append(fields, field{StructField: f, key: key, required: required, enum: enums[f.Tag.Get("enum")], min: least})
		}
	}
	return fields
}

func keysOf(fields []field) []string {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	return keys
}

// exclusive lists, for a type, the keys of which a map must have exactly one.
var exclusive = map[reflect.Type][]string{
	stepType:                  verbs(),
	reflect.TypeFor[Source](): {"file", "resource"},
	reflect.TypeFor[Patch]():  {"file", "resource"},
	reflect.TypeFor[Delete](): {"file", "resource"},
	reflect.TypeFor[Assert](): {"file", "resource", "cel"},
	reflect.TypeFor[Rule]():   {"cel"},
}

// needs lists, for a key, the one without which it would have no effect.
var needs = map[string]string{"each": "cel", "message": "cel"}

// tolerated lists, for a type, the keys that editors and servers add. They mean nothing here.
var tolerated = map[reflect.Type][]string{
	reflect.TypeFor[Scenario](): {"$schema", "status"},
	reflect.TypeFor[Metadata](): {"namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"},
}

// extensionPrefix starts keys that are ignored anywhere, as a home for anchors.
const extensionPrefix = "x-"

func verbs() []string {
	return keysOf(slices.DeleteFunc(fieldsOf(stepType), func(f field) bool { return f.Type.Kind() != reflect.Pointer }))
}
