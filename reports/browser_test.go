//go:build browser

package reports_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

var photograph = flag.String("screenshots", "", "save light.png, dark.png and phone.png beside the report.json in this `folder`")

const selected = ".move[aria-selected=true]"

var pageTests = []struct {
	name   string
	report func() *reports.Report
	check  func(*tab)
}{
	{"the verdict and the failures come first", sample, verdictFirst},
	{"a table lists the failures", withoutFaults, contents},
	{"a finding and a move have addresses", sample, addresses},
	{"the cause, the source and the passing run", explained, explanation},
	{"the cache beside the server", explained, caches},
	{"the replay has a link and a command", explained, replay},
	{"a click shows a move's diff", failed, clicking},
	{"a move is shown from its heading", rollout, scrolling},
	{"the keyboard reaches everything", failed, keyboard},
	{"the keys work after a click or a filter", failed, keysAfterClicks},
	{"the filter finds lanes, times and faults", failed, filtering},
	{"the plot and the charts", failed, charts},
	{"a point leads to the move that wrote it", rollout, points},
	{"a setting does not hide a gap", rollout, gap},
	{"lines end with their object", rollout, lineEnds},
	{"a process has no count of reconciles", rollout, noReconciles},
	{"light and dark", failed, themes},
	{"users' text stays text", awkwardReport, inert},
	{"10,000 moves", func() *reports.Report { return long(10_000) }, manyMoves},
	{"a phone", rollout, narrow},
}

func TestInABrowser(t *testing.T) {
	t.Run("Chromium", func(t *testing.T) { testPage(t, newTab(t, startChromium)) })
	t.Run("Firefox", func(t *testing.T) { testPage(t, newTab(t, startFirefox)) })
}

func testPage(t *testing.T, b *tab) {
	for _, test := range pageTests {
		t.Run(test.name, func(t *testing.T) {
			b.Gomega, b.problems = NewWithT(t), nil
			b.open(written(t, test.report()))
			test.check(b)
			b.Expect(b.problems).To(BeEmpty())
		})
	}
	if b.Gomega = NewWithT(t); *photograph != "" {
		photographs(t, b)
	}
}

func photographs(t *testing.T, b *tab) {
	camera, ok := b.driver.(*chromium)
	if !ok {
		return
	}
	r, err := reports.Read(*photograph)
	b.Expect(err).NotTo(HaveOccurred())
	b.open(written(t, r))
	for _, scheme := range []string{"dark", "light"} {
		camera.prefer(scheme)
		camera.screenshot(filepath.Join(*photograph, scheme+".png"), 1360)
	}
	camera.screenshot(filepath.Join(*photograph, "phone.png"), 400)
}

func verdictFirst(b *tab) {
	b.Expect(b.text("body")).To(HavePrefix("FAILED"))
	b.Expect(b.texts(".scenario[open] > summary b")).To(HaveExactElements("scale-up", "endless"))
	b.Expect(b.texts(".scenario:not([open]) > summary b")).To(HaveExactElements("create", "wasteful", "known-bug"))
}

func clicking(b *tab) {
	b.Expect(b.texts(".lane-names button")).To(HaveExactElements("user", "API server", "Pod informer", "WebApp informer", "webapp worker 1"))
	b.Expect(b.texts(".move .mark")).To(HaveExactElements("fault", "stale"))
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
	b.Expect(b.eval(`[...document.querySelectorAll(".plot .line")].map((p) => p.getBBox().width)`)).To(HaveEach(BeNumerically(">", 1000)))
	b.click(".plot", 0.99, 0.5)
	b.Expect(b.text(selected)).To(ContainSubstring("the status"), "a report of version 1 has only the time of a point")
	b.Expect(b.text(".converge")).To(ContainSubstring("worst 2m43s"))
	b.Expect(b.text(".coverage")).To(MatchRegexp(`conflict\s+100\s+0\s+never fired`))
}

func themes(b *tab) {
	const red = `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0])`
	const drawing = `document.querySelector("canvas").toDataURL()`
	b.Expect(b.eval(red)).To(BeNumerically("<", 50))
	dark := b.eval(drawing)
	b.click("#theme", 0.5, 0.5)
	b.Expect(b.eval(red)).To(BeNumerically(">", 200))
	b.Expect(b.eval(drawing)).NotTo(Equal(dark))
}

