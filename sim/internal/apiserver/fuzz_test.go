package apiserver_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// FuzzServe wants an answer, never a panic, and the stored objects as they were.
func FuzzServe(f *testing.F) {
	targets := []string{deployments, deployments + "/web", deployments + "/web/status", deployments + "/web/scale", widgets, widgets + "/web", widgets + "/web/status"}
	methods := []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodGet}
	contentTypes := []types.PatchType{
		"application/json", "application/yaml", "application/vnd.kubernetes.protobuf",
		types.JSONPatchType, types.MergePatchType, types.StrategicMergePatchType, types.ApplyYAMLPatchType,
	}
	bodies := []string{
		fmt.Sprintf(deployment, "web", 2), fmt.Sprintf(widget, "web", 2), fmt.Sprintf(widgetStatus, 1), "", "null", "[]", `{"metadata":null}`, `{"metadata":7,"kind":"Widget"}`,
		`{"apiVersion":"example.com/v1","kind":"Widget"}`, `{"apiVersion":"example.com/v1","kind":"Widget","metadata":null}`, `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web"},"spec":null}`,
		`[{"op":"replace","path":"","value":null}]`, `[{"op":"add","path":"/spec/x"}]`, `[{"op":"test","path":"/spec"}]`, `[{"op":"remove","path":"/metadata"}]`, `[null]`,
		`{"metadata":{"managedFields":[{"manager":"m","operation":"Update","apiVersion":"x/y/z","fieldsType":"FieldsV1","fieldsV1":{"f:spec":{"k:1":{}}}}]}}`,
		`{"spec":{"template":{"spec":{"containers":[{"name":{"a":1}},null],"$setElementOrder/containers":[{"name":[]},7]}}}}`,
		`{"spec":{"template":{"spec":{"containers":[{"name":["web"]},{"name":["web"]}]}}}}`, `{"metadata":{"finalizers":[[],[]]}}`, `{"$patch":"replace"}`,
	}
	for _, body := range bodies {
		f.Add(body, "fieldManager=m")
	}
	definitions := fixtureDefinitions(f)
	f.Fuzz(func(t *testing.T, body, query string) {
		for _, target := range targets {
			s := apiserver.New(apiserver.Config{Definitions: definitions})
			stored := []*apiserver.Response{
				s.Serve(request("POST", deployments, fmt.Sprintf(deployment, "web", 1))), s.Serve(request("POST", widgets, fmt.Sprintf(widget, "web", 1))),
			}
			for _, method := range methods {
				for _, contentType := range contentTypes {
					r := request(method, target, "{}")
					r.Body, r.ContentType = []byte(body), string(contentType)
					r.Query, _ = url.ParseQuery(query)
					s.Serve(r)
				}
			}
			for _, response := range stored {
				if now := codec.MarshalJSON(response.Object); !bytes.Equal(now, response.Body) {
					t.Fatalf("a stored object changed from\n%s\nto\n%s", response.Body, now)
				}
			}
		}
	})
}
