package apiserver_test

import (
	"fmt"
	"testing"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
)

const (
	deployments = "/apis/apps/v1/namespaces/default/deployments"
	deployment  = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"%s","labels":{"app":"web"}},"spec":{"replicas":%d,"selector":{"matchLabels":{"app":"web"}},
		"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"web","image":"web:1","ports":[{"containerPort":80}]}]}}}}`
	widget       = `{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"%s","labels":{"app":"web"},"finalizers":["example.com/cleanup"]},"spec":{"replicas":%d,"value":"x"}}`
	widgetStatus = `{"status":{"observedGeneration":%d,"conditions":[{"type":"Ready","status":"True","reason":"Ready","message":"","lastTransitionTime":"2026-01-01T00:00:00Z"}]}}`
)

func fixtureDefinitions(b testing.TB) *apiserver.Definitions {
	definitions, err := apiserver.Load([]string{fixtureCRDs}, nil)
	if err != nil {
		b.Fatal(err)
	}
	return definitions
}

func BenchmarkNew(b *testing.B) {
	definitions := fixtureDefinitions(b)
	for b.Loop() {
		apiserver.New(apiserver.Config{Definitions: definitions})
	}
}

func BenchmarkWrites(b *testing.B) {
	for _, kind := range []struct{ name, path, body string }{{"Deployment", deployments, deployment}, {"Widget", widgets, widget}} {
		measure := func(name, method, target string, body func(i int) string) {
			b.Run(kind.name+"/"+name, func(b *testing.B) {
				s := apiserver.New(apiserver.Config{Definitions: fixtureDefinitions(b), HistoryLimit: 100})
				s.Serve(request("PATCH", kind.path+"/web?fieldManager=user", fmt.Sprintf(kind.body, "web", 0)))
				r := request(method, kind.path+target, "{}")
				for i := 1; b.Loop(); i++ {
					r.Body = []byte(body(i))
					if err := s.Serve(r).Err; err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		measure("create", "POST", "", func(i int) string { return fmt.Sprintf(kind.body, fmt.Sprint("web-", i), 1) })
		measure("merge", "PATCH", "/web", func(i int) string { return fmt.Sprintf(`{"spec":{"replicas":%d}}`, i) })
		measure("status", "PATCH", "/web/status", func(i int) string { return fmt.Sprintf(widgetStatus, i) })
		measure("apply", "PATCH", "/web?fieldManager=user", func(i int) string { return fmt.Sprintf(kind.body, "web", i) })
		measure("reapply", "PATCH", "/web?fieldManager=user", func(int) string { return fmt.Sprintf(kind.body, "web", 0) })
	}
}
