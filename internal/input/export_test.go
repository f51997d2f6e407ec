package input

import "go.yaml.in/yaml/v3"

// CountValues runs the counter on a text of any length, so that short ones can be fuzzed.
func CountValues(text []byte) int {
	c := counter{text: text}
	for c.at < len(text) {
		c.token()
	}
	return c.values
}

// ObjectsAsIfLong reads a text of any length as a long one is, for the same reason.
func ObjectsAsIfLong(file string, text []byte) (objects []Object, err error) {
	c := collector{file: file, visit: appendTo(&objects)}
	err = eachWithItemsCut(Place{File: file, Line: 1}, text, func(document *yaml.Node) error {
		c.consumes = !sharesNodes(document)
		return c.addAll([]*yaml.Node{document}, "", "")
	})
	return objects, err
}
