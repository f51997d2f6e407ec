package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/plain"
)

// markdownLimit keeps report.md within the 65,536 characters of a comment on GitHub.
const markdownLimit = 60_000

var verdictSigns = map[Verdict]string{Passed: "✅", Failed: "❌", Inconclusive: "⚠️"}

// renderMarkdown writes the sections that matter most first, and leaves out
// those that do not fit.
func renderMarkdown(r *Report) ([]byte, error) {
	var out strings.Builder
	left := 0
	for _, section := range markdownSections(r) {
		if out.Len()+len(section) > markdownLimit {
			left++
		} else if section != "" {
			out.WriteString(section + "\n")
		}
	}
	if left > 0 {
		fmt.Fprintf(&out, "_%s did not fit here. report.html has all._\n", count(left, "more section"))
	}
	return []byte(strings.TrimRight(out.String(), "\n") + "\n"), nil
}

func markdownSections(r *Report) []string {
	title := "reconsim " + inline(string(r.Verdict))
	if r.Name != "" {
		title += ": " + inline(r.Name)
	}
	sections := []string{fmt.Sprintf("## %s %s\n\n%s.\n", verdictSigns[r.Verdict], title, capital(r.summary()))}
	var questions, folded []string
	for _, c := range r.campaigns() {
		prefix := ""
		if len(r.Scenarios) > 1 {
			prefix = inline(c.Name) + ": "
		}
		for _, f := range slices.Concat(c.Findings, c.Unfinished) {
			if !f.fails() {
				folded = append(folded, details(prefix+inline(f.Check)+" ("+f.standing()+")", markdownFinding(c, f)))
			} else {
				sections = append(sections, "### "+prefix+inline(f.Check)+"\n\n"+markdownFinding(c, f))
			}
		}
		for _, q := range c.Questions {
			questions = append(questions, details(prefix+inline(q.Check)+" (question): "+inline(q.Message), markdownFinding(c, q)))
		}
		folded = append(folded, details(prefix+"what was explored"+warned(c), factList(slices.Concat(c.remarks(), c.facts()))))
	}
	return slices.Concat(sections[:1], []string{scenarioTable(r.Scenarios)}, sections[1:], questions, folded)
}

func warned(r *Report) string {
	if len(r.Warnings) == 0 {
		return ""
	}
	return ", and " + count(len(r.Warnings), "warning")
}

func scenarioTable(scenarios []*Report) string {
	if len(scenarios) < 2 {
		return ""
	}
	table := "| Scenario | Verdict | Runs | Findings | Warnings |\n|---|---|--:|--:|--:|\n"
	for _, s := range scenarios {
		table += fmt.Sprintf("| %s | %s %s | %s | %d | %d |\n",
			inline(s.Name), verdictSigns[s.Verdict], inline(string(s.Verdict)), number(s.Runs), len(s.Findings), len(s.Warnings))
	}
	return table
}

func markdownFinding(r *Report, f Finding) string {
	parts := []string{
		paragraph("<b>", f.Message, "</b>"),
		paragraph("Cause: ", f.Cause.explanation(), ""),
		block("text", listing(f.Cause.sources())),
		paragraph("", f.occurrence(r.Runs), ""),
		markdownStory(f.Story),
		block("diff", f.Diff),
		markdownPassing(f.Passing),
		details("stack", block("text", f.Stack)),
		paragraph("> ", f.caveat(r.Mode), ""),
		details("the workload, to paste into a test", block("text", f.Workload)),
		labelled("If this is intended, accept it with:", block("text", f.Accept)),
		block("sh", f.Repeat),
		paragraph("Replay file: ", f.ReplayFile, ""),
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

func markdownStory(lines []Line) string {
	var story text
	story.story(lines, "")
	return block("text", strings.TrimPrefix(story.String(), "\n"))
}

func markdownPassing(p *PassingRun) string {
	if p == nil {
		return ""
	}
	return details(inline(p.heading()), markdownStory(p.Story))
}

func listing(sources []Source) string {
	var lines []string
	for _, s := range sources {
		lines = append(lines, strings.TrimSpace(s.place()+"  "+s.Code))
	}
	return strings.Join(lines, "\n")
}

func factList(facts []fact) string {
	var list strings.Builder
	for _, f := range facts {
		list.WriteString(paragraph("- "+capital(f.Label)+": ", f.Value, ""))
	}
	return list.String()
}

func paragraph(before, words, after string) string {
	if words == "" {
		return ""
	}
	return before + inline(words) + after + "\n"
}

func labelled(label, body string) string {
	if body == "" {
		return ""
	}
	return label + "\n\n" + body
}

func details(summary, body string) string {
	if body == "" {
		return ""
	}
	return "<details><summary>" + summary + "</summary>\n\n" + body + "\n</details>\n"
}

// Entities are text in Markdown and in HTML alike, which backslashes are not. An
// element around "@" keeps a forge from notifying whoever has the name behind it.
var inlineEscapes = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, "&#92;", "`", "&#96;", "*", "&#42;", "_", "&#95;", "~", "&#126;",
	"[", "&#91;", "]", "&#93;", "|", "&#124;", "#", "&#35;", "$", "&#36;", "@", "<span>@</span>", "\n", "<br>",
)

// inline escapes words for any place but the start of a line.
func inline(words string) string {
	return inlineEscapes.Replace(strings.Join(plain.Lines(words), "\n"))
}

var blockEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "&#96;")

// block shows lines as they are. A fence reads best, but text that could close
// it, or that a lax renderer could take for HTML, is escaped instead.
func block(language, lines string) string {
	lines = strings.Join(plain.Lines(lines), "\n")
	switch {
	case lines == "":
		return ""
	case strings.Contains(lines, "<") || strings.Contains(lines, "```"):
		return `<pre lang="` + language + `">` + "\n" + blockEscapes.Replace(lines) + "\n</pre>\n"
	}
	return "```" + language + "\n" + lines + "\n```\n"
}
