package builtin_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

var mapper = newMapper()

// newMapper knows the built-in kinds, CRDs, and one custom kind.
func newMapper() meta.RESTMapper {
	more := meta.NewDefaultRESTMapper(nil)
	more.Add(schema.FromAPIVersionAndKind("apiextensions.k8s.io/v1", "CustomResourceDefinition"), meta.RESTScopeRoot)
	more.Add(schema.FromAPIVersionAndKind("example.com/v1", "Thing"), meta.RESTScopeNamespace)
	// Both know CRDs where envtest is linked in, since it adds them to client-go's scheme.
	return meta.FirstHitRESTMapper{MultiRESTMapper: meta.MultiRESTMapper{testrestmapper.TestOnlyStaticRESTMapper(scheme.Scheme), more}}
}

// A cluster is a server and its built-in controllers, which move in an order that a seed picks.
// It needs a synctest bubble.
type cluster struct {
	user
	server *apiserver.Server
	set    *builtin.Set
	random *rand.Rand

	// afterWrite, if not nil, sees every change.
	afterWrite func(apiserver.Change)
}

func newCluster(t testing.TB, config builtin.Config) *cluster {
	g := NewWithT(t)
	g.Expect(config.Validate()).To(Succeed())
	definitions, err := apiserver.Load(nil, nil)
	g.Expect(err).NotTo(HaveOccurred())
	c := &cluster{random: rand.New(rand.NewPCG(config.Seed, 0))}
	c.server = apiserver.New(apiserver.Config{Definitions: definitions, Seed: config.Seed, OnChange: c.onChange})
	c.set = builtin.New(c.server, config)
	c.user = newUser(t, &rest.Config{Host: "http://cluster.invalid", Transport: c, QPS: -1}, "default")
	return c
}

func newUser(t testing.TB, config *rest.Config, namespace string) user {
	g := NewWithT(t)
	config = rest.CopyConfig(config)
	config.UserAgent = "user"
	api, err := client.New(config, client.Options{Mapper: mapper})
	g.Expect(err).NotTo(HaveOccurred())
	return user{WithT: g, ctx: context.Background(), api: api, namespace: namespace, kubeletStands: new(bool)}
}

func (c *cluster) onChange(change apiserver.Change) {
	if c.set == nil {
		return
	}
	c.set.Observe(change)
	if c.afterWrite != nil {
		c.afterWrite(change)
	}
}

func (c *cluster) RoundTrip(r *http.Request) (*http.Response, error) {
	request, err := apiserver.ParseRequest(r)
	if err != nil {
		return nil, err
	}
	response := c.server.Serve(request)
	return &http.Response{
		StatusCode: response.Code, Header: http.Header{"Content-Type": {response.ContentType}}, Body: io.NopCloser(bytes.NewReader(response.Body)),
	}, nil
}

// move makes one sync, or else passes time to the next timer that keeps the cluster busy. It
// returns false at rest.
func (c *cluster) move() bool {
	if due := c.due(); len(due) > 0 {
		_ = due[c.random.IntN(len(due))].Sync()
		return true
	}
	wake, _ := c.set.NextWake()
	if !c.set.Busy() {
		return false
	}
	time.Sleep(time.Until(wake))
	return true
}

func (c *cluster) due() (due []*builtin.Actor) {
	for _, actor := range c.set.Actors() {
		if _, ok := actor.Peek(); ok && (actor.Name() != "kubelet" || !*c.kubeletStands) {
			due = append(due, actor)
		}
	}
	return due
}

func (c *cluster) settle() {
	const budget = 1_000_000
	moves := 0
	for moves < budget && c.move() {
		moves++
	}
	c.Expect(moves).To(BeNumerically("<", budget), "the controllers never came to rest")
}

// advance lets time pass while the controllers work, and then settles.
func (c *cluster) advance(d time.Duration) {
	c.pass(d)
	c.settle()
}

func (c *cluster) pass(d time.Duration) {
	c.set.PassTime(d)
	for end := time.Now().Add(d); len(c.due()) > 0 || time.Now().Before(end); {
		if len(c.due()) > 0 {
			c.move()
		} else if wake, ok := c.set.NextWake(); ok && wake.Before(end) {
			time.Sleep(time.Until(wake))
		} else {
			time.Sleep(time.Until(end))
		}
	}
}
