package compat

import (
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Serializers returns those that a client will use for typed objects, for the caller to change before its first
// request. They are the client's own. It returns none for a client that is wrapped, or not controller-runtime's.
func Serializers(c client.Client) []runtime.SerializerInfo {
	if codecs := fieldOf[serializer.CodecFactory](c, "typedClient", "resources", "codecs"); codecs != nil {
		return codecs.SupportedMediaTypes()
	}
	return nil
}
