//go:build browser

package reports_test

import (
	"flag"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

var photograph = flag.String("screenshots", "", "save light.png and dark.png beside the report.json in this `folder`")

const selected = ".move[aria-selected=true]"

func TestInABrowser(t *testing.T) {
	b := newTab(t)
	for _, test := range []struct {
		name   string
		report *reports.Report
		check  func(*tab)
	}{
		{"the verdict and the failures come first", sample(), verdictFirst},
		{"a click shows a move's diff", failed(), clicking},
		{"the keyboard reaches everything", failed(), keyboard},
		{"the plot and the charts", failed(), charts},
		{"light and dark", failed(), themes},
		{"users' text stays text", awkwardReport(), inert},
		{"10,000 moves", long(10_000), manyMoves},
		{"a phone", failed(), narrow},
	} {
		t.Run(test.name, func(t *testing.T) {
			b.Gomega, b.problems = NewWithT(t), nil
			b.open(written(t, test.report))
			test.check(b)
			b.Expect(b.problems).To(BeEmpty())
		})
	}
	if b.Gomega = NewWithT(t); *photograph != "" {
		r, err := reports.Read(*photograph)
		b.Expect(err).NotTo(HaveOccurred())
		b.open(written(t, r))
		for _, scheme := range []string{"light", "dark"} {
			b.prefer(scheme)
			b.screenshot(filepath.Join(*photograph, scheme+".png"))
		}
	}
}

func all(selector string) string {
	return "[...document.querySelectorAll(`" + selector + "`)].map((e) => e.textContent)"
}

func verdictFirst(b *tab) {
	b.Expect(b.text("body")).To(HavePrefix("FAILED"))
	b.Expect(b.eval(all(".scenario[open] > summary b"))).To(HaveExactElements("scale-up", "endless"))
	b.Expect(b.eval(all(".scenario:not([open]) > summary b"))).To(HaveExactElements("create", "wasteful", "known-bug"))
}

func clicking(b *tab) {
	b.Expect(b.eval(all(".lane-names button"))).To(HaveExactElements("user", "API server", "Pod informer", "WebApp informer", "webapp worker 1"))
	b.Expect(b.eval(all(".move .mark"))).To(HaveExactElements("fault", "stale"))
	b.click("canvas", 0.92, 0.25)
	b.Expect(b.text(".detail .added")).To(ContainSubstring("replicas: 2"))
	b.click(".move:nth-child(4)", 0.5, 0.5)
	b.Expect(b.text(".detail .diff")).To(ContainSubstring("name: shop-x7k2p"))
	b.click(".move:nth-child(2)", 0.5, 0.5)
	b.Expect(b.text(".detail")).To(MatchRegexp(`last changed in move 1, at 0.000s:\s+\+spec:`))
	b.click(".lane-names button:nth-child(2)", 0.5, 0.5)
	b.Expect(b.text(".count")).To(Equal("2 of 7 moves"))
	b.click(".story tr:nth-child(2) button", 0.5, 0.5)
	b.Expect(b.text(".detail")).To(ContainSubstring("scaling up have=0 want=1"))
}

func keyboard(b *tab) {
	b.Eventually(func() any {
		b.press("Tab")
		return b.eval("document.activeElement.role")
	}, "1m", "1ms").Should(Equal("listbox"))
	for _, step := range [][2]string{
		{"Home", "applies"}, {"ArrowDown", "delivers"}, {"n", "held back"}, {"n", "version 4 of 7"}, {"p", "held back"}, {"End", "the status"},
	} {
		b.press(step[0])
		b.Expect(b.text(selected)).To(ContainSubstring(step[1]), step[0])
	}
	b.press("/", "x", "7", "k")
	b.Expect(b.text(".count")).To(Equal("2 of 7 moves"))
	b.eval(`document.querySelector(".finding summary").focus()`)
	b.press("Enter")
	b.Expect(b.eval(`document.querySelector(".finding").open`)).To(BeFalse())
}

func charts(b *tab) {
	b.Expect(b.eval(`document.querySelector(".plot").ariaLabel`)).To(Equal("spec.replicas ends at 1, status.replicas ends at 2"))
	b.Expect(b.eval(`[...document.querySelectorAll(".plot path")].map((p) => p.getBBox().width)`)).To(HaveEach(BeNumerically(">", 1000)))
	b.click(".plot", 0.99, 0.5)
	b.Expect(b.text(selected)).To(ContainSubstring("the status"))
	b.Expect(b.text(".converge")).To(ContainSubstring("worst 2m43s"))
	b.Expect(b.text(".coverage")).To(MatchRegexp(`conflict\s+100\s+0\s+never fired`))
}

func themes(b *tab) {
	const red = `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0])`
	const drawing = `document.querySelector("canvas").toDataURL()`
	b.prefer("dark")
	b.Expect(b.eval(red)).To(BeNumerically("<", 50))
	dark := b.eval(drawing)
	b.click("#theme", 0.5, 0.5)
	b.Expect(b.eval(red)).To(BeNumerically(">", 200))
	b.Expect(b.eval(drawing)).NotTo(Equal(dark))
}

func inert(b *tab) {
	b.eval(`document.querySelectorAll("details").forEach((d) => { d.open = true; })`)
	b.Expect(b.eval(`document.querySelectorAll("img").length`)).To(BeZero())
	for _, selector := range []string{"h2", ".story", ".stack", ".move", ".detail", ".lane-names", "option", ".warning .detail"} {
		b.Expect(b.text(selector)).To(ContainSubstring("</script><img src=x"), selector)
	}
}

// manyMoves checks what makes the page quick: its size does not grow with the run.
func manyMoves(b *tab) {
	b.click(selected, 0.5, 0.5)
	b.press("n")
	b.Expect(b.text(selected)).To(HaveSuffix("shop-1999"))
	b.press("End")
	b.Expect(b.text(".detail")).To(HavePrefix("Move 10000 of 10000"))
	b.Expect(b.text(selected)).To(HaveSuffix("shop-9999"))
	b.Expect(b.eval(`document.querySelectorAll("*").length`)).To(BeNumerically("<", 1000))
}

func narrow(b *tab) {
	b.resize(400, 800)
	defer b.resize(1360, 900)
	b.Expect(b.eval("document.documentElement.scrollWidth")).To(BeNumerically("<=", 400))
}
