//go:build release

package release_test

import (
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// firstBlock returns the first code block of the page that is in a language and holds a text.
func firstBlock(language, text string) string {
	page := string(must(os.ReadFile("../../docs/getting-started.md")))
	return regexp.MustCompile("```" + language + "\n([^`]*" + regexp.QuoteMeta(text) + "(?s:.*?))```").FindStringSubmatch(page)[1]
}

var _ = Describe("the page on getting started", func() {
	It("shows the test that runs outside the checkout", func() {
		Expect(string(must(os.ReadFile("testdata/webapp_test.go")))).To(ContainSubstring(firstBlock("go", "func Test")))
	})

	It("installs the command", func() {
		o := newOutsider()
		out := o.run("sh", "-ec", `cd "$0"`+"\n"+firstBlock("sh", "go install")+`"$GOBIN/reconsim" --version`, checkout())
		Expect(out).To(HavePrefix("reconsim version "))
	})
})