func inert(b *tab) {
	b.eval(`document.querySelectorAll("details").forEach((d) => { d.open = true; })`)
	b.Expect(b.eval(`document.querySelectorAll("img").length`)).To(BeZero())
	for _, selector := range []string{"h2", ".story", ".stack", ".move", ".detail", ".lane-names", "option", ".warning .detail", ".contents", ".cause", ".parted", ".caches"} {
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
	b.Expect(b.eval("document.documentElement.scrollWidth - innerWidth")).To(BeNumerically("<=", 0))
	b.Expect(b.eval(`[...document.querySelectorAll(".lane-names button")].map((e) => e.scrollWidth - e.clientWidth)`)).To(HaveEach(BeZero()), "a name is cut")
	b.click("canvas", 0.21, 0.49)
	b.Expect(b.text(selected)).To(ContainSubstring("move 2"))
}

func withoutFaults() *reports.Report {
	r := sample()
	r.Scenarios[0].Explored.Faults = []reports.FaultCount{{Name: "crash", Enabled: 4}}
	return r
}

func contents(b *tab) {
	b.Expect(b.box(".contents", "bottom")).To(BeNumerically("<", 500))
	b.Expect(b.texts(".contents .name a")).To(HaveExactElements("scale-up", "endless", "create", "wasteful", "known-bug"))
	b.Expect(b.texts(".contents .check")).To(HaveExactElements("divergence", "panic", "budget", "no-op-write", "stuck-deletion"))
	b.Expect(b.texts(".contents .never")).To(HaveExactElements("conflict", "conflict", "no fault fired", "conflict", "conflict"))
	b.click(".contents .warning a", 0.5, 0.5)
	b.Eventually(b.eval, "1m").WithArguments(`document.querySelector(".finding.warning").open`).Should(BeTrue())
	b.Expect(b.box(".finding.warning", "top")).To(BeNumerically("~", 400, 410))
}

func addresses(b *tab) {
	b.click(".failure .anchor", 0.5, 0.5)
	b.Eventually(b.eval, "1m").WithArguments("location.hash").Should(Equal("#finding-2"))
	b.click(".move:nth-child(4)", 0.5, 0.5)
	b.Eventually(b.eval, "1m").WithArguments("location.hash").Should(Equal("#finding-2-move-4"))
	b.load("about:blank")
	b.load(b.address + "#finding-2-move-4")
	b.Expect(b.text(".detail")).To(HavePrefix("Move 4 of 7"))
	b.Expect(b.box(".toolbar", "top")).To(BeNumerically("~", 0, 30))
}

func explanation(b *tab) {
	b.Expect(b.text(".cause")).To(And(ContainSubstring("passes without the lag"), ContainSubstring("internal/shop/pods.go:58 err := r.Create")))
	b.Expect(b.text(".story tr:nth-child(2)")).To(MatchRegexp(`scaling up have=0 want=1\s+creates Pod shop-x7k2p pods.go:58`))
	b.Expect(b.text(".parted .failed tr")).To(ContainSubstring("is held back"))
	b.Expect(b.text(".parted .passed tr")).To(ContainSubstring("gets the new Pod"))
	b.Expect(b.box(".parted .passed", "top")).To(Equal(b.box(".parted .failed", "top")))
	b.Expect(b.texts(".story .stale .mark")).To(Equal(b.texts(".move.stale .mark")))

	b.click(".story tr:nth-child(2) button", 0.5, 0.5)
	b.Expect(b.text(".detail")).To(And(ContainSubstring("pods.go:58"), Not(ContainSubstring("controller.go")), Not(ContainSubstring("V(4)"))))
	b.click(".detail > details summary", 0.1, 0.5)
	b.click(".logs summary", 0.1, 0.5)
	b.Expect(b.text(".detail")).To(And(ContainSubstring("controller.go:30"), ContainSubstring("V(4) built")))
}

func caches(b *tab) {
	b.Expect(b.texts(".caches .stale td")).To(HaveExactElements("Pod shop-x7k2p", "webapp", "absent", "version 1", "+ spec.nodeName: a\n"))
	b.click(".move:nth-child(7)", 0.5, 0.5)
	b.Expect(b.texts(".caches .stale")).To(BeEmpty())
	b.click(".move:nth-child(2)", 0.5, 0.5)
	b.Expect(b.texts(".caches td:first-child")).To(HaveExactElements("WebApp shop"))
}

func replay(b *tab) {
	file := filepath.Join(filepath.Dir(b.eval("decodeURIComponent(location.pathname)").(string)), v1Replay)
	b.Expect(b.eval(`decodeURIComponent(document.querySelector(".replay").pathname)`)).To(And(Equal(file), BeARegularFile()))
	b.Expect(b.text(".rerun")).To(Equal("reconsim run '" + file + "'"))
	b.click(".rerun + button", 0.5, 0.5)
	b.Eventually(b.text, "1m").WithArguments(".rerun + button").Should(Equal("Copied"))
}

func scrolling(b *tab) {
	b.click(".move:nth-child(1)", 0.5, 0.5)
	b.Expect(b.eval(`(document.querySelector(".detail").scrollTop = 200, document.querySelector(".detail").scrollTop)`)).To(BeNumerically(">", 100))
	b.click(".move:nth-child(2)", 0.5, 0.5)
	b.Expect(b.eval(`document.querySelector(".detail").scrollTop`)).To(BeZero())
}

func keysAfterClicks(b *tab) {
	b.click(".lane-names button:nth-child(2)", 0.5, 0.5)
	b.press("j")
	b.Expect(b.text(selected)).To(ContainSubstring("stores the status"))
	b.click(".story tr:nth-child(3) button", 0.5, 0.5)
	b.click(".toolbar button:last-child", 0.5, 0.5)
	b.press("k", "k")
	b.Expect(b.text(selected)).To(ContainSubstring("stores Pod"))
	b.press("/", "s", "t", "o", "Enter", "j")
	b.Expect(b.text(selected)).To(ContainSubstring("stores the status"))
}

func filtering(b *tab) {
	for sought, rows := range map[string]int{"worker 1": 2, "api server": 2, "0.004": 2, "1m01": 2, "fault": 1, "(": 0} {
		b.eval(`((input) => { input.value = "` + sought + `"; input.dispatchEvent(new Event("input")); })(document.querySelector("input"))`)
		b.Expect(b.texts(".move")).To(HaveLen(rows), sought)
	}
}

// rollout has a Deployment that never gets ready, and is deleted in the sixth of eight moves. All but the last are made at once.
func rollout() *reports.Report {
	f := reports.Finding{Check: "converged", Message: "0 of 3 are ready"}
	for i := range 8 {
		f.Timeline = append(f.Timeline, reports.Move{
			At: time.Duration(i/7) * time.Hour, Lane: fmt.Sprint("replicas-no-expectations informer ", i%3),
			Text: fmt.Sprint("move ", i+1), Object: "Deployment shop", Diff: strings.Repeat("+ a line\n", 60),
		})
	}
	series := func(field string, move int, value float64) reports.Series {
		return reports.Series{Object: "Deployment shop", Field: field, Points: []reports.Point{{Value: value, Move: move}, {Gone: true, Move: 6}}}
	}
	f.Series = []reports.Series{series("spec.progressDeadlineSeconds", 1, 600), series("spec.replicas", 1, 3), series("status.readyReplicas", 3, 0)}
	r := &reports.Report{Name: "rollout", Findings: []reports.Finding{f}}
	r.Explored.AddController(reports.ControllerCount{Name: "process", Writes: 4})
	r.Conclude()
	return r
}

func points(b *tab) {
	b.Expect(b.eval(`getComputedStyle(document.querySelector(".points")).cursor`)).To(Equal("pointer"))
	for _, point := range []struct {
		series string
		across float64
		move   string
	}{{".points.status", 0, "move 3"}, {".points.spec", 0, "move 1"}, {".points.status", 1, "move 6"}} {
		b.click(point.series, point.across, 0.5)
		b.Expect(b.text(selected)).To(ContainSubstring(point.move))
	}
}

func gap(b *tab) {
	height := func() float64 { return b.box(".line.status", "top") - b.box(".line.spec.series0", "top") }
	b.Expect(height()).To(BeNumerically(">", 100))
	b.click(".legend [aria-pressed=false]", 0.5, 0.5)
	b.Expect(height()).To(BeNumerically("<", 20))
	b.click(".legend button:last-child", 0.5, 0.5)
	b.Expect(b.texts(".line.status")).To(BeEmpty())
}

func lineEnds(b *tab) {
	b.Expect(b.box(".line.spec", "right")).To(BeNumerically("<", 0.75*b.box(".plot", "right")))
	b.Expect(b.eval(`document.querySelector(".line.spec").getBBox().height`)).To(BeZero())
}

func noReconciles(b *tab) {
	b.Expect(b.texts(".charts td")).To(HaveExactElements("process", "–", "4"))
}
