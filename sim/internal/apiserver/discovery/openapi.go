package discovery

import (
	"strings"
	"sync"

	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
)

type openAPILink struct {
	URL string `json:"serverRelativeURL"`
}

func (x *Index) addOpenAPI() {
	links := map[string]openAPILink{}
	var all []*groupVersion
	for _, g := range x.groups {
		for _, v := range g.versions {
			all = append(all, v)
			links[strings.TrimPrefix(v.path(), "/")] = openAPILink{"/openapi/v3" + v.path()}
			x.documents[route{path: "/openapi/v3" + v.path()}] = sync.OnceValue(func() Document { return Document{jsonType, describe(v).V3()} })
		}
	}
	addJSON(x, route{path: "/openapi/v3"}, func() map[string]map[string]openAPILink { return map[string]map[string]openAPILink{"paths": links} })
	x.documents[route{path: "/openapi/v2"}] = sync.OnceValue(func() Document { return Document{jsonType, describe(all...).V2()} })
	x.documents[route{"/openapi/v2", openapi.V2Protobuf}] = sync.OnceValue(func() Document {
		return Document{openapi.V2Protobuf, describe(all...).V2AsProtobuf()}
	})
}

func describe(versions ...*groupVersion) *openapi.API {
	api := &openapi.API{Version: release.GitVersion, Models: openapi.Models{}}
	for _, v := range versions {
		for _, r := range v.resources {
			collection := v.path() + "/" + r.Resource
			if r.Namespaced {
				collection = v.path() + "/namespaces/{namespace}/" + r.Resource
			}
			api.Resources = append(api.Resources, openapi.Resource{Collection: collection, Kind: r.GVK, Verbs: r.Verbs, Custom: r.Custom, Model: r.AddModel(api.Models)})
		}
	}
	return api
}
