package image

import (
	"encoding/json"
	"regexp"
	"strings"
)

// An instruction is one of a Dockerfile, with its lines joined.
type instruction struct {
	name, text string
	// from is the value of the flag --from.
	from string
}

var (
	comment      = regexp.MustCompile(`(?m)^[ \t]*(#.*)?\n`)
	continuation = regexp.MustCompile(`\\[ \t]*\n`)
	head         = regexp.MustCompile(`^\s*(\w+)((?:\s+--\S+)*)\s+(.*\S)`)
	fromFlag     = regexp.MustCompile(`--from="?([^\s"]+)`)
	hereDocument = regexp.MustCompile(`(?:^|\s)<<-?["']?(\w+)`)
	word         = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
	quoted       = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
)

func instructionsOf(text string) (all []instruction) {
	var end string
	for line := range strings.Lines(continuation.ReplaceAllString(comment.ReplaceAllString(text, ""), "")) {
		parts := head.FindStringSubmatch(line)
		if opening := hereDocument.FindStringSubmatch(line); end == "" && opening != nil {
			end = opening[1]
		} else if end != "" && strings.TrimSpace(line) == end {
			end = ""
		} else if end == "" && parts != nil {
			i := instruction{name: strings.ToUpper(parts[1]), text: parts[3]}
			if flag := fromFlag.FindStringSubmatch(parts[2]); flag != nil {
				i.from = strings.ToLower(flag[1])
			}
			all = append(all, i)
		}
	}
	return all
}

// list returns the arguments if they are written as JSON.
func (i instruction) list() (words []string, isList bool) {
	if json.Unmarshal([]byte(i.text), &words) != nil {
		return nil, false
	}
	return words, true
}

func (i instruction) words() []string {
	words, isList := i.list()
	if !isList {
		for _, w := range word.FindAllString(i.text, -1) {
			words = append(words, quoted.ReplaceAllString(w, "$1$2"))
		}
	}
	return words
}
