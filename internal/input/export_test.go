package input

// CountValues runs the counter on a text of any length, so that short ones can be fuzzed.
func CountValues(text []byte) int {
	c := counter{text: text}
	for c.at < len(text) {
		c.token()
	}
	return c.values
}
