package server

import (
	"crypto/rand"
	"crypto/sha256"
	"net/http"
	"strings"
	"sync"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

// users are those who hold a token that the server gave out, other than a service account's.
type users struct {
	byDigest sync.Map
}

func (u *users) add(token string, user rbac.User) {
	u.byDigest.Store(sha256.Sum256([]byte(token)), &user.UserInfo)
}

// authenticate returns who sent a request, or nil.
func (u *users) authenticate(r *http.Request, api *apiserver.Server) *authenticationv1.UserInfo {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	if user, ok := u.byDigest.Load(sha256.Sum256([]byte(token))); ok {
		return user.(*authenticationv1.UserInfo)
	}
	if review := api.ReviewToken(token); review.Authenticated {
		return &review.User
	}
	return nil
}

// AddUser returns the client configuration of a new user, who may do what the cluster's roles grant.
func (s *Server) AddUser(name string, groups ...string) *rest.Config {
	config := s.Config()
	config.BearerToken = rand.Text()
	s.users.add(config.BearerToken, rbac.Named(name, groups...))
	return config
}
