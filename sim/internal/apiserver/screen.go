package apiserver

import (
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// screened is an object's metadata less what is plainly valid, which spares validation its regular
// expressions, and a custom object the decoding of its managed fields.
type screened struct{ kinds.Object }

func (s screened) GetManagedFields() []metav1.ManagedFieldsEntry { return ownership.Headers(s.Object) }

func (s screened) GetLabels() map[string]string {
	labels := s.Object.GetLabels()
	for key, value := range labels {
		if !plainKey(key) || value != "" && !plainWord(value) {
			return labels
		}
	}
	return nil
}

func (s screened) GetAnnotations() map[string]string {
	annotations := s.Object.GetAnnotations()
	for key := range annotations {
		if !plainKey(key) {
			return annotations
		}
	}
	if apivalidation.ValidateAnnotationsSize(annotations) != nil {
		return annotations
	}
	return nil
}

func plainKey(key string) bool {
	prefix, name, prefixed := strings.Cut(key, "/")
	if !prefixed {
		return plainWord(key)
	}
	for part := range strings.SplitSeq(prefix, ".") {
		if !plainWord(part) {
			return false
		}
	}
	return len(prefix) <= validation.DNS1123SubdomainMaxLength && prefix == strings.ToLower(prefix) && !strings.Contains(prefix, "_") && plainWord(name)
}

// plainWord wants letters and digits, with "-", "_" and "." allowed between them.
func plainWord(s string) bool {
	for i := range len(s) {
		c := s[i]
		inside := i > 0 && i < len(s)-1 && (c == '-' || c == '_' || c == '.')
		if !inside && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') {
			return false
		}
	}
	return s != "" && len(s) <= validation.LabelValueMaxLength
}
