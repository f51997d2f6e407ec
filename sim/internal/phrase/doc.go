// Package phrase puts the parts of a trace into words, for stories, faults and checks alike.
package phrase
