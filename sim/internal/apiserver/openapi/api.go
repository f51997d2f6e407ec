package openapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// An API is what one OpenAPI document describes.
type API struct {
	Version   string
	Models    Models
	Resources []Resource
}

// A Resource is one served version of a kind.
type Resource struct {
	// Collection is the path of the objects, with {namespace} in it if they have one.
	Collection string
	Kind       schema.GroupVersionKind
	Verbs      []string
	Custom     bool
	Model      string
}

// An action is how a verb appears in a document.
type action struct {
	method, name string
	onObject     bool
	query        []string
}

var (
	writeQuery = []string{"dryRun", "fieldManager", "fieldValidation"}
	listQuery  = []string{"continue", "fieldSelector", "labelSelector", "limit", "resourceVersion", "watch"}
	actions    = map[string]action{
		"list":             {http.MethodGet, "list", false, listQuery},
		"create":           {http.MethodPost, "post", false, writeQuery},
		"deletecollection": {http.MethodDelete, "deletecollection", false, []string{"dryRun", "fieldSelector", "labelSelector"}},
		"get":              {http.MethodGet, "get", true, nil},
		"update":           {http.MethodPut, "put", true, writeQuery},
		"patch":            {http.MethodPatch, "patch", true, append([]string{"force"}, writeQuery...)},
		"delete":           {http.MethodDelete, "delete", true, []string{"dryRun", "gracePeriodSeconds", "propagationPolicy"}},
	}
)

// eachAction visits what can be done with each resource.
func (a *API) eachAction(visit func(path string, r Resource, do action)) {
	for _, r := range a.Resources {
		for _, verb := range r.Verbs {
			if do, ok := actions[verb]; ok && do.onObject {
				visit(r.Collection+"/{name}", r, do)
			} else if ok {
				visit(r.Collection, r, do)
			}
		}
	}
}

func (do action) extensions(r Resource) spec.VendorExtensible {
	return spec.VendorExtensible{Extensions: spec.Extensions{"x-kubernetes-action": do.name, kindExtension: kindValue(r.Kind)}}
}

// bodyTypes returns the media types of the action's body, if it has one.
func (do action) bodyTypes(r Resource) []string {
	patches := []string{string(types.ApplyYAMLPatchType), string(types.JSONPatchType), string(types.MergePatchType)}
	switch {
	case do.method == http.MethodPost || do.method == http.MethodPut:
		return []string{"application/json"}
	case do.method != http.MethodPatch:
		return nil
	case r.Custom:
		return patches
	}
	return append(patches, string(types.StrategicMergePatchType))
}

func pathParameters(path string) (names []string) {
	for _, name := range []string{"namespace", "name"} {
		if strings.Contains(path, "{"+name+"}") {
			names = append(names, name)
		}
	}
	return names
}

func (a *API) info() *spec.Info {
	return &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: a.Version}}
}

// V3 returns the OpenAPI 3 document as JSON.
func (a *API) V3() []byte {
	paths := map[string]*spec3.Path{}
	a.eachAction(func(path string, r Resource, do action) {
		if paths[path] == nil {
			paths[path] = &spec3.Path{PathProps: spec3.PathProps{Parameters: parametersV3("path", pathParameters(path))}}
		}
		p := paths[path]
		*byMethod(do.method, &p.Get, &p.Post, &p.Put, &p.Patch, &p.Delete) = do.v3(r)
	})
	return marshal(&spec3.OpenAPI{Version: "3.0.0", Info: a.info(), Paths: &spec3.Paths{Paths: paths}, Components: &spec3.Components{Schemas: a.Models}})
}

func (do action) v3(r Resource) *spec3.Operation {
	content := func(mediaTypes ...string) map[string]*spec3.MediaType {
		all := map[string]*spec3.MediaType{}
		for _, name := range mediaTypes {
			all[name] = &spec3.MediaType{MediaTypeProps: spec3.MediaTypeProps{Schema: spec.RefSchema(referencePrefix + r.Model)}}
		}
		return all
	}
	ok := &spec3.Response{ResponseProps: spec3.ResponseProps{Description: "OK"}}
	if do.onObject && do.method != http.MethodDelete {
		ok.Content = content("application/json")
	}
	operation := &spec3.Operation{VendorExtensible: do.extensions(r)}
	operation.Parameters = parametersV3("query", do.query)
	operation.Responses = &spec3.Responses{ResponsesProps: spec3.ResponsesProps{StatusCodeResponses: map[int]*spec3.Response{http.StatusOK: ok}}}
	if mediaTypes := do.bodyTypes(r); mediaTypes != nil {
		operation.RequestBody = &spec3.RequestBody{RequestBodyProps: spec3.RequestBodyProps{Required: true, Content: content(mediaTypes...)}}
	}
	return operation
}

func parametersV3(in string, names []string) (all []*spec3.Parameter) {
	for _, name := range names {
		all = append(all, &spec3.Parameter{ParameterProps: spec3.ParameterProps{Name: name, In: in, Required: in == "path", Schema: spec.StringProperty()}})
	}
	return all
}

func byMethod[T any](method string, get, post, put, patch, del T) T {
	return map[string]T{http.MethodGet: get, http.MethodPost: post, http.MethodPut: put, http.MethodPatch: patch, http.MethodDelete: del}[method]
}

func marshal(document json.Marshaler) []byte {
	data, err := document.MarshalJSON()
	if err != nil {
		panic(fmt.Sprintf("encoding an OpenAPI document: %v", err))
	}
	return data
}
