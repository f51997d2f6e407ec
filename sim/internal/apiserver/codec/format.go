package codec

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// A Projection is the kind of meta.k8s.io that a client wants instead of the objects themselves.
type Projection string

// The projections. The zero value is the object as it is.
const (
	AsMetadata     Projection = "PartialObjectMetadata"
	AsMetadataList Projection = "PartialObjectMetadataList"
	AsTable        Projection = "Table"
)

// A Format is how a response is to be encoded.
type Format struct {
	Media string
	As    Projection
}

// JSON is the format of a client that states no wish.
var JSON = Format{Media: runtime.ContentTypeJSON}

// Negotiate picks the best format of an Accept header that the type can be served in.
func (t *Type) Negotiate(accept string) (Format, error) {
	if accept == "" {
		return JSON, nil
	}
	var best Format
	bestQuality := 0.0
	for clause := range strings.SplitSeq(accept, ",") {
		if format, quality, ok := parseClause(clause); ok && quality > bestQuality && t.offers(format) {
			best, bestQuality = format, quality
		}
	}
	if bestQuality == 0 {
		return best, NotAcceptable("only the following media types are accepted: " + strings.Join(t.mediaTypes(), ", "))
	}
	return best, nil
}

func (t *Type) offers(f Format) bool {
	if f.Media == runtime.ContentTypeProtobuf {
		return f.As != AsTable && (f.As != "" || !t.Custom())
	}
	return f.Media == runtime.ContentTypeJSON || f.Media == runtime.ContentTypeYAML
}

func parseClause(clause string) (format Format, quality float64, ok bool) {
	media, parameters, _ := strings.Cut(clause, ";")
	format.Media, quality = strings.TrimSpace(media), 1
	if format.Media == "*/*" || format.Media == "application/*" {
		// A wildcard gives way to any type that is named.
		format.Media, quality = runtime.ContentTypeJSON, 0.999
	}
	var group, version string
	for parameter := range strings.SplitSeq(parameters, ";") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(parameter), "="); name {
		case "as":
			format.As = Projection(value)
		case "g":
			group = value
		case "v":
			version = value
		case "q":
			quality, _ = strconv.ParseFloat(value, 64)
		}
	}
	known := slices.Contains([]Projection{AsMetadata, AsMetadataList, AsTable}, format.As)
	return format, quality, format.As == "" || known && group == metav1.GroupName && version == "v1"
}

// StreamType returns the Content-Type of a watch.
func (f Format) StreamType() string {
	if f.Media == runtime.ContentTypeProtobuf {
		return runtime.ContentTypeProtobuf + ";stream=watch"
	}
	return f.Media
}

// NotAcceptable is the 406 for an Accept header that cannot be met.
func NotAcceptable(message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{
		Status: metav1.StatusFailure, Code: http.StatusNotAcceptable, Reason: metav1.StatusReasonNotAcceptable, Message: message,
	}}
}
