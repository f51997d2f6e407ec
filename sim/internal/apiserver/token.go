package apiserver

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/rbac"
)

const (
	tokenIssuer          = "https://kubernetes.default.svc"
	defaultTokenLifetime = 3600
	minTokenLifetime     = 600
	maxTokenLifetime     = 1 << 32
)

type tokenClaims struct {
	Audience []string `json:"aud"`
	Expiry   int64    `json:"exp"`
	IssuedAt int64    `json:"iat"`
	Issuer   string   `json:"iss"`
	Subject  string   `json:"sub"`
	Cluster  struct {
		Namespace string `json:"namespace"`
		Account   struct {
			Name string    `json:"name"`
			UID  types.UID `json:"uid"`
		} `json:"serviceaccount"`
	} `json:"kubernetes.io"`
}

// serveToken issues a JWT with the usual claims. Only this server can verify it.
func (c *call) serveToken() (*Response, error) {
	sent, err := c.decode(tokenType)
	if err != nil {
		return nil, err
	}
	if sent, err = c.admitAction(sent); err != nil {
		return nil, err
	}
	account, err := c.get()
	if err != nil {
		return nil, err
	}
	request := sent.(*authenticationv1.TokenRequest)
	lifetime := ptr.Deref(request.Spec.ExpirationSeconds, defaultTokenLifetime)
	if lifetime < minTokenLifetime || lifetime > maxTokenLifetime {
		invalid := field.Invalid(field.NewPath("spec", "expirationSeconds"), lifetime, "may not specify a duration less than 10 minutes or larger than 2^32 seconds")
		return nil, apierrors.NewInvalid(tokenType.GVK.GroupKind(), "", field.ErrorList{invalid})
	}
	request.Name, request.CreationTimestamp, request.Spec.ExpirationSeconds = c.name, timestamp(), &lifetime
	c.server.issue(request, account.Object)
	return c.respond(http.StatusCreated, &codec.Document{Object: request})
}

func (s *Server) issue(request *authenticationv1.TokenRequest, account kinds.Object) {
	if len(request.Spec.Audiences) == 0 {
		request.Spec.Audiences = []string{tokenIssuer}
	}
	expiry := request.CreationTimestamp.Add(time.Duration(*request.Spec.ExpirationSeconds) * time.Second)
	claims := tokenClaims{
		Audience: request.Spec.Audiences, Expiry: expiry.Unix(), IssuedAt: request.CreationTimestamp.Unix(), Issuer: tokenIssuer,
		Subject: serviceaccount.MakeUsername(request.Namespace, request.Name),
	}
	claims.Cluster.Namespace, claims.Cluster.Account.Name, claims.Cluster.Account.UID = account.GetNamespace(), account.GetName(), account.GetUID()
	request.Status = authenticationv1.TokenRequestStatus{Token: s.sign(codec.MarshalJSON(claims)), ExpirationTimestamp: metav1.NewTime(expiry)}
}

// sign names the algorithm that clients expect of a cluster, though the signature is a MAC.
func (s *Server) sign(claims []byte) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"alg":"RS256"}`)) + "." + encode(claims)
	mac := hmac.New(sha256.New, s.config.TokenKey)
	mac.Write([]byte(signed))
	return signed + "." + encode(mac.Sum(nil))
}

// ReviewToken says whose a token is. With no audiences, it must be meant for the server itself.
func (s *Server) ReviewToken(token string, audiences ...string) (status authenticationv1.TokenReviewStatus) {
	if len(audiences) == 0 {
		audiences = []string{tokenIssuer}
	}
	claims, err := s.verify(token)
	if err != nil {
		return authenticationv1.TokenReviewStatus{Error: err.Error()}
	}
	shared := slices.DeleteFunc(slices.Clone(claims.Audience), func(audience string) bool { return !slices.Contains(audiences, audience) })
	if len(shared) == 0 {
		return authenticationv1.TokenReviewStatus{Error: fmt.Sprintf("token audiences %q is invalid for the target audiences %q", claims.Audience, audiences)}
	}
	status = authenticationv1.TokenReviewStatus{Authenticated: true, User: rbac.Named(claims.Subject).UserInfo, Audiences: shared}
	status.User.UID = string(claims.Cluster.Account.UID)
	return status
}

func (s *Server) verify(token string) (claims tokenClaims, err error) {
	_, rest, _ := strings.Cut(token, ".")
	middle, _, _ := strings.Cut(rest, ".")
	payload, err := base64.RawURLEncoding.DecodeString(middle)
	if err != nil || !hmac.Equal([]byte(token), []byte(s.sign(payload))) || json.Unmarshal(payload, &claims) != nil {
		return claims, errors.New("invalid bearer token")
	}
	if time.Now().Unix() >= claims.Expiry {
		return claims, errors.New("service account token has expired")
	}
	if account, ok := s.object(serviceAccounts, claims.Cluster.Namespace, claims.Cluster.Account.Name); !ok || account.GetUID() != claims.Cluster.Account.UID {
		return claims, errors.New("service account token has been invalidated")
	}
	return claims, nil
}
