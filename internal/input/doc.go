// Package input reads files as people save them.
//
// Text may be UTF-8, or UTF-16 with a byte order mark. It may have any line
// ends, and may be compressed with gzip. A file holds YAML documents or JSON
// values. Both are parsed into the same tree of nodes, so that every error can
// name a line and a column. Values mean what they mean to kubectl: an unquoted
// yes is true, 0644 is octal, and a timestamp is a string.
//
// The limits are [MaxSize], [MaxDepth], [MaxAliasSize] and [MaxValues]. Each is checked before
// the work that it bounds is done.
package input
