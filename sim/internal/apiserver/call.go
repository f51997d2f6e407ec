package apiserver

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
)

// A call is one request, or one write made in process, on its way through the server.
type call struct {
	*endpoint
	server                             *Server
	by                                 Writer
	verb, subresource, namespace, name string
	dryRun                             bool
	deletion                           *metav1.DeleteOptions
	warnings                           []string
	// redefined says that the object's CRD has changed since the object was stored.
	redefined bool
	// ofCollection says that the object is deleted along with its collection, so that admission is told no name.
	ofCollection bool

	// These are unset for a write made in process.
	request *Request
	format  codec.Format
}

// resource is the name under which errors speak of the objects.
func (c *call) resource() schema.GroupResource {
	return schema.GroupResource{Group: c.kind.GVK.Group, Resource: c.kind.Resource}
}

func (c *call) current() *entry {
	return c.server.entry(c.family.name, store.Key{Namespace: c.namespace, Name: c.name})
}

func (c *call) read(stored *entry) (*codec.Document, error) {
	return c.server.read(stored, c.endpoint)
}

func (c *call) warn(warnings ...string) {
	for _, text := range warnings {
		if !slices.Contains(c.warnings, text) {
			c.warnings = append(c.warnings, text)
		}
	}
}

// retry repeats an attempt for as long as other writes overtake it.
func retry[T any](attempt func() (T, error)) (T, error) {
	for {
		result, err := attempt()
		if !errors.Is(err, errOvertaken) {
			return result, err
		}
	}
}
