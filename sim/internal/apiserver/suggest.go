package apiserver

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/internal/nearest"
)

// Suggest returns the end of a message about a kind that is not served: a question that names the nearest one, or "".
func (s *Server) Suggest(kind string) string {
	resources := s.Resources()
	names := make([]string, len(resources))
	for i, r := range resources {
		names[i] = r.GVK.Kind
	}
	i := slices.Index(names, nearest.Closest(kind, names))
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("; did you mean %s in %s?", names[i], resources[i].GVK.GroupVersion())
}
