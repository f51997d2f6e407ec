// Package plain makes any string safe to show: what would move a cursor,
// reorder a line or break an XML parser is spelled out as Go would spell it.
package plain

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text spells out control characters other than newlines and tabs, direction
// overrides, and bytes that are not UTF-8.
func Text(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case unsafe(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Line is Text that also spells out newlines and tabs.
func Line(s string) string { return oneLine.Replace(Text(s)) }

// Lines splits Text at its newlines, less those at the end. "" has no lines.
func Lines(s string) []string {
	if s = strings.TrimRight(s, "\n"); s == "" {
		return nil
	}
	return strings.Split(Text(s), "\n")
}

var oneLine = strings.NewReplacer("\n", `\n`, "\t", `\t`)

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
}
