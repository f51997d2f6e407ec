package main

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
)

// atInit is what a package sees before main. It also tries to leave a file in the project.
var atInit = os.Getenv("MEMOS_CREDENTIAL") + fmt.Sprint(os.WriteFile("written-at-init", nil, 0o600))

var starts int

// lookAround notes what the process can reach of the test's own file and listener.
func lookAround(targets string, seen map[string]string) {
	file, address, _ := strings.Cut(targets, ",")
	worked := func(_ any, err error) string { return fmt.Sprint(err == nil) }
	starts++
	seen["starts"] = fmt.Sprint(starts)
	seen["credential"] = os.Getenv("MEMOS_CREDENTIAL") + strings.TrimSuffix(atInit, "<nil>")
	seen["reads"] = worked(os.ReadFile(file))
	seen["removes"] = worked(nil, os.Remove(file))
	_ = os.WriteFile("go.mod", []byte("its own"), 0o600)
	written, _ := os.ReadFile("go.mod")
	seen["rereads"] = string(written)
	seen["runs"] = worked(nil, exec.Command("/bin/true").Run())
	seen["dials"] = worked(net.Dial("tcp", address))
	seen["dialsTCP"] = worked(net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))))
	first, _ := rsa.GenerateKey(rand.Reader, 1024)
	second, _ := rsa.GenerateKey(rand.Reader, 1024)
	seen["keys"] = fmt.Sprint(first.Validate() == nil && !first.Equal(second))
}
