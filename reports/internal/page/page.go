// Package page renders report.html: one file that needs no network.
//
// All but the timelines and plots is plain HTML, so it can be read where a CI
// server forbids scripts. Users' text reaches the page only through
// html/template and the DOM's text nodes, and a content security policy lets
// nothing run or load but the page's own script and styles.
package page

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"
)

// A Page is a report in the words that are shown.
type Page struct {
	Campaign        // the sum of all, for the heading
	Mode, GoVersion string
	Campaigns       []Campaign
}

// A Campaign is one scenario's part of the page.
type Campaign struct {
	Name, Verdict, Summary, Digest string
	Findings                       []Finding
	Notes                          []string
	Explored                       Explored
}

// A Role says what a finding means for the verdict.
type Role string

// The roles.
const (
	Failure    Role = "failure"
	Unfinished Role = "unfinished"
	Expected   Role = "expected"
	Question   Role = "question"
	Warning    Role = "warning"
)

// A Finding is one card.
type Finding struct {
	Role                               Role
	Check, Message, Occurrence, Caveat string
	Story                              []Move
	Diff                               []string
	Stack, Repeat, ReplayFile          string
	Accept, Workload                   string
	Run                                Run
}

// Open reports whether the card starts unfolded.
func (f Finding) Open() bool { return f.Role != Warning && f.Role != Question }

// A Run is the data that the script draws.
type Run struct {
	Moves  []Move   `json:"moves,omitempty"`
	Series []Series `json:"series,omitempty"`
}

// A Move is a row of a timeline or of a story.
type Move struct {
	Millis float64  `json:"at"`
	Clock  string   `json:"clock"`
	Lane   string   `json:"lane"`
	Text   string   `json:"text"`
	Mark   string   `json:"mark,omitempty"` // "fault" or "stale"
	Object string   `json:"object,omitempty"`
	Diff   []string `json:"diff,omitempty"`
	Logs   []string `json:"logs,omitempty"`
}

// A Series is a field's values, each behind its time in milliseconds.
type Series struct {
	Object string       `json:"object"`
	Field  string       `json:"field"`
	Points [][2]float64 `json:"points,omitempty"`
}

// Explored is what a campaign tried.
type Explored struct {
	Totals           []Total
	LeftOut          []string
	Converge, Faults Bars
	Median, Worst    string
	Controllers      [][3]string // name, reconciles, writes
}

// A Total is a headline figure.
type Total struct{ Label, Value string }

// A Bar is a row of a bar chart.
type Bar struct {
	Label, Value, Note string
	Count              int
}

// Bars is a bar chart.
type Bars []Bar

// Percent returns a bar's length beside the longest. Only 0 gets none.
func (bars Bars) Percent(bar Bar) int {
	longest := 1
	for _, b := range bars {
		longest = max(longest, b.Count)
	}
	return (100*bar.Count + longest - 1) / longest
}

//go:embed *.html *.css *.js
var assets embed.FS

// scripts share one scope, in this order.
var scripts = []string{"dom.js", "lanes.js", "moves.js", "plot.js", "timeline.js", "main.js"}

var layout = sync.OnceValue(func() *template.Template {
	style, script := asset("page.css"), asset(scripts...)
	policy := fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src '%s'; script-src '%s'", hash(style), hash(script))
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"policy":    func() string { return policy },
		"style":     func() template.CSS { return template.CSS(style) }, //nolint:gosec // embedded
		"script":    func() template.JS { return template.JS(script) },  //nolint:gosec // embedded
		"diffClass": diffClass,
	}).ParseFS(assets, "page.html"))
})

// Render returns the page's HTML.
func (p Page) Render() ([]byte, error) {
	var out bytes.Buffer
	err := layout().Execute(&out, p)
	return out.Bytes(), err
}

// asset joins embedded files. A browser hashes them with "\n" for line ends,
// whatever a checkout made of those.
func asset(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, err := assets.ReadFile(name)
		if err != nil {
			panic(err)
		}
		text.Write(data)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n")
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

var diffClasses = map[string]string{"-": "removed", "+": "added", "@": "hunk"}

func diffClass(line string) string { return diffClasses[line[:min(1, len(line))]] }
