package input

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// jsonParser builds YAML nodes from JSON, since the YAML parser refuses some of it:
// surrogate pairs, long keys, and one value after another.
type jsonParser struct {
	text    []byte
	decoder *json.Decoder
	offset  int // of place
	place   Place
	// sparesItems leaves those of a document as text, and inItems is set while the value of that key is read.
	sparesItems, inItems bool
}

func parseJSON(start Place, text []byte, sparesItems bool) ([]*yaml.Node, error) {
	p := jsonParser{text: text, decoder: json.NewDecoder(bytes.NewReader(text)), place: start, sparesItems: sparesItems}
	p.decoder.UseNumber()
	var documents []*yaml.Node
	for p.seekToken(); p.offset < len(text); p.seekToken() {
		root, err := p.value(0)
		if err != nil {
			return nil, p.place.Wrap(err)
		}
		if !IsNull(root) {
			documents = append(documents, root)
		}
	}
	return documents, nil
}

// seekToken moves place to the start of the next token.
func (p *jsonParser) seekToken() {
	rest := bytes.TrimLeft(p.text[p.decoder.InputOffset():], " \t\r\n,:")
	next := len(p.text) - len(rest)
	p.place, p.offset = p.place.after(p.text[p.offset:next]), next
}

func (p *jsonParser) token() (json.Token, error) {
	p.seekToken()
	token, err := p.decoder.Token()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("not valid JSON: the text ends inside a value")
	} else if err != nil {
		return nil, fmt.Errorf("not valid JSON: %w", err)
	}
	return token, nil
}

func (p *jsonParser) value(level int) (*yaml.Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	if level > MaxDepth {
		return nil, ErrTooDeep
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.place.Line, Column: p.place.Column}
	switch token := token.(type) {
	case json.Delim:
		return n, p.collection(n, token, level)
	case string:
		n.Tag, n.Style, n.Value = "!!str", yaml.DoubleQuotedStyle, token
	case nil:
		n.Value = "null"
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, nil
}

func (p *jsonParser) collection(n *yaml.Node, opening json.Delim, level int) error {
	n.Kind = yaml.SequenceNode
	if opening == '{' {
		n.Kind = yaml.MappingNode
	}
	next := func() (*yaml.Node, error) { return p.value(level + 1) }
	if level == 1 && p.inItems && n.Kind == yaml.SequenceNode {
		next = p.item
	}
	for p.decoder.More() {
		if last := len(n.Content) - 1; level == 0 {
			p.inItems = p.sparesItems && n.Kind == yaml.MappingNode && last%2 == 0 && n.Content[last].Value == "items"
		}
		child, err := next()
		if err != nil {
			return err
		}
		n.Content = append(n.Content, child)
	}
	_, err := p.token()
	return err
}
