// Package story puts a run into words: a story of the few moves that matter, a
// timeline of all of them, and the numbers in spec and status over time. The
// values of Secrets appear in none of these.
package story
