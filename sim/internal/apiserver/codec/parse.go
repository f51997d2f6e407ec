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

func (p *parser) expect(c byte) {
	if !p.take(c) {
		p.fail()
	}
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
	case p.peek() == '{':
		return p.object(depth + 1)
	case p.peek() == '[':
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
	for name := range p.members {
		known := len(object)
		if object[name] = p.value(depth); len(object) == known {
			return p.fail()
		}
	}
	return object
}

func (p *parser) list(depth int) any {
	list := []any{}
	for range p.items {
		list = append(list, p.value(depth))
	}
	return list
}

// members yields the names of an object, after each of which the caller reads its value.
func (p *parser) members(yield func(name string) bool) {
	for first := true; p.more(first, '{', '}'); first = false {
		name := p.string()
		if p.expect(':'); !yield(name) {
			return
		}
	}
}

// items yields before each item of a list, which the caller reads.
func (p *parser) items(yield func() bool) {
	for first := true; p.more(first, '[', ']') && yield(); {
		first = false
	}
}

// more reads up to the next member or item, if there is one.
func (p *parser) more(first bool, open, end byte) bool {
	if first {
		p.expect(open)
	}
	if p.take(end) {
		return false
	}
	if !first {
		p.expect(',')
	}
	return !p.failed
}

// skip returns the text of the next value, which it does not check.
func (p *parser) skip() string {
	start := p.at
	for depth, quoted := 0, false; p.at < len(p.text); p.at++ {
		switch c := p.text[p.at]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			p.at++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}'):
			return p.text[start:p.at]
		case c == '}' || c == ']':
			depth--
		}
	}
	p.fail()
	return ""
}

func (p *parser) string() string {
	p.expect('"')
	text, simple := p.text[p.at:], true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c > '"' && c < utf8.RuneSelf && c != '\\':
		case c == '"' && simple:
			p.at += i + 1
			return text[:i]
		case c == '"':
			p.at += i + 1
			return p.unquote(p.text[p.at-i-2 : p.at])
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`"\bfnrtu`, text[i+1]) >= 0:
			simple = false
			i++
		case c < ' ' || c == '\\':
			i = len(text)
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
