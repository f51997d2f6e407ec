package apiserver

import (
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/ownership"
	"github.com/reconsim/reconsim/sim/internal/apiserver/patch"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// An edit is what an update or a patch wants done to an object.
type edit struct {
	// revise returns the object as the writer wants it, admitted and with its managedFields.
	// It is given nil if there is no object, and is called again if another write overtakes this one.
	revise func(live *codec.Document) (kinds.Object, error)
	// uid, if set, is the one that the object must have.
	uid types.UID
	// creates says whether a missing object is created.
	creates bool
}

// An editor makes the edits of one call on objects of one type.
type editor struct {
	*call
	typ     *codec.Type
	manager *ownership.Manager
	convert ownership.Converter
}

func (c *call) parseEdit(typ *codec.Type, manager *ownership.Manager, convert ownership.Converter) (edit, error) {
	e := editor{c, typ, manager, convert}
	if c.verb == "update" {
		obj, err := c.decode(typ)
		if err != nil {
			return edit{}, err
		}
		return e.replacement(obj), c.checkName(obj)
	}
	switch accepted := patch.Types(c.typ); {
	case !slices.Contains(accepted, string(c.patchType())):
		return edit{}, codec.UnsupportedMedia(accepted)
	case c.patchType() == types.ApplyYAMLPatchType:
		return edit{revise: e.apply, creates: c.subresource == "" || c.kind.AllowCreateOnUpdate}, nil
	}
	return edit{revise: e.patch}, nil
}

func (e editor) replacement(sent kinds.Object) edit {
	e.dropDuplicateOwners(sent)
	conditional, tried := sent.GetResourceVersion() != "", false
	revise := func(live *codec.Document) (kinds.Object, error) {
		obj := sent
		if !conditional {
			obj = codec.DeepCopy(sent)
		} else if tried {
			return nil, e.conflict()
		}
		tried = true
		e.track(live.Value(), obj)
		return e.admit(obj, live.Value())
	}
	return edit{revise: revise, uid: sent.GetUID(), creates: e.kind.AllowCreateOnUpdate}
}

func (e editor) patch(live *codec.Document) (kinds.Object, error) {
	obj, strict, err := patch.Apply(e.typ, live, e.patchType(), e.request.Body)
	if err != nil {
		return nil, err
	}
	if e.enforce(strict) {
		return nil, patch.Invalid(e.request.Body, runtime.NewStrictDecodingError(strict))
	}
	e.track(live.Object, obj)
	return e.admitPatched(obj, live.Object)
}

func (e editor) track(live, obj kinds.Object) {
	if e.redefined {
		e.manager.Reassess(live, obj, e.by.Manager, e.convert)
	} else {
		e.manager.Update(live, obj, e.by.Manager, e.convert)
	}
}

func (e editor) apply(live *codec.Document) (kinds.Object, error) {
	configuration, err := e.configuration()
	if err != nil {
		return nil, err
	}
	obj, err := e.merge(live, configuration)
	if err != nil {
		return nil, err
	}
	if uid := obj.GetUID(); live == nil && uid != "" {
		return nil, apierrors.NewConflict(e.resource(), e.name, fmt.Errorf("uid mismatch: the provided object specified uid %s, and no existing object was found", uid))
	}
	return e.admitPatched(obj, live.Value())
}

func (e editor) merge(live *codec.Document, configuration map[string]any) (kinds.Object, error) {
	force := ptr.Deref(e.force(), false)
	if e.redefined {
		return e.manager.ApplyAndReassess(live.Value(), configuration, e.by.Manager, force, e.convert)
	}
	return e.manager.Apply(live, configuration, e.by.Manager, force, e.convert)
}

// configuration decodes the body of an apply, which is YAML, and nearly always JSON as well.
func (e editor) configuration() (map[string]any, error) {
	body := e.request.Body
	if content, duplicates, err := codec.UnmarshalContent(body); err == nil && len(duplicates) == 0 {
		return content, nil
	}
	content := map[string]any{}
	if err := utilyaml.Unmarshal(body, &content); err != nil {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("error decoding YAML: %v", err))
	}
	if err := utilyaml.UnmarshalStrict(body, &map[string]any{}); err != nil && e.enforce([]error{err}) {
		return nil, apierrors.NewBadRequest(fmt.Sprintf("error strict decoding YAML: %v", err))
	}
	return content, nil
}

func (c *call) admitPatched(obj, old kinds.Object) (kinds.Object, error) {
	if err := c.place(obj); err != nil {
		return nil, err
	}
	if err := c.checkName(obj); err != nil {
		return nil, err
	}
	c.dropDuplicateOwners(obj)
	return c.admit(obj, old)
}

func (c *call) checkName(obj kinds.Object) error {
	switch name := obj.GetName(); name {
	case c.name:
		return nil
	case "":
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s based on URL) was undeterminable: name must be provided", c.name))
	default:
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)", name, c.name))
	}
}
