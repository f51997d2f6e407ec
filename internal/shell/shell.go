// Package shell writes words so that a POSIX shell reads them back unchanged,
// and knows those that start this program again.
package shell

import (
	"regexp"
	"strings"
)

// Quote returns a word in single quotes.
func Quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Line joins words into a command, and quotes those that need it.
func Line(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
