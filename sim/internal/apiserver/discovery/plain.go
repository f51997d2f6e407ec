package discovery

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addPlain adds the form of discovery that takes one request for each group version.
func (x *Index) addPlain() {
	addJSON(x, route{path: "/"}, x.rootPaths)
	addJSON(x, route{path: "/api"}, func() metav1.APIVersions {
		return metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}, ServerAddressByClientCIDRs: []metav1.ServerAddressByClientCIDR{}}
	})
	addJSON(x, route{path: "/apis"}, x.groupList)
	for _, g := range x.groups {
		if g.name != "" {
			addJSON(x, route{path: "/apis/" + g.name}, func() metav1.APIGroup { return g.plain(kind("APIGroup")) })
		}
		for _, v := range g.versions {
			addJSON(x, route{path: v.path()}, v.plain)
		}
	}
}

func kind(name string) metav1.TypeMeta {
	return metav1.TypeMeta{Kind: name, APIVersion: "v1"}
}

func (x *Index) rootPaths() metav1.RootPaths {
	paths := []string{"/api", "/apis"}
	for _, g := range x.groups {
		for _, v := range g.versions {
			paths = append(paths, v.path())
		}
	}
	return metav1.RootPaths{Paths: append(paths, "/healthz", "/livez", "/openapi/v2", "/openapi/v3", "/readyz", "/version")}
}

func (x *Index) groupList() metav1.APIGroupList {
	list := metav1.APIGroupList{TypeMeta: kind("APIGroupList")}
	for _, g := range x.groups[1:] {
		list.Groups = append(list.Groups, g.plain(metav1.TypeMeta{}))
	}
	return list
}

func (g *group) plain(kind metav1.TypeMeta) metav1.APIGroup {
	out := metav1.APIGroup{TypeMeta: kind, Name: g.name}
	for _, v := range g.versions {
		out.Versions = append(out.Versions, metav1.GroupVersionForDiscovery{GroupVersion: v.String(), Version: v.Version})
	}
	out.PreferredVersion = out.Versions[0]
	return out
}

func (v *groupVersion) plain() metav1.APIResourceList {
	list := metav1.APIResourceList{TypeMeta: kind("APIResourceList"), GroupVersion: v.String()}
	for _, r := range v.resources {
		list.APIResources = append(list.APIResources, metav1.APIResource{
			Name: r.Resource, SingularName: r.Singular, Namespaced: r.Namespaced, Kind: r.GVK.Kind,
			Verbs: r.Verbs, ShortNames: r.ShortNames, Categories: r.Categories,
		})
		for _, s := range r.Subresources {
			sub := metav1.APIResource{Name: r.Resource + "/" + s.Name, Namespaced: r.Namespaced, Kind: s.Kind.Kind, Verbs: s.Verbs}
			if s.Kind.GroupVersion() != v.GroupVersion {
				sub.Group, sub.Version = s.Kind.Group, s.Kind.Version
			}
			list.APIResources = append(list.APIResources, sub)
		}
	}
	return list
}
