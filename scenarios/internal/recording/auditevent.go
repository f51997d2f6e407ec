package recording

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/reconsim/reconsim/scenarios/internal/catalog"
)

// An auditEvent is the part of an audit.k8s.io Event that a replay needs.
type auditEvent struct {
	Stage      string `json:"stage"`
	Verb       string `json:"verb"`
	RequestURI string `json:"requestURI"`
	UserAgent  string `json:"userAgent"`
	User       struct {
		Username string `json:"username"`
	} `json:"user"`
	ObjectRef struct {
		APIGroup    string `json:"apiGroup"`
		APIVersion  string `json:"apiVersion"`
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	ResponseStatus struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	RequestObject  json.RawMessage `json:"requestObject"`
	ResponseObject json.RawMessage `json:"responseObject"`
	Received       string          `json:"requestReceivedTimestamp"`
	Completed      string          `json:"stageTimestamp"`
}

// timeLayouts are the API server's, and those into which log shippers rewrite it.
var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"}

// receivedAt returns the zero time for an event that has none.
func (e *auditEvent) receivedAt() (time.Time, error) {
	if at := parseTime(e.Received); !at.IsZero() || e.Received == "" {
		return at, nil
	}
	return time.Time{}, fmt.Errorf("requestReceivedTimestamp is %q, not a time such as 2026-01-02T15:04:05Z", e.Received)
}

// completedAt is the time by which an API server orders its log.
func (e *auditEvent) completedAt() time.Time {
	if at := parseTime(e.Completed); !at.IsZero() {
		return at
	}
	return parseTime(e.Received)
}

func parseTime(text string) time.Time {
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at
		}
	}
	return time.Time{}
}

// isWrite is true once for each write: the earlier stages of a request are not.
func (e *auditEvent) isWrite() bool {
	return (e.Stage == "ResponseComplete" || e.Stage == "") && e.ObjectRef.Resource != "" &&
		slices.Contains([]string{"create", "update", "patch", "delete", "deletecollection"}, e.Verb)
}

func (e *auditEvent) succeeded() bool {
	dryRun := e.query().Has("dryRun") || strings.HasPrefix(e.Verb, "delete") && decodeMap(e.RequestObject)["dryRun"] != nil
	return e.ResponseStatus.Code < http.StatusMultipleChoices && !dryRun
}

// creates is also true of an apply that made its object.
func (e *auditEvent) creates() bool {
	return e.Verb == "create" || e.ResponseStatus.Code == http.StatusCreated
}

func (e *auditEvent) query() url.Values {
	_, raw, _ := strings.Cut(e.RequestURI, "?")
	values, _ := url.ParseQuery(raw) // what does parse is enough
	return values
}

func (e *auditEvent) writer() writer {
	program, _, _ := strings.Cut(e.UserAgent, "/")
	w := writer{user: e.User.Username, program: program}
	if w.isCluster() {
		w.part = partOf(w, e.UserAgent)
	}
	return w
}

// target returns an object that names what the request was sent to.
func (e *auditEvent) target(kind catalog.Kind) *unstructured.Unstructured {
	target := new(unstructured.Unstructured)
	gvk := kind.GroupVersionKind
	gvk.Version = cmp.Or(e.ObjectRef.APIVersion, gvk.Version)
	target.SetGroupVersionKind(gvk)
	target.SetName(e.ObjectRef.Name)
	if gvk.GroupKind() != namespaceKind { // a Namespace is logged as if it were inside itself
		target.SetNamespace(e.ObjectRef.Namespace)
	}
	return target
}

// body returns the whole object as the write left it, or else as it was sent, or nil if the event holds neither.
func (e *auditEvent) body(kind catalog.Kind) *unstructured.Unstructured {
	if response := (&unstructured.Unstructured{Object: decodeMap(e.ResponseObject)}); response.GetKind() == kind.Kind && checkObject(response) == nil {
		return response
	}
	request := &unstructured.Unstructured{Object: decodeMap(e.RequestObject)}
	if request.Object == nil || e.Verb == "patch" && !e.creates() {
		return nil
	}
	target := e.target(kind)
	request.SetGroupVersionKind(target.GroupVersionKind())
	request.SetNamespace(target.GetNamespace())
	request.SetName(cmp.Or(target.GetName(), request.GetName(), e.inventedName(request)))
	request.SetResourceVersion("") // it is that of the state before
	return request
}

// inventedName stands in for a generated name that only the response would have told.
func (e *auditEvent) inventedName(request *unstructured.Unstructured) string {
	received, _ := e.receivedAt() // a bad time was refused with its event
	return request.GetGenerateName() + strings.ReplaceAll(received.UTC().Format("150405.000000"), ".", "")
}

// decodeMap returns nil for anything but a JSON object.
func decodeMap(raw json.RawMessage) map[string]any {
	var fields map[string]any
	if utiljson.Unmarshal(raw, &fields) != nil {
		return nil
	}
	return fields
}
