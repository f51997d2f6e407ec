package memnet

import (
	"context"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

const (
	firstFreePort = 40000
	backlog       = 128
)

// A Network is a machine's listeners. The zero value is ready for use.
type Network struct {
	// Names are the machine's own names and addresses, beside those of loopback.
	Names []string

	mu        sync.Mutex
	listeners map[string]*listener
	ports     int
}

// An Unreachable is the error for an address that is not the machine's own.
type Unreachable struct{ Address string }

func (u *Unreachable) Error() string { return u.Address + " is not simulated" }

// Unwrap makes it a refused connection to those who ask.
func (u *Unreachable) Unwrap() error { return syscall.ECONNREFUSED }

// Owns reports whether the host is this machine.
func (n *Network) Owns(host string) bool {
	ip := net.ParseIP(host)
	return host == "" || host == "localhost" || ip.IsLoopback() || ip.IsUnspecified() || slices.Contains(n.Names, host)
}

// Lookup resolves addresses and the machine's own names. Other names are not found.
func (n *Network) Lookup(host string) ([]net.IPAddr, error) {
	if ip := net.ParseIP(host); ip != nil {
		return []net.IPAddr{{IP: ip}}, nil
	}
	if n.Owns(host) {
		return []net.IPAddr{{IP: net.IPv4(127, 0, 0, 1)}}, nil
	}
	return nil, noSuchHost(host)
}

func noSuchHost(host string) error {
	return &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}

// CanonicalName knows only the API server, from whose full name operators learn the cluster's domain.
func CanonicalName(host string) (string, error) {
	const full = "kubernetes.default.svc.cluster.local."
	if !slices.Contains([]string{"kubernetes.default", "kubernetes.default.svc", full[:len(full)-1], full}, host) {
		return "", noSuchHost(host)
	}
	return full, nil
}

// resolve returns the one form of an address of the machine.
func (n *Network) resolve(network, address string) (net.Addr, error) {
	if network == "unix" {
		return &net.UnixAddr{Net: network, Name: address}, nil
	}
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(network, "tcp") || !n.Owns(host) {
		return nil, &Unreachable{address}
	}
	port, known := map[string]uint64{"": 0, "http": 80, "https": 443}[service]
	if !known {
		if port, err = strconv.ParseUint(service, 10, 16); err != nil {
			return nil, &net.AddrError{Err: "invalid port", Addr: address}
		}
	}
	return loopback(int(port)), nil
}

func loopback(port int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port} }

func (n *Network) freePort() net.Addr {
	for {
		n.ports++
		if addr := loopback(firstFreePort + n.ports%20000); n.listeners[addr.String()] == nil {
			return addr
		}
	}
}

// Listen is net.Listen.
func (n *Network) Listen(network, address string) (net.Listener, error) {
	if address == "" {
		address = ":0"
	}
	addr, err := n.resolve(network, address)
	if err != nil {
		return nil, &net.OpError{Op: "listen", Net: network, Err: err}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.Port == 0 {
		addr = n.freePort()
	}
	if n.listeners[addr.String()] != nil {
		return nil, &net.OpError{Op: "listen", Net: network, Addr: addr, Err: os.NewSyscallError("bind", syscall.EADDRINUSE)}
	}
	if n.listeners == nil {
		n.listeners = map[string]*listener{}
	}
	l := &listener{network: n, addr: addr, waiting: make(chan net.Conn, backlog), closed: make(chan struct{})}
	n.listeners[addr.String()] = l
	return l, nil
}

// Dial is net.Dialer's DialContext. For another machine's address, its error wraps an [Unreachable].
func (n *Network) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	addr, err := n.resolve(network, address)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	l := n.listeners[addr.String()]
	if l == nil || len(l.waiting) == backlog {
		return nil, &net.OpError{Op: "dial", Net: network, Addr: addr, Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	}
	client, server := Pipe(n.freePort(), addr)
	l.waiting <- server
	return client, nil
}

// Close closes every listener.
func (n *Network) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, l := range n.listeners {
		l.close()
	}
}

type listener struct {
	network *Network
	addr    net.Addr
	waiting chan net.Conn
	closed  chan struct{}
}

func (l *listener) Addr() net.Addr { return l.addr }

func (l *listener) Accept() (net.Conn, error) {
	select {
	case c := <-l.waiting:
		return c, nil
	case <-l.closed:
		return nil, &net.OpError{Op: "accept", Net: l.addr.Network(), Addr: l.addr, Err: net.ErrClosed}
	}
}

func (l *listener) Close() error {
	l.network.mu.Lock()
	defer l.network.mu.Unlock()
	l.close()
	return nil
}

func (l *listener) close() {
	if l.network.listeners[l.addr.String()] != l {
		return
	}
	delete(l.network.listeners, l.addr.String())
	close(l.closed)
	for {
		select {
		case c := <-l.waiting:
			_ = c.Close()
		default:
			return
		}
	}
}
