package suite

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// A cluster answers the requests of an environment.
type cluster interface {
	api() *apiserver.Server
	// operators returns what takes the request if an operator under test has made it, or nil.
	operators(*http.Request) http.RoundTripper
	// serve returns when the request is answered. A watch lasts as long as open does.
	serve(ctx, open context.Context, request *apiserver.Request) (*http.Response, error)
	stop()
}

// A server is one start of kube-apiserver: it knows who is asking.
type server struct {
	process *process
	cluster cluster
	clients *x509.CertPool
	open    context.Context
	stop    context.CancelFunc
	// users remembers whose each client certificate is.
	users sync.Map
}

func newServer(p *process, given flags) (*server, error) {
	s := &server{process: p, clients: x509.NewCertPool()}
	if file := given.last("client-ca-file"); file != "" {
		authority, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		s.clients.AppendCertsFromPEM(authority)
	}
	s.open, s.stop = context.WithCancel(context.Background())
	return s, nil
}

// A connection carries requests to a server without encoding them for a wire.
type connection struct {
	*server
	transport *http.Transport
}

func (c connection) RoundTrip(request *http.Request) (*http.Response, error) {
	if scheduler := c.cluster.operators(request); scheduler != nil {
		return scheduler.RoundTrip(request)
	}
	parsed, err := apiserver.ParseRequest(request)
	if parsed.Caller = c.authenticate(request); parsed.Caller == nil {
		err = apierrors.NewUnauthorized("Unauthorized")
	}
	if err != nil {
		return world.HTTP(apiserver.ErrorResponse(parsed, err)), nil
	}
	response, err := c.cluster.serve(request.Context(), c.open, parsed)
	if err == nil {
		response.Request = request
	}
	return response, err
}

// authenticate returns nil for credentials that are not this server's.
func (c connection) authenticate(request *http.Request) *authenticationv1.UserInfo {
	certificate := clientCertificate(c.transport.TLSClientConfig)
	if owner := c.ownerOf(certificate); owner != nil {
		return owner
	}
	if token, ok := strings.CutPrefix(request.Header.Get("Authorization"), "Bearer "); ok {
		if review := c.cluster.api().ReviewToken(token); review.Authenticated {
			return &review.User
		}
	} else if certificate == nil {
		return &authenticationv1.UserInfo{Username: user.Anonymous, Groups: []string{user.AllUnauthenticated}}
	}
	return nil
}

func clientCertificate(config *tls.Config) []byte {
	if config == nil {
		return nil
	}
	offered := config.Certificates
	if config.GetClientCertificate != nil {
		if chosen, err := config.GetClientCertificate(&tls.CertificateRequestInfo{}); err == nil {
			offered = []tls.Certificate{*chosen}
		}
	}
	if len(offered) == 0 || len(offered[0].Certificate) == 0 {
		return nil
	}
	return offered[0].Certificate[0]
}

func (s *server) ownerOf(encoded []byte) *authenticationv1.UserInfo {
	if known, ok := s.users.Load(string(encoded)); ok {
		return known.(*authenticationv1.UserInfo)
	}
	certificate, err := x509.ParseCertificate(encoded)
	if err == nil {
		_, err = certificate.Verify(x509.VerifyOptions{Roots: s.clients, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	}
	if err != nil {
		return nil
	}
	owner := &authenticationv1.UserInfo{Username: certificate.Subject.CommonName, Groups: append(certificate.Subject.Organization, user.AllAuthenticated)}
	s.users.Store(string(encoded), owner)
	return owner
}

// A webhookClient calls webhooks over the suite's network.
type webhookClient struct{ byAuthority sync.Map }

func (c *webhookClient) call(request *http.Request, caBundle []byte) (*http.Response, error) {
	transport, ok := c.byAuthority.Load(string(caBundle))
	if !ok {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(caBundle) {
			return nil, errors.New("tls: failed to verify certificate: x509: certificate signed by unknown authority")
		}
		transport, _ = c.byAuthority.LoadOrStore(string(caBundle), &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}})
	}
	return transport.(*http.Transport).RoundTrip(request)
}
