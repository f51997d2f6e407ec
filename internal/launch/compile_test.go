package launch

import (
	"bufio"
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestABuildsComplaintsLeaveOutItsProgress(t *testing.T) {
	const output = "go: downloading example.com/a v1.0.0\nexample.com/a\n# example.com/b\nb.go:3:1: undefined: c\n"
	l := &launcher{Options: Options{Stderr: io.Discard}}
	NewWithT(t).Expect(l.followBuild(bufio.NewScanner(strings.NewReader(output)))).To(Equal("# example.com/b\nb.go:3:1: undefined: c"))
}
