package apiserver

import (
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
)

// parseWriteOptions validates the options of a write, and notes whether it is a dry run.
func (c *call) parseWriteOptions() error {
	query := c.request.Query
	dryRun, manager, fieldValidation := query["dryRun"], query.Get("fieldManager"), query.Get("fieldValidation")
	c.dryRun = len(dryRun) > 0
	if len(query) == 0 && (c.verb == "create" || c.verb == "update") {
		return nil
	}
	switch c.verb {
	case "create":
		return invalidOptions("CreateOptions", validation.ValidateCreateOptions(&metav1.CreateOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: fieldValidation}))
	case "update":
		return invalidOptions("UpdateOptions", validation.ValidateUpdateOptions(&metav1.UpdateOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: fieldValidation}))
	case "patch":
		options := &metav1.PatchOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: fieldValidation, Force: c.force()}
		return invalidOptions("PatchOptions", validation.ValidatePatchOptions(options, c.patchType()))
	case "delete", "deletecollection":
		options, err := c.request.DeleteOptions()
		if err != nil {
			return err
		}
		return c.setDeleteOptions(options)
	}
	return nil
}

func (c *call) patchType() types.PatchType {
	return types.PatchType(codec.MediaType(c.request.ContentType))
}

func (c *call) force() (force *bool) {
	if values := c.request.Query["force"]; len(values) > 0 {
		_ = runtime.Convert_Slice_string_To_Pointer_bool(&values, &force, nil) // never fails
	}
	return force
}

// DeleteOptions returns the options of a delete, which are in its body or else in its query.
func (r *Request) DeleteOptions() (*metav1.DeleteOptions, error) {
	options := &metav1.DeleteOptions{}
	var err error
	switch {
	case len(r.Body) == 0:
		err = metav1.Convert_url_Values_To_v1_DeleteOptions(&r.Query, options, nil)
	case codec.MediaType(r.ContentType) == runtime.ContentTypeProtobuf:
		err = codec.UnmarshalProtobuf(r.Body, options)
	default:
		err = yaml.Unmarshal(r.Body, options)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("the delete options cannot be read: %v", err))
	}
	return options, nil
}

func (c *call) setDeleteOptions(options *metav1.DeleteOptions) error {
	c.deletion, c.dryRun = options, len(options.DryRun) > 0
	return invalidOptions("DeleteOptions", validation.ValidateDeleteOptions(options))
}

func invalidOptions(kind string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: kind}, "", errs)
}

// enforce deals with unknown and duplicate fields as fieldValidation says, and reports whether they are fatal.
func (c *call) enforce(strict []error) (fatal bool) {
	if len(strict) == 0 {
		return false
	}
	switch c.request.Query.Get("fieldValidation") {
	case metav1.FieldValidationStrict:
		return true
	case metav1.FieldValidationIgnore:
		return false
	}
	for _, err := range strict {
		c.warn(err.Error())
	}
	return false
}

// parseVersion reads the version that a read must not be older than. It is 0 for "".
func (s *Server) parseVersion(text string) (uint64, error) {
	version, err := parseAnyVersion(text)
	if current := s.Version(); err == nil && version > current {
		tooLarge := apierrors.NewTimeoutError(fmt.Sprintf("Too large resource version: %d, current: %d", version, current), 1)
		tooLarge.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: metav1.CauseTypeResourceVersionTooLarge, Message: "Too large resource version"}}
		return 0, tooLarge
	}
	return version, err
}

func parseAnyVersion(text string) (uint64, error) {
	if text == "" {
		return 0, nil
	}
	version, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, apierrors.NewBadRequest(fmt.Sprintf("invalid resource version: %v", err))
	}
	return version, nil
}
