package story

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// A round is up to longestRound lines that come again and again. Of fewestRounds
	// or more in a row, roundsTold are told.
	longestRound = 6
	fewestRounds = 4
	roundsTold   = 2
)

// withoutIdleProbes drops each probe that led to nothing, with the starts that it caused.
func withoutIdleProbes(lines []*line) []*line {
	var kept []*line
	for len(lines) > 0 {
		n := 1
		if isProbe(lines[0]) {
			for n < len(lines) && !isProbe(lines[n]) {
				n++
			}
		}
		if !isProbe(lines[0]) || slices.ContainsFunc(lines[1:n], hasEffect) {
			kept = append(kept, lines[:n]...)
		}
		lines = lines[n:]
	}
	return kept
}

func isProbe(l *line) bool { return l.entry.Actor == "probe" }

func hasEffect(l *line) bool {
	e := l.entry
	return len(e.Changes) > 0 || e.Verb == "call" || e.Verb == "panic" || e.Kind == trace.Note && e.Err != nil
}

// foldRounds tells the first rounds of a loop, and counts the rest.
func foldRounds(lines []*line) []*line {
	gists := make([]string, len(lines))
	for i, l := range lines {
		gists[i] = phrase.Gist(l.Actor + " " + l.Text)
	}
	var folded []*line
	for i := 0; i < len(lines); {
		size, length := longestLoop(gists[i:])
		if length == 0 || slices.ContainsFunc(lines[i:i+length], func(l *line) bool { return l.entry.Kind == trace.Step }) {
			folded, i = append(folded, lines[i]), i+1
			continue
		}
		told := roundsTold * size
		folded = append(append(folded, lines[i:i+told]...), andSoOn(lines[i+told], length/size-roundsTold))
		i += length
	}
	return folded
}

// longestLoop returns the size of the round that covers most lines from the first, and how many.
func longestLoop(gists []string) (size, length int) {
	for s := 1; s <= longestRound; s++ {
		n := s
		for n < len(gists) && gists[n] == gists[n-s] {
			n++
		}
		if n >= fewestRounds*s && n > length {
			size, length = s, n
		}
	}
	return size, length
}

func andSoOn(first *line, rounds int) *line {
	text := fmt.Sprintf("and so on, %d more times", rounds)
	return &line{Line: reports.Line{At: first.At, Actor: "…", Text: text}, first: first.first, entry: first.entry}
}
