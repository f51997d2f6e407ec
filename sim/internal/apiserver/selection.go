package apiserver

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/reconsim/reconsim/sim/internal/kinds"
)

const nameField, namespaceField = "metadata.name", "metadata.namespace"

// A selection is the objects that a list or a watch is about.
type selection struct {
	*call
	internalversion.ListOptions
	// byOwnFields says whether the field selector looks beyond the name and the namespace.
	byOwnFields bool
}

func (c *call) parseSelection() (*selection, error) {
	var sent metav1.ListOptions
	s := &selection{call: c}
	err := metav1.Convert_url_Values_To_v1_ListOptions(&c.request.Query, &sent, nil)
	if err == nil {
		err = internalversion.Convert_v1_ListOptions_To_internalversion_ListOptions(&sent, &s.ListOptions, nil)
	}
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	const streamingLists = true
	s.Watch = c.verb == "watch"
	internalversion.SetListOptionsDefaults(&s.ListOptions, streamingLists)
	if err := invalidOptions("ListOptions", validation.ValidateListOptions(&s.ListOptions, streamingLists)); err != nil {
		return nil, err
	}
	if c.name != "" {
		s.FieldSelector = fields.OneTermEqualSelector(nameField, c.name)
	}
	return s, s.checkFields()
}

func (s *selection) checkFields() error {
	for _, term := range s.FieldSelector.Requirements() {
		if term.Field == nameField || term.Field == namespaceField {
			continue
		}
		if s.kind.Fields == nil || !s.kind.Fields(s.kind.New()).Has(term.Field) {
			return apierrors.NewBadRequest(fmt.Sprintf("field label not supported: %s", term.Field))
		}
		s.byOwnFields = true
	}
	return nil
}

func (s *selection) filters() bool {
	return !s.LabelSelector.Empty() || !s.FieldSelector.Empty()
}

// has must be called with no lock held, since it may convert the object. One that cannot be
// converted counts as selected, so that reading it reports the failure.
func (s *selection) has(e *entry) bool {
	switch {
	case e == nil || s.namespace != "" && e.key.Namespace != s.namespace:
		return false
	case !s.LabelSelector.Empty() && !s.LabelSelector.Matches(labels.Set(e.Object.GetLabels())):
		return false
	case s.FieldSelector.Empty():
		return true
	case !s.byOwnFields:
		return s.FieldSelector.Matches(fields.Set{nameField: e.key.Name, namespaceField: e.key.Namespace})
	}
	d, err := s.read(e)
	return err != nil || s.FieldSelector.Matches(s.fieldsOf(d.Object))
}

func (s *selection) fieldsOf(obj kinds.Object) fields.Set {
	set := s.kind.Fields(obj)
	set[nameField], set[namespaceField] = obj.GetName(), obj.GetNamespace()
	return set
}
