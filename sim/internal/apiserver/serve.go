package apiserver

import (
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// Serve answers a request, which it leaves unchanged.
func (s *Server) Serve(r *Request) *Response {
	if err := s.authorize(r); err != nil {
		return ErrorResponse(r, err)
	}
	if response := s.aggregate(r); response != nil {
		return response
	}
	if r.Verb == "" {
		return s.describe(r)
	}
	c, through, err := s.route(r)
	if err != nil {
		return ErrorResponse(r, err)
	}
	response, err := through.serve(c)
	if err != nil {
		response = ErrorResponse(r, err)
	}
	response.addWarnings(c.warnings)
	return response
}

// Decode returns the body of a create or an update, pruned and defaulted.
func (s *Server) Decode(r *Request) (runtime.Object, error) {
	_, through, err := s.route(r)
	if err != nil {
		return nil, err
	}
	obj, _, err := through.typ.Decode(r.ContentType, r.Body)
	return obj, err
}

func (s *Server) route(r *Request) (*call, subresource, error) {
	e := s.catalog.Load().endpoints[r.GVR]
	if e == nil || r.Namespace != "" && !e.kind.Namespaced || r.Namespace == "" && e.kind.Namespaced && r.Name != "" {
		return nil, subresource{}, noSuchPath()
	}
	through, ok := e.subresource(r.Subresource)
	switch {
	case !ok && e.custom != nil:
		return nil, through, apierrors.NewNotFound(r.GVR.GroupResource(), r.Name)
	case !ok:
		return nil, through, noSuchPath()
	case !slices.Contains(through.verbs, r.Verb) || !fitsPath(r, e.kind.Namespaced):
		return nil, through, noSuchMethod()
	}
	c := &call{endpoint: e, server: s, by: r.By, verb: r.Verb, subresource: r.Subresource, namespace: r.Namespace, name: r.Name, request: r}
	if e.custom != nil && e.custom.Warning != "" {
		c.warn(e.custom.Warning)
	}
	var err error
	if c.format, err = through.typ.Negotiate(r.Accept); err == nil {
		err = c.parseWriteOptions()
	}
	return c, through, err
}

// fitsPath says whether the path names what the verb works on.
func fitsPath(r *Request, namespaced bool) bool {
	switch r.Verb {
	case "list", "watch":
		return true
	case "create", "deletecollection":
		return (r.Name == "") == (r.Subresource == "") && namespaced == (r.Namespace != "")
	}
	return r.Name != ""
}

// serveObject serves the object itself, and the subresources that read and write all of it.
func (c *call) serveObject() (*Response, error) {
	switch c.verb {
	case "get":
		return c.serveGet()
	case "list":
		return c.serveList()
	case "watch":
		return c.serveWatch()
	case "create":
		return c.serveCreate()
	case "delete":
		return c.serveDelete()
	case "deletecollection":
		return c.serveDeleteCollection()
	}
	change, err := c.parseEdit(c.typ, c.managers[c.subresource], c.converter())
	if err != nil {
		return nil, err
	}
	result, err := c.update(change)
	if err != nil {
		return nil, err
	}
	return c.respond(result.code, result.Document)
}

func (c *call) serveGet() (*Response, error) {
	d, err := c.get()
	if err != nil {
		return nil, err
	}
	return c.respond(http.StatusOK, d)
}

func (c *call) get() (*codec.Document, error) {
	if _, err := c.server.parseVersion(c.request.Query.Get("resourceVersion")); err != nil {
		return nil, err
	}
	stored := c.current()
	if stored == nil {
		return nil, apierrors.NewNotFound(c.resource(), c.name)
	}
	return c.read(stored)
}
