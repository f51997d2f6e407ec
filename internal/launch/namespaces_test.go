package launch

import (
	"slices"
	"testing"
)

func TestNoNamespaceIsMadeUpThatTheServerWouldRefuse(t *testing.T) {
	if got := possible([]string{"$(POD_NAMESPACE)", "team-a", "Team"}); !slices.Equal(got, []string{"team-a"}) {
		t.Errorf("got %q", got)
	}
}
