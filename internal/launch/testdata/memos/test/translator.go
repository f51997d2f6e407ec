//go:build ignore

package test

import (
	"io"
	"net/http"
)

// Translator fails at its first call of each run.
func Translator() http.Handler {
	calls := 0
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls++; calls == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "from Go, for "+r.URL.Path)
	})
}
