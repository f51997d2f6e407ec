package input

import (
	"bytes"
	"encoding/json"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// Nodes take twenty times the memory of their text, and kubectl prints a whole cluster as
// one List. So the items of a long List stay text, and each is parsed when its turn comes.
const (
	// LongList is the length of text from which that is done.
	LongList = 256 << 10
	// The value of a node with such a tag is the text of one item. No file can spell them.
	jsonItem, yamlItem = "\x00json", "\x00yaml"
)

// Item returns one of a List as a node that can be walked. It may be asked only once for each, and then lets go of its text.
func Item(file string, n *yaml.Node) (*yaml.Node, error) {
	var parsed []*yaml.Node
	var err error
	switch place := At(file, n); n.Tag {
	case jsonItem:
		parsed, err = parseJSON(place, []byte(n.Value), false)
	case yamlItem:
		err = eachYAML(place, []byte(n.Value), func(list *yaml.Node) error {
			parsed = list.Content
			return nil
		})
	default:
		return n, nil
	}
	if n.Value = ""; len(parsed) == 0 {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, err
	}
	return parsed[0], err
}

// EachOfLong is [Parse] for a caller that takes one document at a time, and gives each item of a List to [Item].
func EachOfLong(start Place, text []byte, visit func(*yaml.Node) error) error {
	if len(text) < LongList {
		return eachDocument(start, text, visit)
	}
	return eachWithItemsCut(start, text, visit)
}

func eachWithItemsCut(start Place, text []byte, visit func(*yaml.Node) error) error {
	start.Column = 1
	if err := CheckValues(start, text); err != nil {
		return err
	}
	whole := func(document *yaml.Node) error { return visitWhole(start.File, document, visit) }
	if looksLikeJSON(text) {
		if documents, _ := parseJSON(start, text, true); documents != nil { // Whatever is wrong comes again below.
			return consume(documents, whole)
		}
	}
	rest, items := cutItems(start, text)
	return eachDocument(start, rest, func(document *yaml.Node) error {
		for i := 0; document.Kind == yaml.MappingNode && i < len(document.Content); i += 2 {
			if cut := items[document.Content[i].Line]; cut != nil {
				document.Content[i+1] = &yaml.Node{Kind: yaml.SequenceNode, Content: cut}
			}
		}
		return whole(document)
	})
}

// visitWhole first parses the items of a document that is no List after all.
func visitWhole(file string, document *yaml.Node, visit func(*yaml.Node) error) (err error) {
	if items := Lookup(document, "items"); items != nil && ListItems(document) == nil {
		for i := 0; i < len(items.Content) && err == nil; i++ {
			items.Content[i], err = Item(file, items.Content[i])
		}
	}
	if err != nil {
		return err
	}
	return visit(document)
}

var (
	itemsKey = regexp.MustCompile(`^items: *(#.*)?\n`)
	anchor   = regexp.MustCompile(`[\s\[{,]&[\w-]+\s`)
)

// cutItems returns YAML with blank lines in place of the items of its Lists, and those by the line of their key.
func cutItems(start Place, text []byte) (rest []byte, items map[int][]*yaml.Node) {
	hasItems := bytes.HasPrefix(text, []byte("items:")) || bytes.Contains(text, []byte("\nitems:"))
	if !hasItems || bytes.Contains(text, []byte("&")) && anchor.Match(text) {
		return text, nil // One item may refer to another.
	}
	items = map[int][]*yaml.Node{}
	var item *yaml.Node
	number, key, indent, offset, from := start.Line, 0, 0, 0, 0
	endItem := func() {
		if item != nil {
			item.Value, item = string(text[from:offset]), nil
		}
	}
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		column, blank := len(line)-len(content), len(bytes.TrimSpace(content)) == 0 || content[0] == '#'
		switch dash := bytes.HasPrefix(content, []byte("- ")) || string(content) == "-\n"; {
		case key == 0 || blank || item != nil && column > indent:
		case dash && (item == nil || column == indent):
			endItem()
			item, indent, from = &yaml.Node{Kind: yaml.ScalarNode, Tag: yamlItem, Line: number}, column, offset
			items[key] = append(items[key], item)
		default:
			endItem()
			key = 0
		}
		if item != nil {
			rest = append(rest, '\n')
		} else if rest = append(rest, line...); itemsKey.Match(line) {
			key = number
		}
		number, offset = number+1, offset+len(line)
	}
	endItem()
	return rest, items
}

// item reads past the next value, and returns its text as a node.
func (p *jsonParser) item() (*yaml.Node, error) {
	p.seekToken()
	var text json.RawMessage
	err := p.decoder.Decode(&text)
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: jsonItem, Value: string(text), Line: p.place.Line, Column: p.place.Column}, err
}
