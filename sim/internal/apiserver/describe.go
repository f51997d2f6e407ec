package apiserver

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/apiserver/discovery"
	"github.com/reconsim/reconsim/sim/internal/apiserver/openapi"
)

// describe answers the paths that name no resource.
func (s *Server) describe(r *Request) *Response {
	document, ok := s.index(r.Path).Get(r.Path, r.Accept)
	switch {
	case !ok && (strings.HasPrefix(r.Path, "/metrics") || strings.HasPrefix(r.Path, "/debug") || strings.HasPrefix(r.Path, "/logs")):
		return ErrorResponse(r, notModelled(r.Path))
	case !ok:
		return ErrorResponse(r, noSuchPath())
	case r.Method != "" && r.Method != http.MethodGet && r.Method != http.MethodHead:
		return ErrorResponse(r, noSuchMethod())
	}
	return &Response{Code: http.StatusOK, ContentType: document.ContentType, Body: document.Body}
}

func newIndex(endpoints []*endpoint) *discovery.Index {
	var resources []discovery.Resource
	for _, e := range endpoints {
		if !e.served() {
			continue
		}
		resource := discovery.Resource{Kind: e.kind, Custom: e.custom != nil, AddModel: e.addModel}
		for _, s := range e.subresources() {
			resource.Subresources = append(resource.Subresources, discovery.Subresource{Name: s.name, Kind: s.typ.GVK, Verbs: s.verbs})
		}
		resources = append(resources, resource)
	}
	return discovery.New(resources)
}

func (e *endpoint) addModel(models openapi.Models) string {
	if e.custom != nil {
		return e.custom.AddModel(models)
	}
	return models.AddType(e.kind.GVK, reflect.TypeOf(e.kind.New()).Elem())
}
