package apiserver

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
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
	r.By.User = h.Header.Get("Impersonate-User")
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

// parsePath reads /api/VERSION/ or /apis/GROUP/VERSION/, then [watch/][namespaces/NS/]RESOURCE[/NAME[/SUBRESOURCE]].
func (r *Request) parsePath() {
	parts := strings.Split(strings.Trim(r.Path, "/"), "/")
	switch {
	case len(parts) > 2 && parts[0] == "api":
		r.GVR.Version, parts = parts[1], parts[2:]
	case len(parts) > 3 && parts[0] == "apis":
		r.GVR.Group, r.GVR.Version, parts = parts[1], parts[2], parts[3:]
	default:
		return
	}
	watchPath := parts[0] == "watch" && len(parts) > 1
	if watchPath {
		parts = parts[1:]
	}
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		r.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	r.GVR.Resource, r.Name, r.Subresource = parts[0], parts[1], parts[2]
	r.Verb = r.verb(watchPath)
}

func (r *Request) verb(watchPath bool) string {
	switch r.Method {
	case http.MethodGet, http.MethodHead, "":
		return r.readVerb(watchPath)
	case http.MethodPost:
		return "create"
	case http.MethodPut:
		return "update"
	case http.MethodDelete:
		if r.Name == "" {
			return "deletecollection"
		}
	}
	return strings.ToLower(r.Method)
}

func (r *Request) readVerb(watchPath bool) string {
	values := r.Query["watch"]
	watching := len(values) > 0 && values[0] != "0" && !strings.EqualFold(values[0], "false")
	switch {
	case watchPath || watching && r.Name == "":
		return "watch"
	case r.Name == "":
		return "list"
	}
	return "get"
}
