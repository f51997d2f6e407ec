package pod

import (
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/sim/internal/memnet"
)

// Route sends a request to the cluster or to a fake. Any other goes to the Pod's own network.
func (c *container) Route(request *http.Request) http.RoundTripper {
	name := strings.TrimSuffix(strings.TrimSuffix(request.URL.Hostname(), "."), ".cluster.local")
	if name == apiServer || name == "kubernetes.default" {
		return memnet.Transport(c.askCluster)
	}
	return c.fakeFor(name, request.URL)
}

func (c *container) askCluster(request *http.Request) (*http.Response, error) {
	response, err := c.console.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Request = request
	if request.Method == http.MethodGet && strings.Contains(request.URL.RawQuery, "watch=") {
		c.watching.Store(true)
	}
	if c.Listed != nil && request.Method == http.MethodGet {
		if listing, ok := listingOf(request.URL.Path); ok {
			listing.Unknown = response.StatusCode == http.StatusNotFound
			c.Listed(listing)
		}
	}
	if c.Homeless != nil && request.Method == http.MethodPost && response.StatusCode == http.StatusNotFound {
		if listing, ok := listingOf(request.URL.Path); ok && listing.Namespace != "" {
			c.Homeless(listing.Namespace)
		}
	}
	return response, nil
}

// listingOf reads the path of a collection.
func listingOf(path string) (listing deployed.Listing, ok bool) {
	parts := strings.Split(strings.Trim(strings.Replace(path, "/api/", "/apis//", 1), "/"), "/")
	if len(parts) == 6 && parts[3] == "namespaces" {
		listing.Namespace = parts[4]
	} else if len(parts) != 4 {
		return listing, false
	}
	listing.Resource = schema.GroupResource{Group: parts[1], Resource: parts[len(parts)-1]}
	return listing, parts[0] == "apis"
}
