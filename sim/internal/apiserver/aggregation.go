package apiserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	aggregationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1/helper"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/discovery"
	"github.com/reconsim/reconsim/sim/internal/apiserver/webhook"
)

const (
	probeTimeout = 5 * time.Second
	proxyTimeout = time.Minute
)

// A delegate is an APIService that names a Service.
type delegate struct{ *aggregationv1.APIService }

func (d delegate) groupVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: d.Spec.Group, Version: d.Spec.Version}
}

func (d delegate) path() string { return "/apis/" + d.groupVersion().String() }

func (d delegate) available() bool {
	return helper.IsAPIServiceConditionTrue(d.APIService, aggregationv1.Available)
}

// findDelegates must be called with the lock held.
func (s *Server) findDelegates() {
	var found []delegate
	for _, service := range typed[*aggregationv1.APIService](s.objectsLocked(apiServices, "")) {
		if service.Spec.Service != nil && service.Spec.Group != "" && service.Spec.Group != apiServices.Group {
			found = append(found, delegate{service})
		}
	}
	s.delegated.Store(&found)
}

func (s *Server) delegates() []delegate {
	if all := s.delegated.Load(); all != nil {
		return *all
	}
	return nil
}

// StaleGroups returns the group versions whose discovery fails, because their APIService is not available.
func (s *Server) StaleGroups() (stale []schema.GroupVersion) {
	for _, d := range s.delegates() {
		if !d.available() {
			stale = append(stale, d.groupVersion())
		}
	}
	return stale
}

// aggregate answers a request for a delegated group version, and returns nil for any other.
func (s *Server) aggregate(r *Request) *Response {
	for _, d := range s.delegates() {
		if r.Path == d.path() || strings.HasPrefix(r.Path, d.path()+"/") {
			response, err := s.delegate(d, r)
			if err != nil {
				return ErrorResponse(r, err)
			}
			return response
		}
	}
	return nil
}

func (s *Server) delegate(d delegate, r *Request) (*Response, error) {
	_, served := s.answered.Load(d.UID)
	switch {
	case !d.available():
		return nil, apierrors.NewServiceUnavailable("service unavailable")
	case !served && r.Verb == "":
		empty := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{Kind: "APIResourceList", APIVersion: "v1"}, GroupVersion: d.groupVersion().String(), APIResources: []metav1.APIResource{}}
		return &Response{Code: http.StatusOK, ContentType: codec.JSON.Media, Body: codec.MarshalJSON(empty)}, nil
	case !served:
		return nil, notModelled(fmt.Sprintf("the server of %s: no container runs, and no handler is registered at /apis/%s/", d.groupVersion(), d.Spec.Group))
	case r.Verb == "watch":
		return nil, notModelled("watches through the APIService " + d.Name)
	}
	response, err := s.forward(d, r, proxyTimeout)
	if err != nil {
		return nil, apierrors.NewServiceUnavailable("error trying to reach service: " + err.Error())
	}
	return response, nil
}

// forward sends a request to a delegate's server, in the name of its user.
func (s *Server) forward(d delegate, r *Request, timeout time.Duration) (*Response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	ref := d.Spec.Service
	host, port := ref.Name+"."+ref.Namespace+".svc", strconv.Itoa(int(*ref.Port))
	target := url.URL{Scheme: "https", Host: net.JoinHostPort(cmp.Or(s.externalName(d), host), port), Path: r.Path, RawQuery: r.Query.Encode()}
	request, err := http.NewRequestWithContext(ctx, r.Method, target.String(), bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	user := s.userOf(r.By, r)
	request.Host = net.JoinHostPort(host, port)
	request.Header = http.Header{"Content-Type": {r.ContentType}, "Accept": {r.Accept}, "X-Remote-User": {user.Username}, "X-Remote-Group": user.Groups}
	bundle := d.Spec.CABundle
	if d.Spec.InsecureSkipTLSVerify {
		bundle = []byte(webhook.AnyCertificate)
	}
	answer, err := s.caller(request, bundle)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	response := &Response{Code: answer.StatusCode, ContentType: answer.Header.Get("Content-Type")}
	response.Body, err = io.ReadAll(answer.Body)
	if response.Code >= http.StatusBadRequest {
		response.Err = apierrors.NewGenericServerResponse(response.Code, r.Method, r.GVR.GroupResource(), r.Name, string(response.Body), 0, true)
	}
	return response, err
}

// externalName returns the host that a delegate's Service is another name for, or "".
func (s *Server) externalName(d delegate) string {
	if service, ok := s.object(services, d.Spec.Service.Namespace, d.Spec.Service.Name); ok && service.(*corev1.Service).Spec.Type == corev1.ServiceTypeExternalName {
		return service.(*corev1.Service).Spec.ExternalName
	}
	return ""
}

// probe asks a delegate's server for its resources.
func (s *Server) probe(d delegate) ([]metav1.APIResource, error) {
	response, err := s.forward(d, &Request{Method: http.MethodGet, Path: d.path(), Accept: codec.JSON.Media, By: Writer{User: "system:kube-aggregator"}}, probeTimeout)
	if err != nil {
		return nil, err
	}
	var list metav1.APIResourceList
	if response.Code != http.StatusOK {
		return nil, errors.New("bad status " + strconv.Itoa(response.Code))
	}
	err = json.Unmarshal(response.Body, &list)
	return list.APIResources, err
}

// index returns the documents among which to look for a path.
func (s *Server) index(path string) *discovery.Index {
	index := s.catalog.Load().index()
	var remotes []discovery.Remote
	for _, d := range s.delegates() {
		if !strings.HasPrefix(d.path(), strings.TrimSuffix(path, "/")+"/") {
			continue
		}
		remotes = append(remotes, discovery.Remote{GroupVersion: d.groupVersion(), Resources: func() ([]metav1.APIResource, bool) {
			if _, served := s.answered.Load(d.UID); !served || !d.available() {
				return nil, d.available()
			}
			resources, err := s.probe(d)
			return resources, err == nil
		}})
	}
	if remotes == nil {
		return index
	}
	return index.With(remotes)
}
