package apiserver

import (
	"errors"
	"net/http"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/reconsim/reconsim/sim/internal/apiserver/codec"
	"github.com/reconsim/reconsim/sim/internal/apiserver/store"
	"github.com/reconsim/reconsim/sim/internal/kinds"
)

// maxStored is etcd's limit on the size of a write.
const maxStored = 3 << 19

func (c *call) serveCreate() (*Response, error) {
	obj, err := c.decode(c.typ)
	if err != nil {
		return nil, err
	}
	d, err := c.create(obj)
	if err != nil {
		return nil, err
	}
	return c.respond(http.StatusCreated, d)
}

// decode returns the request's body, placed in the request's namespace.
func (c *call) decode(typ *codec.Type) (kinds.Object, error) {
	obj, strict, err := typ.Decode(c.request.ContentType, c.request.Body)
	if err != nil {
		return nil, err
	}
	if c.enforce(strict) {
		return nil, typ.StrictError(strict)
	}
	return obj, c.place(obj)
}

func (c *call) place(obj kinds.Object) error {
	switch namespace := obj.GetNamespace(); {
	case namespace == c.namespace:
	case namespace == "" || c.namespace == "":
		obj.SetNamespace(c.namespace)
	default:
		return apierrors.NewBadRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	return nil
}

// create takes a defaulted object.
func (c *call) create(obj kinds.Object) (*codec.Document, error) {
	if c.kind.Question {
		return &codec.Document{Object: obj}, c.answer(obj)
	}
	c.name = obj.GetName()
	wipeSystemFields(obj)
	c.dropDuplicateOwners(obj)
	c.managers[""].Update(nil, obj, c.by.Manager, c.converter())
	obj, err := c.admit(obj, nil)
	if err != nil {
		return nil, err
	}
	d, err := c.insert(obj)
	if errors.Is(err, errOvertaken) {
		return nil, c.alreadyExists(obj)
	}
	return d, err
}

func wipeSystemFields(obj kinds.Object) {
	obj.SetCreationTimestamp(metav1.Time{})
	obj.SetUID("")
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	obj.SetSelfLink("")
}

// insert names, validates and stores an admitted object. It fails with errOvertaken if the name is taken.
func (c *call) insert(obj kinds.Object) (d *codec.Document, err error) {
	if err := c.place(obj); err != nil {
		return nil, err
	}
	c.identify(obj)
	if err := c.server.state.Allocate(obj, nil, c.dryRun); err != nil {
		return nil, err
	}
	if d, err = c.insertAllocated(obj); err != nil && !c.dryRun {
		c.server.state.Release(obj, nil)
	}
	return d, err
}

func (c *call) insertAllocated(obj kinds.Object) (*codec.Document, error) {
	c.kind.PrepareCreate(obj)
	kinds.NoteRequester(obj, func() authenticationv1.UserInfo { return c.user().UserInfo })
	if err := c.invalid(append(c.validateNewMetadata(obj), c.kind.Validate(obj)...)); err != nil {
		return nil, err
	}
	if err := c.approve(admissionv1.Create, obj, nil); err != nil {
		return nil, err
	}
	switch {
	case c.dryRun && c.current() != nil:
		return nil, errOvertaken
	case c.dryRun:
		return &codec.Document{Object: obj}, nil
	case c.verb == "create" && obj.GetResourceVersion() != "" && obj.GetResourceVersion() != "0":
		return nil, errors.New("resourceVersion should not be set on objects to be created")
	}
	stored, err := c.toStorage(obj)
	if err != nil {
		return nil, err
	}
	return c.save(nil, stored)
}

// save commits an object in the storage version, and returns it in the call's.
func (c *call) save(old *entry, obj kinds.Object) (*codec.Document, error) {
	if c.request != nil && len(c.request.Body) > maxStored && obj != nil && (&codec.Document{Object: obj}).Size() > maxStored {
		return nil, errors.New("etcdserver: request is too large")
	}
	stored, err := c.commit(old, obj)
	if err != nil {
		return nil, err
	}
	return c.read(stored)
}

// identify gives a new object its name, its UID and its creation time.
func (c *call) identify(obj kinds.Object) {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	table, key := s.table(c.family.name), keyOf(obj)
	if prefix := obj.GetGenerateName(); key.Name == "" && prefix != "" {
		for key.Name == "" || table.Get(key) != nil {
			key.Name = s.identities.name(c.family.name, key.Namespace, prefix)
		}
		obj.SetName(key.Name)
	}
	c.name = key.Name
	if table.Get(key) != nil {
		// A create that is bound to fail leaves the UIDs of the name's later bearers as they were.
		key = store.Key{}
	}
	obj.SetUID(s.identities.uid(c.family.name, key))
	obj.SetCreationTimestamp(timestamp())
}

// timestamp is the time to the second, which is all that clients get to see.
func timestamp() metav1.Time {
	return metav1.NewTime(time.Now().Truncate(time.Second))
}

func (c *call) alreadyExists(obj kinds.Object) error {
	err := apierrors.NewAlreadyExists(c.resource(), c.name)
	if obj.GetGenerateName() != "" {
		err = apierrors.NewGenerateNameConflict(c.resource(), c.name, 1)
	}
	if existing := c.current(); existing != nil && existing.Object.GetDeletionTimestamp() != nil {
		err.ErrStatus.Message = "object is being deleted: " + err.ErrStatus.Message
	}
	return err
}
