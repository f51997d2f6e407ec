package host

import (
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Discover returns a mapper of the kinds that a cluster has now. Every run of a
// campaign starts with the same ones, so all its processes share it.
func Discover(transport http.RoundTripper) (meta.RESTMapper, error) {
	client, err := discovery.NewDiscoveryClientForConfig(ConfigFor("discovery", transport))
	if err != nil {
		return nil, err
	}
	groups, err := restmapper.GetAPIGroupResources(client)
	if err != nil {
		return nil, err
	}
	return &sharedMapper{RESTMapper: restmapper.NewDiscoveryRESTMapper(groups)}, nil
}

// A sharedMapper remembers its answers, which take a search through every group.
type sharedMapper struct {
	meta.RESTMapper
	mappings sync.Map
}

func (m *sharedMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	key := kind.WithVersion(strings.Join(versions, ","))
	known, ok := m.mappings.Load(key)
	if !ok {
		mapping, err := m.RESTMapper.RESTMapping(kind, versions...)
		if err != nil {
			return nil, err
		}
		known, _ = m.mappings.LoadOrStore(key, *mapping)
	}
	mapping := known.(meta.RESTMapping)
	return &mapping, nil
}

// NewMapper returns controller-runtime's own mapper, with a short cut for the
// kinds that known has.
func NewMapper(known meta.RESTMapper, config *rest.Config, client *http.Client) (meta.RESTMapper, error) {
	live, err := apiutil.NewDynamicRESTMapper(config, client)
	return &mapper{RESTMapper: live, known: known}, err
}

type mapper struct {
	meta.RESTMapper
	known meta.RESTMapper
}

func (m *mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if mapping, err := m.known.RESTMapping(kind, versions...); err == nil {
		return mapping, nil
	}
	return m.RESTMapper.RESTMapping(kind, versions...)
}
