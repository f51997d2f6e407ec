package apiserver

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/lru"
)

// MaxBody is the size of the largest request body, as on the real server.
const MaxBody = 3 << 20

// A Request is an HTTP request in the API's terms.
type Request struct {
	// Verb is get, list, watch, create, update, patch, delete or deletecollection,
	// and "" for discovery and the other paths that name no resource.
	Verb string
	GVR  schema.GroupVersionResource
	// Namespace is "" for a request about a Namespace object, and Name is "" for most creates.
	Namespace, Name, Subresource string
	Method, Path                 string
	Query                        url.Values
	ContentType, Accept          string
	Body                         []byte
	By                           Writer
	// AsOf, if set, is the past version from which a list with resourceVersion=0 is answered.
	AsOf uint64
	// Caller, if set, is the authenticated user who sent the request, and who is held to the cluster's roles.
	Caller *authenticationv1.UserInfo
	// As is the user whom the caller asks to impersonate, or nil.
	As *authenticationv1.UserInfo

	// selected is the one name that the field selector of a list or a watch asks for.
	selected string
}

// ParseRequest reads and closes the request's body. Its error is a StatusError, for ErrorResponse.
func ParseRequest(h *http.Request) (*Request, error) {
	r := &Request{Method: h.Method, Path: h.URL.Path, ContentType: h.Header.Get("Content-Type"), Accept: h.Header.Get("Accept")}
	if h.URL.RawQuery != "" {
		r.Query = h.URL.Query()
	}
	if r.By.Manager = r.Query.Get("fieldManager"); r.By.Manager == "" {
		r.By.Manager = managerOf(h.UserAgent())
	}
	r.As = impersonated(h.Header)
	r.parsePath()
	var err error
	r.Body, err = readBody(h)
	return r, err
}

func readBody(h *http.Request) ([]byte, error) {
	if h.Body == nil || h.Body == http.NoBody {
		return nil, nil
	}
	defer h.Body.Close()
	body := bytes.NewBuffer(make([]byte, 0, min(max(h.ContentLength, 0), MaxBody)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(h.Body, MaxBody+1)); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("reading the body: %v", err))
	}
	if body.Len() > MaxBody {
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d", MaxBody))
	}
	return body.Bytes(), nil
}

// managerOf names a client by the printable start of its User-Agent.
func managerOf(userAgent string) string {
	name, _, _ := strings.Cut(userAgent, "/")
	name = strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, name)
	return strings.ToValidUTF8(name[:min(len(name), validation.FieldManagerMaxLength)], "")
}

var paths = request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// A target is all of a request that bears on its verb and its name.
type target struct{ method, path, query string }

// targets remembers what the library has made of each, since every run asks for the same.
var targets = lru.New(4096)

func (t target) info() *request.RequestInfo {
	if known, ok := targets.Get(t); ok {
		return known.(*request.RequestInfo)
	}
	info, err := paths.NewRequestInfo(&http.Request{Method: t.method, URL: &url.URL{Path: t.path, RawQuery: t.query}})
	if err != nil {
		return &request.RequestInfo{}
	}
	targets.Add(t, info)
	return info
}

func (r *Request) parsePath() {
	t := target{method: cmp.Or(r.Method, http.MethodGet), path: r.Path}
	if len(r.Query) > 0 {
		t.query = url.Values{"watch": r.Query["watch"], "fieldSelector": r.Query["fieldSelector"]}.Encode()
	}
	info := t.info()
	if !info.IsResourceRequest {
		return
	}
	r.Verb = cmp.Or(info.Verb, strings.ToLower(r.Method))
	r.GVR = schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource}
	r.Namespace, r.Name, r.Subresource = info.Namespace, info.Name, info.Subresource
	if info.Resource == namespaces.Resource && info.Namespace == info.Name {
		r.Namespace = ""
	}
	if len(info.Parts) == 1 {
		r.Name, r.selected = "", info.Name
	}
}

// impersonated returns the user that a request's headers ask for, or nil.
func impersonated(header http.Header) *authenticationv1.UserInfo {
	var extra map[string]authenticationv1.ExtraValue
	for name, values := range header {
		if key, ok := strings.CutPrefix(name, authenticationv1.ImpersonateUserExtraHeaderPrefix); ok {
			if extra == nil {
				extra = map[string]authenticationv1.ExtraValue{}
			}
			unescaped, _ := url.PathUnescape(strings.ToLower(key))
			extra[cmp.Or(unescaped, key)] = values
		}
	}
	name, uid, groups := header.Get(authenticationv1.ImpersonateUserHeader), header.Get(authenticationv1.ImpersonateUIDHeader), header[authenticationv1.ImpersonateGroupHeader]
	if name == "" && uid == "" && groups == nil && extra == nil {
		return nil
	}
	return &authenticationv1.UserInfo{Username: name, UID: uid, Groups: groups, Extra: extra}
}
