// Package discovery answers the paths that describe the API: discovery in its plain and its
// aggregated form, /version, the health checks and OpenAPI. Each document is encoded when it is
// first asked for, and then kept.
package discovery

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/reconsim/reconsim/internal/modelled"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const (
	jsonType       = "application/json"
	aggregatedType = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
)

// release is the Kubernetes version that is modelled.
var release = version.Info{
	Major: "1", Minor: modelled.Minor, GitVersion: modelled.GitVersion, GitTreeState: "clean",
	EmulationMajor: "1", EmulationMinor: modelled.Minor, MinCompatibilityMajor: "1", MinCompatibilityMinor: "33",
	GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: runtime.GOOS + "/" + runtime.GOARCH,
}

// A Resource is one served version of a kind.
type Resource struct {
	*kinds.Kind
	Custom       bool
	Subresources []Subresource
	// AddModel adds the kind's schema, and returns its name.
	AddModel func(openapi.Models) string
}

// A Subresource is a path below an object.
type Subresource struct {
	Name  string
	Kind  schema.GroupVersionKind
	Verbs []string
}

// A Document is a response body, which must not be changed.
type Document struct {
	ContentType string
	Body        []byte
}

type group struct {
	name     string
	versions []*groupVersion // the preferred one first
}

type groupVersion struct {
	schema.GroupVersion
	resources []Resource
	remote    *Remote
}

// An Index holds the documents for a fixed set of resources. It is safe for concurrent use.
type Index struct {
	groups    []*group // the core group first
	documents map[route]func() Document
}

// A route is a path, and the media type that its document is the answer to. That is "" for any other.
type route struct {
	path, accept string
}

// New returns the index of the resources. Groups keep the order in which they first appear.
func New(resources []Resource) *Index {
	x := &Index{groups: []*group{{}}, documents: map[route]func() Document{}}
	for _, r := range resources {
		v := x.version(r.GVK.GroupVersion())
		v.resources = append(v.resources, r)
	}
	for _, path := range []string{"/healthz", "/livez", "/readyz"} {
		x.documents[route{path: path}] = func() Document { return Document{"text/plain; charset=utf-8", []byte("ok")} }
	}
	addJSON(x, route{path: "/version"}, func() version.Info { return release })
	x.addPlain()
	x.addAggregated()
	x.addOpenAPI()
	return x
}

// Get returns the document at a path, in the form that an Accept header asks for.
func (x *Index) Get(path, accept string) (Document, bool) {
	path = "/" + strings.Trim(path, "/")
	for clause := range strings.SplitSeq(accept+",", ",") {
		if document := x.documents[route{path, canonical(clause)}]; document != nil {
			return document(), true
		}
	}
	return Document{}, false
}

// canonical returns the name by which routes know a media type.
func canonical(clause string) string {
	switch {
	case strings.Contains(clause, "as=APIGroupDiscoveryList") && strings.Contains(clause+";", "v=v2;"):
		return aggregatedType
	case strings.Contains(clause, "as=APIGroupDiscoveryList"):
		return clause
	case strings.Contains(clause, "proto-openapi.spec.v2"):
		return openapi.V2Protobuf
	}
	return ""
}

func addJSON[T any](x *Index, at route, build func() T) {
	contentType := at.accept
	if contentType == "" {
		contentType = jsonType
	}
	x.documents[at] = sync.OnceValue(func() Document { return Document{contentType, codec.MarshalJSON(build())} })
}

func (x *Index) version(name schema.GroupVersion) *groupVersion {
	i := slices.IndexFunc(x.groups, func(g *group) bool { return g.name == name.Group })
	if i < 0 {
		i, x.groups = len(x.groups), append(x.groups, &group{name: name.Group})
	}
	g := x.groups[i]
	j, found := slices.BinarySearchFunc(g.versions, name.Version, func(v *groupVersion, wanted string) int {
		return version.CompareKubeAwareVersionStrings(wanted, v.Version)
	})
	if !found {
		g.versions = slices.Insert(g.versions, j, &groupVersion{GroupVersion: name})
	}
	return g.versions[j]
}

func (v *groupVersion) path() string {
	if v.Group == "" {
		return "/api/" + v.Version
	}
	return "/apis/" + v.String()
}
