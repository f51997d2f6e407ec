// Package console lets fakes stand in for containers, when an operator runs a command
// in one or reads its log.
//
// Each is two moves: the request to the API server, which authorizes it and finds the Pod,
// and the call of the fake. Commands arrive over a connection in memory, by SPDY or by
// WebSocket. The fake is called once standard input has ended, so there is no terminal.
package console
