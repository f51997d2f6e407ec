package apiserver

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An outcome is the object that a write answers with, and the HTTP status of the answer.
type outcome struct {
	*codec.Document
	code int
}

func (c *call) update(change edit) (outcome, error) {
	return retry(func() (outcome, error) {
		if old := c.current(); old != nil {
			d, err := c.replace(old, change)
			return outcome{d, http.StatusOK}, err
		}
		d, err := c.createMissing(change)
		return outcome{d, http.StatusCreated}, err
	})
}

func (c *call) createMissing(change edit) (*codec.Document, error) {
	switch {
	case !change.creates:
		return nil, apierrors.NewNotFound(c.resource(), c.name)
	case change.uid != "":
		return nil, c.wrongUID(change.uid, "")
	}
	obj, err := change.revise(nil)
	if err != nil {
		return nil, err
	}
	// Unlike a create, this keeps even a deletionTimestamp, as the real server does.
	return c.insert(obj)
}

func (c *call) replace(old *entry, change edit) (*codec.Document, error) {
	if uid := old.Object.GetUID(); change.uid != "" && change.uid != uid {
		return nil, c.wrongUID(change.uid, uid)
	}
	live, err := c.read(old)
	if err != nil {
		return nil, err
	}
	c.redefined = old.typ != c.family.storage.typ
	obj, err := change.revise(live)
	if err != nil {
		return nil, err
	}
	if err := c.checkVersion(obj, old); err != nil {
		return nil, err
	}
	if c.subresource != "" {
		return c.replaceAllocated(old, live, obj)
	}
	if err := c.server.state.Allocate(obj, live.Object, c.dryRun); err != nil {
		return nil, err
	}
	d, err := c.replaceAllocated(old, live, obj)
	if !c.dryRun && (err != nil || d.Object == obj && c.removes(obj, live.Object)) {
		c.server.state.Release(obj, live.Object)
	}
	return d, err
}

func (c *call) replaceAllocated(old *entry, live *codec.Document, obj kinds.Object) (*codec.Document, error) {
	rules, ok := c.kind.RulesFor(c.subresource)
	if !ok {
		rules = &c.kind.Update
	}
	obj.SetGeneration(live.Object.GetGeneration())
	rules.Prepare(obj, live.Object)
	keepSystemFields(obj, live.Object)
	if err := c.invalid(append(c.validateChangedMetadata(obj, live.Object), rules.Validate(obj, live.Object)...)); err != nil {
		return nil, err
	}
	if err := c.approve(admissionv1.Update, obj, live.Object); err != nil {
		return nil, err
	}
	if !c.removes(obj, live.Object) {
		return c.overwrite(old, live, obj)
	}
	_, err := c.remove(old)
	return &codec.Document{Object: obj}, err
}

// removes says whether an update releases the last hold on an object that is being deleted.
func (c *call) removes(obj, old kinds.Object) bool {
	return old.GetDeletionTimestamp() != nil && ptr.Deref(old.GetDeletionGracePeriodSeconds(), 0) == 0 &&
		len(obj.GetFinalizers()) == 0 && !c.held(obj)
}

// overwrite stores obj in place of old, unless that would change nothing but the times in managedFields.
func (c *call) overwrite(old *entry, live *codec.Document, obj kinds.Object) (*codec.Document, error) {
	if ownership.SameButForTimes(obj, live.Object) {
		untimed := codec.ShallowCopy(obj)
		ownership.CopyEntries(untimed, live.Object)
		if live.Equal(untimed) {
			obj = untimed
			if old.typ == c.typ && c.endpoint == c.family.storage {
				return live, nil
			}
		}
	}
	if c.dryRun {
		return &codec.Document{Object: obj}, nil
	}
	stored, err := c.toStorage(obj)
	if err != nil {
		return nil, err
	}
	if (old.typ != c.typ || c.endpoint != c.family.storage) && old.Equal(stored) {
		return live, nil
	}
	return c.save(old, stored)
}

// overwriteAsIs changes a shallow copy of the object with no admission, validation or managedFields.
func (c *call) overwriteAsIs(change func(obj kinds.Object) error) (*codec.Document, error) {
	return retry(func() (*codec.Document, error) {
		old := c.current()
		if old == nil {
			return nil, apierrors.NewNotFound(c.resource(), c.name)
		}
		live, err := c.read(old)
		if err != nil {
			return nil, err
		}
		obj := codec.ShallowCopy(live.Object)
		if err := change(obj); err != nil {
			return nil, err
		}
		return c.overwrite(old, live, obj)
	})
}

// checkVersion enforces optimistic concurrency, and leaves obj with the version of old.
func (c *call) checkVersion(obj kinds.Object, old *entry) error {
	var sent uint64
	if text := obj.GetResourceVersion(); text != "" {
		var err error
		if sent, err = strconv.ParseUint(text, 10, 64); err != nil {
			return err
		}
	}
	switch {
	case sent == 0 && !c.kind.AllowUnconditionalUpdate:
		missing := field.Invalid(metadataPath.Child("resourceVersion"), sent, "must be specified for an update")
		return apierrors.NewInvalid(schema.GroupKind{Group: c.kind.GVK.Group, Kind: c.kind.Resource}, c.name, field.ErrorList{missing})
	case sent != 0 && sent != old.version:
		return c.conflict()
	}
	obj.SetResourceVersion(old.Object.GetResourceVersion())
	return nil
}

func (c *call) conflict() error {
	return apierrors.NewConflict(c.resource(), c.name, errors.New("the object has been modified; please apply your changes to the latest version and try again"))
}

func (c *call) wrongUID(wanted, actual types.UID) error {
	return apierrors.NewConflict(c.resource(), c.name, fmt.Errorf("StorageError: invalid object, Code: 4, AdditionalErrorMsg: Precondition failed: UID in precondition: %s, UID in object meta: %s", wanted, actual))
}
