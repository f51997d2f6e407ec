package memnet

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestHTTPInVirtualTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var n Network
		l, _ := n.Listen("tcp", ":8080")
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(time.Hour)
			_, _ = io.WriteString(w, "late")
		})}
		go func() { _ = server.Serve(l) }()
		defer func() { _ = server.Close() }()
		response, err := (&http.Client{Transport: &http.Transport{DialContext: n.Dial}}).Get("http://localhost:8080")
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		if body, _ := io.ReadAll(response.Body); string(body) != "late" {
			t.Errorf("got %q", body)
		}
	})
}

func TestAReadEndsAtItsDeadlineAndAtAClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := Pipe(loopback(1), loopback(2))
		began := time.Now()
		_ = client.SetDeadline(began.Add(time.Minute))
		if _, err := client.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(began) != time.Minute {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
		_, _ = client.Write([]byte("last"))
		_ = client.Close()
		if got, err := io.ReadAll(server); string(got) != "last" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestRefusals(t *testing.T) {
	n := Network{Names: []string{"pod"}}
	_, _ = n.Listen("tcp", "0.0.0.0:80")
	if _, err := n.Listen("tcp4", "pod:http"); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("a second listener: %v", err)
	}
	if _, err := n.Dial(t.Context(), "tcp", "pod:80"); err != nil {
		t.Errorf("the machine's own name: %v", err)
	}
	n.Close()
	for address, elsewhere := range map[string]bool{"pod:80": false, "[::1]:81": false, "other.invalid:80": true} {
		_, err := n.Dial(t.Context(), "tcp", address)
		if !errors.Is(err, syscall.ECONNREFUSED) || errors.As(err, new(*Unreachable)) != elsewhere || !errors.As(err, new(*net.OpError)) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestOnlyTheAPIServerHasACanonicalName(t *testing.T) {
	if name, err := CanonicalName("kubernetes.default.svc"); name != "kubernetes.default.svc.cluster.local." || err != nil {
		t.Errorf("the API server is %q, with the error %v", name, err)
	}
	if name, err := CanonicalName("db.default.svc"); !errors.As(err, new(*net.DNSError)) {
		t.Errorf("another host is %q, with the error %v", name, err)
	}
}
