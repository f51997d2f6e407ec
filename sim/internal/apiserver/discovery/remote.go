package discovery

import (
	"maps"
	"slices"
	"strings"

	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Remote is a group version that an APIService hands to another server.
type Remote struct {
	schema.GroupVersion
	// Resources asks that server, and reports whether it answered.
	Resources func() ([]metav1.APIResource, bool)
}

// With returns an index that also lists the remote versions, in place of any local ones of their names.
func (x *Index) With(remotes []Remote) *Index {
	with := &Index{documents: maps.Clone(x.documents)}
	for _, g := range x.groups {
		copied := &group{name: g.name}
		for _, v := range g.versions {
			copied.versions = append(copied.versions, &groupVersion{GroupVersion: v.GroupVersion, resources: v.resources})
		}
		with.groups = append(with.groups, copied)
	}
	for i := range remotes {
		with.version(remotes[i].GroupVersion).remote = &remotes[i]
	}
	with.addPlain()
	with.addAggregated()
	return with
}

func (r *Remote) aggregated() discoveryv2.APIVersionDiscovery {
	resources, answered := r.Resources()
	if !answered {
		return discoveryv2.APIVersionDiscovery{Version: r.Version, Freshness: discoveryv2.DiscoveryFreshnessStale}
	}
	out := discoveryv2.APIVersionDiscovery{Version: r.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent}
	for _, listed := range resources {
		name, subresource, _ := strings.Cut(listed.Name, "/")
		i := slices.IndexFunc(out.Resources, func(d discoveryv2.APIResourceDiscovery) bool { return d.Resource == name })
		if i < 0 {
			i, out.Resources = len(out.Resources), append(out.Resources, discoveryv2.APIResourceDiscovery{Resource: name, ResponseKind: &metav1.GroupVersionKind{}})
		}
		d, kind := &out.Resources[i], &metav1.GroupVersionKind{Group: listed.Group, Version: listed.Version, Kind: listed.Kind}
		if d.Scope = discoveryv2.ScopeCluster; listed.Namespaced {
			d.Scope = discoveryv2.ScopeNamespace
		}
		if subresource != "" {
			d.Subresources = append(d.Subresources, discoveryv2.APISubresourceDiscovery{Subresource: subresource, ResponseKind: kind, Verbs: listed.Verbs})
		} else {
			d.ResponseKind, d.SingularResource, d.Verbs, d.ShortNames, d.Categories = kind, listed.SingularName, listed.Verbs, listed.ShortNames, listed.Categories
		}
	}
	return out
}
