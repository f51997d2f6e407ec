// Package format defines scenario files, and reads them strictly.
//
// The types of scenario.go are the one definition of the format: the decoder and the
// JSON Schema are both driven by their tags. "key" is a field's name in a file, and may
// add ",required"; "doc" describes it; "enum" names a list in enums; "min" bounds a number.
// A field of type [input.Place] gets the place of its struct.
package format
