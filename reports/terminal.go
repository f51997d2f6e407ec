package reports

import (
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/reconsim/reconsim/internal/plain"
)

func textFor(w io.Writer) *text {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return new(text)
	}
	columns, _, _ := term.GetSize(int(file.Fd())) // unknown is 0
	return &text{columns: columns, colour: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// A style is the parameter of an ANSI "select graphic rendition" sequence.
type style string

const (
	normal  style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
	alarm   style = "1;31"
	good    style = "1;32"
	caution style = "1;33"
)

var verdictStyles = map[Verdict]style{Passed: good, Failed: alarm, Inconclusive: caution}

// text is a report on its way to a terminal.
type text struct {
	strings.Builder
	colour bool
	// columns is the terminal's width. Off a terminal it is 0, and lines stay whole for grep.
	columns int
}

func (t *text) paint(s style, words string) string {
	if !t.colour || s == normal || words == "" {
		return words
	}
	return "\x1b[" + string(s) + "m" + words + "\x1b[0m"
}

func (t *text) line(parts ...string) {
	t.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

// hang writes words after head, and lines up their further lines with the first.
func (t *text) hang(head string, width int, s style, words string) {
	lines := plain.Lines(words)
	if len(lines) == 0 {
		t.line(head)
	}
	for _, line := range lines {
		for _, piece := range wrap(line, t.columns-visible(head), t.columns-width) {
			t.line(head, t.paint(s, piece))
			head = strings.Repeat(" ", width)
		}
	}
}

// narrowest is the least room in which wrapping helps.
const narrowest = 30

// wrap breaks a line at spaces, given the room for its first piece and for the others.
func wrap(line string, room, later int) []string {
	if room < narrowest {
		return []string{line}
	}
	pieces := []string{""}
	for word := range strings.SplitAfterSeq(line, " ") {
		last := &pieces[len(pieces)-1]
		if *last != "" && visible(*last+strings.TrimSuffix(word, " ")) > room {
			*last = strings.TrimRight(*last, " ")
			pieces, room = append(pieces, word), later
		} else {
			*last += word
		}
	}
	return pieces
}

var styleCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

func visible(painted string) int {
	return utf8.RuneCountInString(styleCodes.ReplaceAllString(painted, ""))
}

// paragraph writes words, if there are any, after a blank line.
func (t *text) paragraph(s style, words string) {
	if words != "" {
		t.line()
		t.hang("    ", 4, s, words)
	}
}
