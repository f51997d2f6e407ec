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

//go:embed *.html *.css *.js
var assets embed.FS

// scripts share one scope, in this order.
var scripts = []string{"dom.js", "lanes.js", "moves.js", "detail.js", "plot.js", "timeline.js", "main.js"}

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
