//go:build release

package release_test

import (
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the page on getting started", func() {
	firstBlock := func(language string) string {
		page := string(must(os.ReadFile("../../docs/getting-started.md")))
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(page)[1]
	}

	It("shows the test that runs outside the checkout", func() {
		Expect(string(must(os.ReadFile("testdata/webapp_test.go")))).To(ContainSubstring(firstBlock("go")))
	})

	It("installs the command", func() {
		o := newOutsider()
		out := o.run("sh", "-ec", `cd "$0"`+"\n"+firstBlock("sh")+`"$GOBIN/reconsim" --version`, checkout())
		Expect(out).To(HavePrefix("reconsim version "))
	})
})
