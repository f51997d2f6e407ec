package hook

import (
	"context"
	"crypto/rsa"
	"net"
	"net/http"
	"os"
)

// The points of the standard library.
var (
	// Main is called in place of main.main, which it is given.
	Main = Named[func(main func())]("main")
	// Panic is called with the value of a panic that nothing recovered, on its stack.
	// If it returns, the program dies.
	Panic = Named[func(value any)]("panic")
	// Exit returns the code that os.Exit exits with, if it returns.
	Exit = Named[func(code int) int]("os.Exit")
	// Env returns the caller's environment, or nil for the real one.
	Env = Named[func() Environment]("os.Env")
	// Hostname returns the caller's, or "" for the real one.
	Hostname = Named[func() string]("os.Hostname")
	// Getpid returns the caller's process ID, or 0 for the real one.
	Getpid = Named[func() int]("os.Getpid")
	// Program may refuse that a program is looked for or started.
	Program = Named[func(name string) error]("os.Program")

	// Signal reports whether it has dealt with a signal that is being sent.
	Signal = Named[func(pid int, signal os.Signal) bool]("os.Signal")
	// Notify reports whether it has dealt with a call of signal.Notify.
	Notify = Named[func(chan<- os.Signal, []os.Signal) bool]("signal.Notify")
	// Stop reports whether it has dealt with a call of signal.Stop.
	Stop = Named[func(chan<- os.Signal) bool]("signal.Stop")
	// Reset reports whether it has dealt with a call of signal.Reset or signal.Ignore.
	Reset = Named[func() bool]("signal.Reset")
	// Redefine reports whether a flag may take the place of one with its name.
	Redefine = Named[func() bool]("flag.Redefine")

	// Path returns the path that a function of package os uses in place of the one it was given.
	Path = Named[func(name string, write bool) string]("os.Path")
	// Write reports whether it has taken text that was meant for standard output or error.
	Write = Named[func(to *os.File, text string) bool]("os.Write")

	// Dial returns nil twice for a real connection.
	Dial = Named[func(ctx context.Context, network, address string) (net.Conn, error)]("net.Dial")
	// Listen returns nil twice for a real listener.
	Listen = Named[func(network, address string) (net.Listener, error)]("net.Listen")
	// Lookup returns nil twice for the real resolver.
	Lookup = Named[func(host string) ([]net.IPAddr, error)]("net.Lookup")
	// CNAME returns "" and nil for the real resolver.
	CNAME = Named[func(host string) (string, error)]("net.CNAME")
	// Socket may refuse any real socket. It is the last guard, for the calls that
	// return concrete types, such as net.DialUDP. An address may be nil, or a nil pointer.
	Socket = Named[func(network string, local, remote net.Addr) error]("net.Socket")
	// Route returns what serves a request in place of an http.Transport, or nil.
	Route = Named[func(*http.Transport, *http.Request) http.RoundTripper]("http.Route")
	// Serve is told of a server that begins to serve.
	Serve = Named[func(*http.Server, net.Listener)]("http.Serve")

	// RSAKey returns the result of rsa.GenerateKey, or nil to have one made.
	RSAKey = Named[func(bits int) *rsa.PrivateKey]("rsa.GenerateKey")
)

// An Environment is a process's variables. It is an alias, since package os must spell the same type.
type Environment = interface {
	Lookup(name string) (string, bool)
	Set(name, value string)
	Unset(name string)
	Clear()
	List() []string
}
