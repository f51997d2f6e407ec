package crdschema

import "pgregory.net/rapid"

// Matching draws a string that fits a pattern, unless it finds none.
func Matching(pattern string, seed int) (text string, found bool) {
	defer func() { found = recover() == nil }() // That is how rapid gives up.
	return rapid.StringMatching(pattern).Example(seed), true
}
