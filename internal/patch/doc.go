// Package patch edits copies of other people's Go files, for a build overlay.
//
// An edit is found by its text, not by a version number, and adds no line, so
// stack traces and debuggers agree with the original. Patches apply as a whole
// or not at all.
package patch
