package apiserver

import (
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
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
}

// serveToken issues a JWT with the usual claims. It is unsigned, and opens nothing.
func (c *call) serveToken() (*Response, error) {
	sent, err := c.decode(tokenType)
	if err != nil {
		return nil, err
	}
	if sent, err = c.admitAction(sent); err != nil {
		return nil, err
	}
	if _, err := c.get(); err != nil {
		return nil, err
	}
	request := sent.(*authenticationv1.TokenRequest)
	lifetime := ptr.Deref(request.Spec.ExpirationSeconds, defaultTokenLifetime)
	if lifetime < minTokenLifetime || lifetime > maxTokenLifetime {
		invalid := field.Invalid(field.NewPath("spec", "expirationSeconds"), lifetime, "may not specify a duration less than 10 minutes or larger than 2^32 seconds")
		return nil, apierrors.NewInvalid(tokenType.GVK.GroupKind(), "", field.ErrorList{invalid})
	}
	request.Name, request.CreationTimestamp, request.Spec.ExpirationSeconds = c.name, timestamp(), &lifetime
	issue(request)
	return c.respond(http.StatusCreated, &codec.Document{Object: request})
}

func issue(request *authenticationv1.TokenRequest) {
	if len(request.Spec.Audiences) == 0 {
		request.Spec.Audiences = []string{tokenIssuer}
	}
	expiry := request.CreationTimestamp.Add(time.Duration(*request.Spec.ExpirationSeconds) * time.Second)
	claims := tokenClaims{
		Audience: request.Spec.Audiences, Expiry: expiry.Unix(), IssuedAt: request.CreationTimestamp.Unix(), Issuer: tokenIssuer,
		Subject: "system:serviceaccount:" + request.Namespace + ":" + request.Name,
	}
	encode := base64.RawURLEncoding.EncodeToString
	token := strings.Join([]string{encode([]byte(`{"alg":"RS256"}`)), encode(codec.MarshalJSON(claims)), encode([]byte("simulated"))}, ".")
	request.Status = authenticationv1.TokenRequestStatus{Token: token, ExpirationTimestamp: metav1.NewTime(expiry)}
}
