package memnet

import "net/http"

// A Transport answers HTTP requests by a function, with no connection.
type Transport func(*http.Request) (*http.Response, error)

// RoundTrip calls the function.
func (f Transport) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
