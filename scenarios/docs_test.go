package scenarios_test

import (
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/scenarios"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

func pages() string { return contents("../docs/scenarios.md") + contents("../docs/recordings.md") }

// samples returns the code blocks of the docs that are in a language.
func samples(language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(pages(), -1) {
		blocks = append(blocks, match[1])
	}
	Expect(blocks).NotTo(BeEmpty())
	return blocks
}

var _ = Describe("the docs", func() {
	It("have YAML samples that pass, and fit the schema", func() {
		for _, text := range samples("yaml") {
			By(text)
			Expect(validateBySchema(text)).To(Succeed())
			documents, err := input.Parse(input.Place{Line: 1}, []byte(text))
			Expect(err).NotTo(HaveOccurred())
			decoded, err := format.Decode("examples/sample.yaml", documents)
			Expect(err).NotTo(HaveOccurred())
			p, err := plan.Build(registered(), decoded[0])
			Expect(err).NotTo(HaveOccurred())
			expectPass(conclude(p))
		}
	})

	It("have Go samples that are compiled", func() {
		for _, text := range samples("go") {
			Expect(contents("example_test.go")).To(ContainSubstring(text))
		}
	})

	It("name every field, flag and fault", func() {
		names := sim.FaultNames()
		for _, match := range regexp.MustCompile(`"(\w+)": \{\s+"description": "[^I]`).FindAllStringSubmatch(contents(schemaFile), -1) {
			names = append(names, match[1])
		}
		Expect(names).To(ContainElement("deletionPropagationPolicy"))
		scenarios.Command(config).Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		for _, name := range names {
			Expect(pages()).To(MatchRegexp("[`.]%s[` :]|\\b%[1]s:", name))
		}
	})

	It("point to examples that fit the schema", func() {
		files, err := filepath.Glob("examples/*.yaml")
		Expect(files, err).NotTo(BeEmpty())
		for _, file := range files {
			Expect(validateBySchema(contents(file))).To(Succeed(), file)
		}
	})
})
