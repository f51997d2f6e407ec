package host

import (
	"bytes"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/compat"
)

// newClient returns one that decodes custom objects as a hooked informer does.
func newClient(config *rest.Config, options client.Options) (client.Client, error) {
	c, err := client.New(config, options)
	if err != nil {
		return nil, err
	}
	serializers := compat.Serializers(c)
	for i, info := range serializers {
		if info.MediaType == runtime.ContentTypeJSON {
			serializers[i].Serializer = replyDecoder{info.Serializer, c.Scheme()}
		}
	}
	return c, nil
}

// A replyDecoder sees at a glance that a reply is of the kind that was asked for.
// The library scans all of it twice to find that out.
type replyDecoder struct {
	runtime.Serializer
	scheme *runtime.Scheme
}

func (d replyDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if into != nil {
		kinds, _, _ := d.scheme.ObjectKinds(into)
		if len(kinds) == 1 && bytes.HasPrefix(data, headOf(kinds[0])) && codec.UnmarshalObject(data, into) == nil {
			return into, ptr.To(kinds[0]), nil
		}
	}
	return d.Serializer.Decode(data, defaults, into)
}

// headOf is how the server begins to print a custom object.
func headOf(kind schema.GroupVersionKind) []byte {
	return []byte(`{"apiVersion":"` + kind.Group + "/" + kind.Version + `","kind":"` + kind.Kind + `",`)
}
