package ownership

import (
	"reflect"
	"testing"

	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

func TestEachBuiltinKindHasTheTypesThatClientGoGivesIt(t *testing.T) {
	if compat.BuiltinSchema() == "" {
		t.Fatal("client-go keeps its schema elsewhere, so every program parses all of it")
	}
	library, compared := applyconfigurations.NewTypeConverter(scheme.Scheme), 0
	for gvk := range scheme.Scheme.AllKnownTypes() {
		obj, _ := scheme.Scheme.New(gvk)
		obj.GetObjectKind().SetGroupVersionKind(gvk)
		want, wantErr := library.ObjectToTyped(obj)
		got, err := BuiltinSchema().ObjectToTyped(obj)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("%v gives the error %v, want %v", gvk, err, wantErr)
		}
		if err != nil {
			continue
		}
		if compared++; !reflect.DeepEqual(shapeOfValue(got), shapeOfValue(want)) {
			t.Errorf("%v has another shape than client-go's", gvk)
		}
	}
	if compared < 100 {
		t.Errorf("only %d kinds were compared", compared)
	}
}

func shapeOfValue(value *typed.TypedValue) *shape {
	r := resolver{schema: value.Schema(), named: map[string]*shape{}}
	return r.resolve(value.TypeRef())
}
