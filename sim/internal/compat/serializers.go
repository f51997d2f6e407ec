package compat

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Serializers returns those that a client will use for typed objects, for the caller to change before its first
// request. They are the client's own. It returns none for a client that is wrapped, or not controller-runtime's.
func Serializers(c client.Client) []runtime.SerializerInfo {
	at := reflect.ValueOf(c)
	if at.Type().String() != "*client.client" {
		return nil
	}
	for _, name := range []string{"typedClient", "resources", "codecs"} {
		if at = reflect.Indirect(at); at.Kind() != reflect.Struct {
			return nil
		}
		at = at.FieldByName(name)
	}
	if !at.IsValid() || at.Type() != reflect.TypeFor[serializer.CodecFactory]() {
		return nil
	}
	return (*serializer.CodecFactory)(at.Addr().UnsafePointer()).SupportedMediaTypes()
}
