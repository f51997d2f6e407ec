package openapi

import (
	"fmt"
	"net/http"
	"strings"

	gnostic "github.com/google/gnostic-models/openapiv2"
	"google.golang.org/protobuf/proto"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// V2Protobuf is the media type in which client-go asks for the OpenAPI 2 document.
const V2Protobuf = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"

// V2 returns the OpenAPI 2 document as JSON. Helm and parts of kubectl still read it.
func (a *API) V2() []byte {
	paths := map[string]spec.PathItem{}
	a.eachAction(func(path string, r Resource, do action) {
		p := paths[path]
		p.Parameters = parametersV2("path", pathParameters(path))
		*byMethod(do.method, &p.Get, &p.Post, &p.Put, &p.Patch, &p.Delete) = do.v2(r)
		paths[path] = p
	})
	definitions := spec.Definitions{}
	for name, model := range a.Models {
		definitions[name] = downgrade(model)
	}
	return marshal(&spec.Swagger{SwaggerProps: spec.SwaggerProps{Swagger: "2.0", Info: a.info(), Paths: &spec.Paths{Paths: paths}, Definitions: definitions}})
}

// V2AsProtobuf returns the same document as V2.
func (a *API) V2AsProtobuf() []byte {
	document, err := gnostic.ParseDocument(a.V2())
	var data []byte
	if err == nil {
		data, err = proto.Marshal(document)
	}
	if err != nil {
		panic(fmt.Sprintf("encoding an OpenAPI document as protobuf: %v", err))
	}
	return data
}

func (do action) v2(r Resource) *spec.Operation {
	ok := map[int]spec.Response{http.StatusOK: {ResponseProps: spec.ResponseProps{Description: "OK"}}}
	return &spec.Operation{VendorExtensible: do.extensions(r), OperationProps: spec.OperationProps{
		Consumes: do.bodyTypes(r), Parameters: parametersV2("query", do.query),
		Responses: &spec.Responses{ResponsesProps: spec.ResponsesProps{StatusCodeResponses: ok}},
	}}
}

func parametersV2(in string, names []string) (all []spec.Parameter) {
	for _, name := range names {
		all = append(all, spec.Parameter{ParamProps: spec.ParamProps{Name: name, In: in, Required: in == "path"}, SimpleSchema: spec.SimpleSchema{Type: "string"}})
	}
	return all
}

// downgrade keeps of a schema what version 2 can say without refusing a valid object.
func downgrade(s *spec.Schema) spec.Schema {
	out := spec.Schema{VendorExtensible: s.VendorExtensible, SchemaProps: spec.SchemaProps{Description: s.Description}}
	open, _ := s.Extensions.GetBool("x-kubernetes-preserve-unknown-fields")
	switch {
	case len(s.AllOf) == 1 && s.AllOf[0].Ref.String() != "":
		out.Ref = spec.MustCreateRef("#/definitions/" + strings.TrimPrefix(s.AllOf[0].Ref.String(), referencePrefix))
	case len(s.OneOf) > 0 && len(s.Type) == 0:
		out.Typed("string", s.Format)
	case !open && !s.Nullable:
		out.Type, out.Format = s.Type, s.Format
		downgradeChildren(&out, s)
	}
	return out
}

func downgradeChildren(out, s *spec.Schema) {
	for name, property := range s.Properties {
		out.SetProperty(name, downgrade(&property))
	}
	if s.Items != nil && s.Items.Schema != nil {
		item := downgrade(s.Items.Schema)
		out.Items = &spec.SchemaOrArray{Schema: &item}
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		value := downgrade(s.AdditionalProperties.Schema)
		out.AdditionalProperties = &spec.SchemaOrBool{Allows: true, Schema: &value}
	}
}
