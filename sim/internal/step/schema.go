package step

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/reconsim/reconsim/internal/shape"
)

// Fit holds prepared steps against the schemas of their kinds. It teaches kinds those that the steps define.
// It returns notes on the parts of steps that have no effect.
func Fit(steps []*Step, kinds *shape.Kinds) ([]string, error) {
	var notes []string
	for _, s := range steps {
		note, err := s.fit(kinds)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Title(), err)
		}
		if note != "" {
			notes = append(notes, s.Title()+": "+note)
		}
	}
	return notes, nil
}

func (s *Step) fit(kinds *shape.Kinds) (note string, err error) {
	switch s.Verb {
	case Apply:
		kinds.Learn(s.Object)
		return s.unused, kinds.Check(s.Object, shape.Use{FromStruct: s.fromStruct})
	case Assert, Error:
		return s.unused, kinds.Check(s.Object, shape.Use{Matched: true, FromStruct: s.fromStruct})
	case Patch:
		kinds.Patched(s.Object, s.patchFields())
		return kinds.CheckPatch(s.Object.GroupVersionKind(), s.patchFields(), false)
	default:
		return "", nil
	}
}

func (s *Step) patchFields() (fields map[string]any) {
	_ = json.Unmarshal([]byte(s.Patch), &fields) // a step with no patch has none
	return fields
}

// FromStruct reports whether the object was given as a Go struct, which writes zeros for what the user left out.
func (s *Step) FromStruct() bool { return s.fromStruct }
