package patch

import (
	"fmt"
	"maps"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

func applyMerge(t *codec.Type, live *codec.Document, patch []byte) (codec.Object, []error, error) {
	changes, duplicates, err := codec.UnmarshalContent(patch)
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("error decoding patch: %v", err))
	}
	if changes == nil {
		return nil, nil, apierrors.NewBadRequest(jsonpatch.ErrBadJSONPatch.Error())
	}
	obj, strict, err := decode(t, merge(live.Content(), changes))
	return obj, append(duplicates, strict...), Invalid(patch, err)
}

// decode copies the patched content, which shares memory with the live object.
func decode(t *codec.Type, patched map[string]any) (codec.Object, []error, error) {
	if t.Custom() {
		return t.FromContent(codec.CopyContent(patched))
	}
	return t.FromJSON(codec.MarshalContent(patched))
}

// merge is RFC 7386 on decoded JSON. It takes patch, and leaves target unchanged.
func merge(target, patch map[string]any) map[string]any {
	merged := maps.Clone(target)
	for name, value := range patch {
		before, wasObject := target[name].(map[string]any)
		changes, isObject := value.(map[string]any)
		switch {
		case value == nil:
			delete(merged, name)
		case wasObject && isObject:
			merged[name] = merge(before, changes)
		case wasObject:
			merged[name] = value
		default:
			merged[name] = withoutNulls(value)
		}
	}
	return merged
}

// withoutNulls also reaches the objects within lists, as the real server's library does.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return withoutNulls(field) == nil })
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return value
}
