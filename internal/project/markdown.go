package project

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/input"
)

var codeFence = regexp.MustCompile("^( *)(```|~~~)")

// guides returns the pages that tell users how to use the operator, the README first.
func guides(root string) []string {
	return slices.Concat(glob(root, "README.md"), glob(root, "doc*/*.md"))
}

// objectsOnPage returns the objects in the code blocks of a Markdown file. Most blocks hold something else.
func objectsOnPage(file string) (objects []input.Object, err error) {
	text, err := input.ReadFile(file)
	var opening []string
	var block string
	var start int
	for i, line := range strings.Split(string(text), "\n") {
		switch fence := codeFence.FindStringSubmatch(line); {
		case opening == nil:
			opening, block, start = fence, "", i+2
		case fence == nil || fence[2] != opening[2]:
			block += strings.TrimPrefix(line, opening[1]) + "\n"
		default:
			opening = nil
			if documents, err := input.Parse(input.Place{File: file, Line: start}, []byte(block)); err == nil && !placeholder.MatchString(block) {
				found, _ := input.ObjectsIn(file, documents...)
				objects = append(objects, found...)
			}
		}
	}
	return objects, err
}

// placeholder matches a value that the reader is to fill in, or that the author has left out.
var placeholder = regexp.MustCompile(`<\w[\w ./:@|-]*>|(?m:^ +\.\.\.|: \.\.\.)`)

func isPage(file string) bool { return filepath.Ext(file) == ".md" }
