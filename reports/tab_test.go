//go:build browser

package reports_test

import (
	"net/url"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// A driver steers a headless browser whose system prefers a dark theme.
type driver interface {
	navigate(address string)
	// resolve returns the value of an expression that makes a promise.
	resolve(promise string) any
	clickAt(x, y float64)
	// press sends keys, named as KeyboardEvent.key names them.
	press(keys ...string)
	resize(width, height int)
}

type params = map[string]any

// A tab shows one report.
type tab struct {
	Gomega
	driver
	address string
	// problems are the page's exceptions, log entries and requests for other files. Only Chromium tells of them.
	problems []string
}

func newTab(t *testing.T, start func(*testing.T, *tab) driver) *tab {
	t.Helper()
	b := &tab{Gomega: NewWithT(t)}
	b.driver = start(t, b)
	b.resize(1360, 900)
	return b
}

// open returns once the report in dir is drawn.
func (b *tab) open(dir string) {
	b.address = (&url.URL{Scheme: "file", Path: filepath.Join(dir, "report.html")}).String()
	b.load(b.address)
}

func (b *tab) load(address string) {
	b.navigate(address)
	b.Eventually(func() any { return b.eval(`document.readyState + " " + location.href`) }, time.Minute).Should(Equal("complete " + address))
}

// eval returns an expression's value, once all that came before is painted.
func (b *tab) eval(expression string) any {
	return b.resolve("new Promise((done) => requestAnimationFrame(() => setTimeout(done))).then(() => (" + expression + "))")
}

func (b *tab) text(selector string) any {
	return b.eval("document.querySelector(`" + selector + "`).innerText")
}

// texts returns the text of every element that matches.
func (b *tab) texts(selector string) any {
	return b.eval("[...document.querySelectorAll(`" + selector + "`)].map((e) => e.textContent)")
}

// box returns one measure of an element in the window, such as "top".
func (b *tab) box(selector, measure string) float64 {
	return b.eval("document.querySelector(`" + selector + "`).getBoundingClientRect()." + measure).(float64)
}

// click presses the mouse at a share of an element's width and height.
func (b *tab) click(selector string, across, down float64) {
	b.eval("document.querySelector(`" + selector + "`).scrollIntoView({block: 'center'})")
	b.clickAt(b.box(selector, "x")+across*b.box(selector, "width"), b.box(selector, "y")+down*b.box(selector, "height"))
}
