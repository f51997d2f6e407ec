package compat

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// InBubble reports whether the caller runs in a testing/synctest bubble. Only
// there does the clock lack a monotonic reading.
func InBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores the reading in question.
}

// Bubble runs f in a new bubble, and lets it leave blocked goroutines behind.
// The testing.T is only the way in: using it, or ending its goroutine with
// Goexit, would crash the process.
func Bubble(f func()) {
	defer func() {
		if r := recover(); r != nil && !strings.Contains(fmt.Sprint(r), "deadlock") {
			panic(r)
		}
	}()
	synctest.Test(&testing.T{}, func(*testing.T) {
		returned := make(chan struct{})
		go func() {
			defer close(returned)
			f()
		}()
		<-returned
	})
}
