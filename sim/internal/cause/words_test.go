package cause

import (
	"fmt"
	"testing"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestALineInAFrameworkIsFollowedByTheProjectsOwn(t *testing.T) {
	stack := []trace.Frame{{File: "/mod/kit@v1.0.0/client.go", Line: 1}, {File: "/mod/kit@v1.0.0/loop.go", Line: 2}, {File: "/src/shop.go", Line: 3}}
	if got := fmt.Sprint(linesOf(&trace.Entry{Stack: stack})); got != "[client.go:1 shop.go:3]" {
		t.Errorf("got %s", got)
	}
}
