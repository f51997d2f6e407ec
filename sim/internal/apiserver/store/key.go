package store

import "strings"

// A Key names an object within its resource.
type Key struct {
	Namespace, Name string
}

// Less orders keys as etcd orders "namespace/name", so that "a-b/x" comes before "a/x".
func (k Key) Less(other Key) bool {
	a, b := k.Namespace, other.Namespace
	switch {
	case a == b:
		return k.Name < other.Name
	case strings.HasPrefix(b, a):
		return '/' <= b[len(a)]
	case strings.HasPrefix(a, b):
		return a[len(b)] < '/'
	}
	return a < b
}
