package codec

import (
	"strconv"
	"strings"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
)

// maxQuickDepth is far below the depth at which the library refuses a document.
const maxQuickDepth = 200

// UnmarshalContent decodes a JSON object as the real server does, and lists its duplicate fields.
func UnmarshalContent(data []byte) (content map[string]any, strict []error, err error) {
	p := parser{text: string(data)}
	if content, ok := p.value(0).(map[string]any); ok && p.peek() == 0 && p.at == len(p.text) && !p.failed {
		return content, nil, nil
	}
	strict, err = kjson.UnmarshalStrict(data, &content)
	return content, strict, err
}

// A parser reads ordinary JSON several times faster than the library, mostly by letting strings
// share the text. It fails on errors, duplicates and anything unusual, and the library takes over.
type parser struct {
	text   string
	at     int
	failed bool
}

func (p *parser) fail() any {
	p.failed, p.at = true, len(p.text)
	return nil
}

// peek skips white space, and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) takeWord(word string) bool {
	if !strings.HasPrefix(p.text[p.at:], word) {
		return false
	}
	p.at += len(word)
	return true
}

func (p *parser) value(depth int) any {
	switch {
	case depth > maxQuickDepth:
		return p.fail()
	case p.peek() == '"':
		return p.string()
	case p.take('{'):
		return p.object(depth + 1)
	case p.take('['):
		return p.list(depth + 1)
	case p.takeWord("true"):
		return true
	case p.takeWord("false"):
		return false
	case p.takeWord("null"):
		return nil
	}
	return p.integer()
}

func (p *parser) object(depth int) any {
	object := map[string]any{}
	for !p.take('}') {
		known := len(object)
		if known > 0 && !p.take(',') || p.peek() != '"' {
			return p.fail()
		}
		name := p.string()
		if !p.take(':') {
			return p.fail()
		}
		if object[name] = p.value(depth); len(object) == known {
			return p.fail()
		}
	}
	return object
}

func (p *parser) list(depth int) any {
	list := []any{}
	for !p.take(']') {
		if p.failed || len(list) > 0 && !p.take(',') {
			return p.fail()
		}
		list = append(list, p.value(depth))
	}
	return list
}

func (p *parser) string() string {
	start, simple := p.at, true
	for p.at++; p.at < len(p.text); p.at++ {
		switch c := p.text[p.at]; {
		case c == '"' && simple:
			p.at++
			return p.text[start+1 : p.at-1]
		case c == '"':
			p.at++
			return p.unquote(p.text[start:p.at])
		case c == '\\' && p.at+1 < len(p.text) && strings.IndexByte(`"\bfnrtu`, p.text[p.at+1]) >= 0:
			simple = false
			p.at++
		case c < ' ' || c == '\\':
			p.at = len(p.text)
		case c >= utf8.RuneSelf:
			simple = false
		}
	}
	p.fail()
	return ""
}

// unquote takes only the escapes that JSON and Go have in common.
func (p *parser) unquote(quoted string) string {
	text, err := strconv.Unquote(quoted)
	if err != nil || !utf8.ValidString(quoted) {
		p.fail()
	}
	return text
}

// integer leaves a fraction or an exponent unread, on which its caller fails.
func (p *parser) integer() any {
	start := p.at
	p.takeWord("-")
	digits := p.at
	for p.at < len(p.text) && p.text[p.at] >= '0' && p.text[p.at] <= '9' {
		p.at++
	}
	n, err := strconv.ParseInt(p.text[start:p.at], 10, 64)
	if err != nil || p.text[digits] == '0' && p.at > digits+1 {
		return p.fail()
	}
	return n
}
