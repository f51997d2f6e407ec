package recording

import (
	"bytes"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// result returns the object as a write left it, or nil if that cannot be known.
// At the audit level Request, a patch has to be made again on the state that was last seen.
func (w write) result(e *entry) *unstructured.Unstructured {
	if object := w.body(w.kind); object != nil {
		return object
	}
	if e == nil || e.latest.data == nil {
		return nil
	}
	after, err := w.patch(e.latest.data)
	if err != nil {
		return nil
	}
	object := &unstructured.Unstructured{Object: decodeMap(after)}
	if checkObject(object) != nil {
		return nil
	}
	return object
}

// patch has to guess the patch's type, which is not logged. It takes the one that kubectl would use.
func (w write) patch(before []byte) ([]byte, error) {
	if bytes.HasPrefix(w.RequestObject, []byte("[")) {
		operations, err := jsonpatch.DecodePatch(w.RequestObject)
		if err != nil {
			return nil, err
		}
		options := jsonpatch.NewApplyOptions()
		options.AccumulatedCopySizeLimit = maxCopied
		return operations.ApplyWithOptions(before, options)
	}
	if typed, err := scheme.Scheme.New(w.target.GroupVersionKind()); err == nil && !w.kind.Custom {
		return strategicpatch.StrategicMergePatch(before, w.RequestObject, typed)
	}
	return jsonpatch.MergePatch(before, w.RequestObject)
}

// maxCopied is the API server's own bound on what the copy operations of one JSON patch add.
const maxCopied = 3 << 20
