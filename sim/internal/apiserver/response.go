package apiserver

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

var statusType = metav1.TypeMeta{Kind: "Status", APIVersion: "v1"}

// A Response is the answer to a Request.
type Response struct {
	Code        int
	ContentType string
	// Header holds Warning and Retry-After, and is nil if there is neither.
	Header http.Header
	// Body is shared with other responses, and must not be changed.
	Body []byte
	// Err is the StatusError that Body encodes, if the request failed.
	Err error
	// Denied is set if the request failed because its caller's own roles do not allow it.
	Denied *Denial
	// Object is the object that was read or written, if there is one, in the request's version.
	Object kinds.Object
	// Watch takes the place of Body for a watch that has begun.
	Watch *Watch
}

// ErrorResponse encodes an error as a Status. One that is not a StatusError becomes a 500.
func ErrorResponse(r *Request, err error) *Response {
	format := codec.JSON
	if first, _, _ := strings.Cut(r.Accept, ","); first == runtime.ContentTypeProtobuf {
		format.Media = first
	}
	failure := statusError(err)
	status := failure.ErrStatus
	status.TypeMeta = statusType
	response := &Response{Code: int(status.Code), ContentType: format.Media, Body: format.Plain(&status), Err: failure}
	errors.As(err, &response.Denied)
	if status.Details != nil && status.Details.RetryAfterSeconds > 0 {
		response.addHeader("Retry-After", strconv.Itoa(int(status.Details.RetryAfterSeconds)))
	}
	return response
}

func (r *Response) addHeader(name, value string) {
	if r.Header == nil {
		r.Header = http.Header{}
	}
	r.Header.Add(name, value)
}

func (r *Response) addWarnings(warnings []string) {
	const miscellaneousPersistent = 299
	for _, text := range warnings {
		if header, err := utilnet.NewWarningHeader(miscellaneousPersistent, "-", text); err == nil {
			r.addHeader("Warning", header)
		}
	}
}

func statusError(err error) *apierrors.StatusError {
	if known := (*apierrors.StatusError)(nil); errors.As(err, &known) {
		return known
	}
	return failure(http.StatusInternalServerError, metav1.StatusReasonUnknown, err.Error())
}

func failure(code int32, reason metav1.StatusReason, message string) *apierrors.StatusError {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: code, Reason: reason, Message: message}}
}

// notModelled refuses what the real server would do and this one cannot.
func notModelled(what string) error {
	return failure(http.StatusNotImplemented, "NotImplemented", fmt.Sprintf("the simulated cluster does not model %s", what))
}

func noSuchPath() error {
	return apierrors.NewGenericServerResponse(http.StatusNotFound, "", schema.GroupResource{}, "", "", 0, false)
}

func noSuchMethod() error {
	return apierrors.NewGenericServerResponse(http.StatusMethodNotAllowed, "", schema.GroupResource{}, "", "", 0, false)
}

// respond answers with one object, in the format that the client asked for.
func (c *call) respond(code int, d *codec.Document) (*Response, error) {
	response := &Response{Code: code, ContentType: c.format.Media, Object: d.Object}
	switch c.format.As {
	case codec.AsTable:
		response.Body = c.format.Plain(c.tabulate(metav1.ListMeta{ResourceVersion: d.Object.GetResourceVersion()}, d))
	case codec.AsMetadataList:
		return nil, codec.NotAcceptable("you requested PartialObjectMetadataList, but the requested object is not a list")
	default:
		response.Body = c.format.Object(d)
	}
	return response, nil
}

func (c *call) respondList(meta metav1.ListMeta, items []*codec.Document) (*Response, error) {
	response := &Response{Code: http.StatusOK, ContentType: c.format.Media}
	switch c.format.As {
	case codec.AsTable:
		response.Body = c.format.Plain(c.tabulate(meta, items...))
	case codec.AsMetadata:
		return nil, codec.NotAcceptable("you requested PartialObjectMetadata, but the requested object is a list")
	default:
		response.Body = c.format.List(c.listKind(), meta, items)
	}
	return response, nil
}

func (c *call) respondSuccess(code int, details *metav1.StatusDetails) *Response {
	status := &metav1.Status{TypeMeta: statusType, Status: metav1.StatusSuccess, Details: details}
	if code == http.StatusCreated {
		status.Code = http.StatusCreated
	}
	return &Response{Code: code, ContentType: c.format.Media, Body: c.format.Plain(status)}
}
