// Package patch applies JSON, merge and strategic merge patches as the real server does,
// and fails with its codes. Server-side apply is in package ownership.
package patch

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

const (
	maxOperations = 10000
	// maxCopiedBytes keeps a few copy operations from doubling a document until memory runs out.
	maxCopiedBytes = 3 << 20
)

func init() {
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
}

// Types returns the kinds of patch that a type accepts.
func Types(t *codec.Type) []string {
	if t.Custom() {
		return []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyYAMLPatchType)}
	}
	return []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.StrategicMergePatchType), string(types.ApplyYAMLPatchType)}
}

// Apply returns the patched object, pruned and defaulted, with the unknown and duplicate fields
// that it met. It leaves live unchanged. The error is ready to be sent.
func Apply(t *codec.Type, live *codec.Document, kind types.PatchType, patch []byte) (_ codec.Object, _ []error, err error) {
	defer func() {
		// The libraries panic on some malformed patches, which the real server answers with a 500.
		if cause := recover(); cause != nil {
			err = apierrors.NewInternalError(fmt.Errorf("the patch cannot be applied: %v", cause))
		}
	}()
	switch kind {
	case types.JSONPatchType:
		return applyOperations(t, live, patch)
	case types.MergePatchType:
		return applyMerge(t, live, patch)
	default:
		return applyStrategic(t, live, patch)
	}
}

func applyOperations(t *codec.Type, live *codec.Document, patch []byte) (codec.Object, []error, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("error decoding patch: %v", err))
	}
	if len(operations) > maxOperations {
		return nil, nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("The allowed maximum operations in a JSON patch is %d, got %d", maxOperations, len(operations)))
	}
	patched, err := operations.Apply(live.JSON())
	if err != nil {
		return nil, nil, unprocessable(err)
	}
	obj, strict, err := t.FromJSON(patched)
	return obj, strict, Invalid(patched, err)
}

func applyMerge(t *codec.Type, live *codec.Document, patch []byte) (codec.Object, []error, error) {
	_, duplicates, err := codec.UnmarshalContent(patch)
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(fmt.Sprintf("error decoding patch: %v", err))
	}
	patched, err := jsonpatch.MergePatch(live.JSON(), patch)
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(err.Error())
	}
	obj, strict, err := t.FromJSON(patched)
	return obj, append(duplicates, strict...), Invalid(patch, err)
}

func applyStrategic(t *codec.Type, live *codec.Document, patch []byte) (codec.Object, []error, error) {
	changes, duplicates, err := codec.UnmarshalContent(patch)
	if err != nil {
		return nil, nil, apierrors.NewBadRequest(err.Error())
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(live.Object)
	if err != nil {
		return nil, nil, err
	}
	patched, err := strategicpatch.StrategicMergeMapPatch(content, changes, live.Object)
	if err != nil {
		return nil, nil, strategicError(err)
	}
	obj, strict, err := t.FromContent(patched)
	return obj, append(duplicates, strict...), Invalid(patch, err)
}

func strategicError(err error) error {
	is := func(targets ...error) bool {
		return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
	}
	switch {
	case is(mergepatch.ErrBadJSONDoc, mergepatch.ErrBadPatchFormatForPrimitiveList, mergepatch.ErrBadPatchFormatForRetainKeys,
		mergepatch.ErrBadPatchFormatForSetElementOrderList, mergepatch.ErrUnsupportedStrategicMergePatchFormat):
		return apierrors.NewBadRequest(err.Error())
	case is(mergepatch.ErrNoListOfLists, mergepatch.ErrPatchContentNotMatchRetainKeys):
		return unprocessable(err)
	}
	return err
}

func unprocessable(err error) error {
	return apierrors.NewGenericServerResponse(http.StatusUnprocessableEntity, "", schema.GroupResource{}, "", err.Error(), 0, false)
}

// Invalid is the 422 for a patch whose result does not decode, and nil if there is no cause.
func Invalid(patch []byte, cause error) error {
	if cause == nil {
		return nil
	}
	return apierrors.NewInvalid(schema.GroupKind{}, "", field.ErrorList{field.Invalid(field.NewPath("patch"), string(patch), cause.Error())})
}
