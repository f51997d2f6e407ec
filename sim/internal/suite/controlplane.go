package suite

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/reconsim/reconsim/internal/exact/hook"
	"github.com/reconsim/reconsim/internal/modelled"
	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// firstPort is below those that the network picks by itself.
const firstPort = 20000

// controlPlanes stand in for the programs that envtest starts. An etcd is a cluster,
// which is made when its first API server starts and outlives that.
type controlPlanes struct {
	process *process

	mu    sync.Mutex
	ports int
	made  uint64
	// clusters are by the URL of their etcd, and servers by their address.
	clusters map[string]cluster
	servers  map[string]*server
}

func (c *controlPlanes) install() {
	c.clusters, c.servers = map[string]cluster{}, map[string]*server{}
	hook.Named[func([]string) error](protocol.Start).Set(c.start)
	hook.Named[func([]string)](protocol.Stop).Set(c.stop)
	hook.Named[func(string) (int, string)](protocol.Port).Set(c.suggestPort)
	hook.Named[func(string)](protocol.Download).Set(c.download)
	hook.Named[func()](protocol.Existing).Set(func() {
		c.process.say("UseExistingCluster cannot be honoured, unless that cluster is another Environment of this process")
	})
	hook.Route.Set(c.route)
}

func (c *controlPlanes) suggestPort(host string) (int, string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ports++
	if host == "localhost" {
		host = ""
	}
	return firstPort + c.ports, cmp.Or(host, "127.0.0.1")
}

func (c *controlPlanes) download(version string) {
	if version != "" && !strings.HasPrefix(strings.TrimPrefix(version, "v"), modelled.Release) {
		c.process.say("DownloadBinaryAssetsVersion %s cannot be honoured: the simulated cluster is Kubernetes %s", version, modelled.Release)
	}
}

func (c *controlPlanes) start(args []string) error {
	given := parseFlags(args)
	if given.etcd() == "" {
		return nil
	}
	for _, flag := range given.unhonoured() {
		c.process.say("the API server's flag %s cannot be honoured: the simulated cluster behaves as Kubernetes %s does by default", flag, modelled.Release)
	}
	s, err := newServer(c.process, given)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.servers[given.last("secure-port")] != nil {
		return errors.New("another API server has the port " + given.last("secure-port"))
	}
	if c.clusters[given.etcd()] == nil {
		c.made++
		c.clusters[given.etcd()] = c.process.newCluster(apiserver.Config{
			Seed: schedule.Mix(c.process.Seed, c.made), Bootstrap: true, TokenKey: []byte(given.etcd()),
			NoServiceAccounts: given.disables("ServiceAccount"), Remote: (&webhookClient{}).call,
		})
	}
	s.cluster, c.servers[given.last("secure-port")] = c.clusters[given.etcd()], s
	return nil
}

func (c *controlPlanes) stop(args []string) {
	given := parseFlags(args)
	c.mu.Lock()
	s, stored := c.servers[given.last("secure-port")], c.clusters[given.last("listen-client-urls")]
	delete(c.servers, given.last("secure-port"))
	delete(c.clusters, given.last("listen-client-urls"))
	c.mu.Unlock()
	if s != nil {
		s.stop()
	}
	if stored != nil {
		stored.stop()
	}
}

// route takes the requests for an API server off the network.
func (c *controlPlanes) route(transport *http.Transport, request *http.Request) http.RoundTripper {
	if s := c.serverAt(request.URL.Host); s != nil {
		return connection{s, transport}
	}
	return nil
}

func (c *controlPlanes) serverAt(address string) *server {
	host, port, _ := net.SplitHostPort(address)
	if !c.process.network.Owns(host) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.servers[port]
}
