//go:build browser

package reports_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// firefox is driven by Marionette, which is WebDriver's commands over a socket.
type firefox struct {
	*tab
	socket  net.Conn
	replies *bufio.Reader
}

const firefoxPreferences = `
user_pref("marionette.port", 0);
user_pref("ui.systemUsesDarkTheme", 1);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`

func startFirefox(t *testing.T, on *tab) driver {
	b, profile := &firefox{tab: on}, t.TempDir()
	program, err := exec.LookPath(cmp.Or(os.Getenv("FIREFOX"), "firefox-esr"))
	b.Expect(err).NotTo(HaveOccurred(), "install Firefox, or name it in FIREFOX")
	b.Expect(os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600)).To(Succeed())
	cmd := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	b.Expect(cmd.Start()).To(Succeed())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	b.Eventually(func() error { return b.connect(profile) }, 3*time.Minute, time.Second).Should(Succeed())
	b.receive() // a greeting
	b.call("WebDriver:NewSession", params{})
	t.Cleanup(func() {
		b.call("Marionette:Quit", params{})
		_, _ = b.socket.Close(), cmd.Wait()
	})
	return b
}

func (b *firefox) connect(profile string) error {
	port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
	if err != nil {
		return err
	}
	if b.socket, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port))); err != nil {
		return err
	}
	b.replies = bufio.NewReader(b.socket)
	return b.socket.SetDeadline(time.Now().Add(8 * time.Minute))
}

func (b *firefox) receive() []byte {
	var length int
	b.Expect(fmt.Fscanf(b.replies, "%d:", &length)).To(Equal(1))
	data := make([]byte, length)
	b.Expect(io.ReadFull(b.replies, data)).To(Equal(length))
	return data
}

func (b *firefox) call(command string, arguments params) any {
	data, err := json.Marshal([]any{0, 1, command, arguments})
	b.Expect(err).NotTo(HaveOccurred())
	b.Expect(fmt.Fprintf(b.socket, "%d:%s", len(data), data)).Error().NotTo(HaveOccurred())
	var failure any
	var result struct{ Value any }
	b.Expect(json.Unmarshal(b.receive(), &[]any{nil, nil, &failure, &result})).To(Succeed())
	b.Expect(failure).To(BeNil(), "%s %v", command, arguments)
	return result.Value
}

func (b *firefox) navigate(address string) { b.call("WebDriver:Navigate", params{"url": address}) }

func (b *firefox) resolve(promise string) any {
	return b.call("WebDriver:ExecuteScript", params{"script": "return " + promise, "args": []any{}})
}

func (b *firefox) perform(device string, actions ...params) {
	b.call("WebDriver:PerformActions", params{"actions": []params{{"type": device, "id": device, "actions": actions}}})
}

func (b *firefox) clickAt(x, y float64) {
	b.perform("pointer", params{"type": "pointerMove", "x": int(x), "y": int(y)},
		params{"type": "pointerDown", "button": 0}, params{"type": "pointerUp", "button": 0})
}

var webDriverKeys = map[string]string{"Tab": "\uE004", "Enter": "\uE006", "End": "\uE010", "Home": "\uE011", "ArrowDown": "\uE015"}

func (b *firefox) press(keys ...string) {
	for _, key := range keys {
		key = cmp.Or(webDriverKeys[key], key)
		b.perform("key", params{"type": "keyDown", "value": key}, params{"type": "keyUp", "value": key})
	}
}

func (b *firefox) resize(width, height int) {
	b.call("WebDriver:SetWindowRect", params{"width": width, "height": height})
}
