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

// A codeBlock begins on a line of a Markdown file.
type codeBlock struct {
	line int
	text string
}

func codeBlocks(file string) (blocks []codeBlock, err error) {
	text, err := input.ReadFile(file)
	var opening []string
	var block codeBlock
	for i, line := range strings.Split(string(text), "\n") {
		switch fence := codeFence.FindStringSubmatch(line); {
		case opening == nil:
			opening, block = fence, codeBlock{line: i + 2}
		case fence == nil || fence[2] != opening[2]:
			block.text += strings.TrimPrefix(line, opening[1]) + "\n"
		default:
			opening, blocks = nil, append(blocks, block)
		}
	}
	return blocks, err
}

// objectsOnPage returns the objects in the code blocks of a Markdown file. Most blocks hold something else.
func objectsOnPage(file string) (objects []input.Object, err error) {
	blocks, err := codeBlocks(file)
	for _, block := range blocks {
		if documents, err := input.Parse(input.Place{File: file, Line: block.line}, []byte(block.text)); err == nil && !placeholder.MatchString(block.text) {
			found, _ := input.ObjectsIn(file, documents...)
			objects = append(objects, found...)
		}
	}
	return objects, err
}

// placeholder matches a value that the reader is to fill in, or that the author has left out.
var placeholder = regexp.MustCompile(`<\w[\w ./:@|-]*>|(?m:^ +\.\.\.|: \.\.\.)`)

func isPage(file string) bool { return filepath.Ext(file) == ".md" }
