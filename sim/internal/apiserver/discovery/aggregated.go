package discovery

import (
	discoveryv2 "k8s.io/api/apidiscovery/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// addAggregated adds the form of discovery that takes two requests in all.
func (x *Index) addAggregated() {
	addJSON(x, route{"/api", aggregatedType}, func() discoveryv2.APIGroupDiscoveryList { return aggregate(x.groups[:1]) })
	addJSON(x, route{"/apis", aggregatedType}, func() discoveryv2.APIGroupDiscoveryList { return aggregate(x.groups[1:]) })
}

func aggregate(groups []*group) discoveryv2.APIGroupDiscoveryList {
	list := discoveryv2.APIGroupDiscoveryList{TypeMeta: metav1.TypeMeta{Kind: "APIGroupDiscoveryList", APIVersion: discoveryv2.SchemeGroupVersion.String()}}
	for _, g := range groups {
		item := discoveryv2.APIGroupDiscovery{ObjectMeta: metav1.ObjectMeta{Name: g.name}}
		for _, v := range g.versions {
			item.Versions = append(item.Versions, v.aggregated())
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func (v *groupVersion) aggregated() discoveryv2.APIVersionDiscovery {
	if v.remote != nil {
		return v.remote.aggregated()
	}
	out := discoveryv2.APIVersionDiscovery{Version: v.Version, Freshness: discoveryv2.DiscoveryFreshnessCurrent}
	for _, r := range v.resources {
		out.Resources = append(out.Resources, r.aggregated())
	}
	return out
}

func (r Resource) aggregated() discoveryv2.APIResourceDiscovery {
	out := discoveryv2.APIResourceDiscovery{
		Resource: r.Resource, ResponseKind: r.responseKind(r.GVK), Scope: discoveryv2.ScopeCluster,
		SingularResource: r.Singular, Verbs: r.Verbs, ShortNames: r.ShortNames, Categories: r.Categories,
	}
	if r.Namespaced {
		out.Scope = discoveryv2.ScopeNamespace
	}
	for _, s := range r.Subresources {
		out.Subresources = append(out.Subresources, discoveryv2.APISubresourceDiscovery{Subresource: s.Name, ResponseKind: r.responseKind(s.Kind), Verbs: s.Verbs})
	}
	return out
}

// responseKind follows the real server, which leaves out a built-in kind's own group and version.
func (r Resource) responseKind(kind schema.GroupVersionKind) *metav1.GroupVersionKind {
	if !r.Custom && kind.GroupVersion() == r.GVK.GroupVersion() {
		return &metav1.GroupVersionKind{Kind: kind.Kind}
	}
	return &metav1.GroupVersionKind{Group: kind.Group, Version: kind.Version, Kind: kind.Kind}
}
