package plain

import (
	"fmt"
	"strings"
)

const (
	maxLine    = 1000
	maxMessage = 3000
)

// Clip is Text with the middle of each very long line left out.
func Clip(s string) string {
	var out strings.Builder
	for line := range strings.Lines(s) {
		if len(line) > maxLine {
			head, tail := strings.ToValidUTF8(line[:maxLine/2], ""), strings.ToValidUTF8(line[len(line)-maxLine/4:], "")
			line = fmt.Sprintf("%s … (%d bytes) … %s", head, len(line)-len(head)-len(tail), tail)
		}
		out.WriteString(Text(line))
	}
	return out.String()
}

// Error returns err with a message that is safe to show and a few lines long, whatever input it quotes.
func Error(err error) error {
	if err == nil {
		return nil
	}
	return Reword(err, err.Error())
}

// Reword is [Error] with another message.
func Reword(err error, message string) error {
	message = Clip(message)
	if len(message) > maxMessage {
		kept := strings.ToValidUTF8(message[:maxMessage-maxLine/10], "")
		message = fmt.Sprintf("%s … (%d more bytes)", kept, len(message)-len(kept))
	}
	return reworded{err, message}
}

type reworded struct {
	cause   error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.cause }

// First joins the first few items with commas, and counts the rest.
func First(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}
