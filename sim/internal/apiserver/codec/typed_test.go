package codec

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/fixtures/apis"
)

// An untagged has its metadata's fields at the top, as a type has whose author forgot the tag.
type untagged struct {
	metav1.TypeMeta
	metav1.ObjectMeta
}

func (u *untagged) DeepCopyObject() runtime.Object { return u }

// A selfDecoding reads its own JSON.
type selfDecoding struct {
	apis.Widget
	text string
}

func (s *selfDecoding) UnmarshalJSON(data []byte) error {
	s.text = string(data)
	return nil
}

// someOf draws an object that has some of the members, each with one of its values.
func someOf(t *rapid.T, members ...[]string) string {
	var drawn []string
	for _, member := range members {
		if rapid.IntRange(0, 3).Draw(t, "has "+member[0]) > 0 {
			drawn = append(drawn, fmt.Sprintf("%q:%s", member[0], rapid.SampledFrom(member[1:]).Draw(t, member[0])))
		}
	}
	return "{" + strings.Join(drawn, ",") + "}"
}

// usually makes one value several times as likely as all the odd ones.
func usually(name, usual string, odd ...string) []string {
	member := append([]string{name}, odd...)
	for range 6 * (len(odd) + 1) {
		member = append(member, usual)
	}
	return member
}

func nearObject(t *rapid.T) string {
	const noon = `"2000-01-01T12:00:00Z"`
	entry := func() string {
		return someOf(t, usually("apiVersion", `"a/v1"`), usually("fieldsType", `"FieldsV1"`),
			usually("fieldsV1", `{"f:a":{".":{},"k:{\"b\":\"}]\\\\\"}":{}}}`, "{}", "null"), usually("manager", `"m\u003c"`, "1"),
			usually("operation", `"Update"`), usually("subresource", `"status"`), usually("time", noon, "null", `""`))
	}
	metadata := someOf(t, usually("annotations", `{"metadata":"{\"name\":1},"}`), usually("creationTimestamp", noon, "null", `"noon"`, `"2000-01-01T12:00:00.5+01:00"`),
		usually("deletionTimestamp", noon), usually("finalizers", `["a","b"]`, "[]"), usually("generation", "7", "1.5", "null", "-0"),
		usually("managedFields", "["+entry()+","+entry()+"]", "[]", "null", `[{"new":1}]`), usually("name", `"a"`, `"é\n"`, "null"), usually("Name", `"b"`),
		usually("namespace", `"n"`), usually("resourceVersion", `"9"`, "9"), usually("uid", `"u"`))
	return someOf(t, usually("apiVersion", `"a/v1"`), usually("data", `[{"metadata":{"name":"inner"}}]`), usually("kind", `"Widget"`),
		usually("metadata", metadata, "null", "[]"), usually("spec", `{"replicas":2}`, `{"replicas":99999999999}`))
}

func TestAnObjectIsDecodedAsTheLibraryDecodesIt(t *testing.T) {
	quick := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			data := []byte(nearObject(t))
			p := parser{text: string(data)}
			if p.head(&metav1.TypeMeta{}, &metav1.ObjectMeta{}); !p.failed {
				quick++
			}
			for _, example := range []runtime.Object{&apis.Widget{}, &unstructured.Unstructured{}, &untagged{}, &selfDecoding{}} {
				empty := func() runtime.Object { return reflect.New(reflect.TypeOf(example).Elem()).Interface().(runtime.Object) }
				got, want := empty(), empty()
				err, wantErr := UnmarshalObject(data, got), utiljson.Unmarshal(data, want)
				if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !reflect.DeepEqual(got, want) {
					t.Fatalf("%s gives %+v, %v, want %+v, %v", data, got, err, want, wantErr)
				}
			}
		}
	})
	if quick < 100 {
		t.Errorf("the library was left all but %d of the objects", quick)
	}
}
