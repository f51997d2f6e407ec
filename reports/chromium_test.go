//go:build browser

package reports_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// chromium is driven by the DevTools protocol over a pair of pipes.
// The few calls that the tests need do not justify a driver in every user's go.sum.
type chromium struct {
	*tab
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
}

func startChromium(t *testing.T, on *tab) driver {
	b := &chromium{tab: on}
	b.start(t)
	var opened struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &opened)
	b.call("Target.attachToTarget", params{"targetId": opened.TargetID, "flatten": true}, &opened)
	b.session = opened.SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil, nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
	b.prefer("dark")
	return b
}

func (b *chromium) start(t *testing.T) {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	b.Expect(err).NotTo(HaveOccurred(), "install Chromium, or name it in CHROMIUM")
	profile, err := os.MkdirTemp("", "reconsim-chromium-")
	b.Expect(err).NotTo(HaveOccurred())
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--hide-scrollbars",
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // it refuses to start as root otherwise
	}
	theirInput, commands := b.pipe()
	replies, theirOutput := b.pipe()
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	b.Expect(cmd.Start()).To(Succeed())
	_, _ = theirInput.Close(), theirOutput.Close()
	b.Expect(replies.SetDeadline(time.Now().Add(5 * time.Minute))).To(Succeed())
	b.commands, b.replies = commands, bufio.NewReader(replies)
	t.Cleanup(func() {
		// Chromium exits when its input ends.
		_, _, _, _ = commands.Close(), cmd.Wait(), replies.Close(), os.RemoveAll(profile)
	})
}

func (b *chromium) pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	b.Expect(err).NotTo(HaveOccurred())
	return r, w
}

func (b *chromium) call(method string, arguments params, result any) {
	b.lastID++
	command, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{b.lastID, b.session, method, arguments})
	b.Expect(err).NotTo(HaveOccurred())
	b.Expect(b.commands.Write(append(command, 0))).Error().NotTo(HaveOccurred())
	if reply := b.await(method); result != nil {
		b.Expect(json.Unmarshal(reply, result)).To(Succeed())
	}
}

func (b *chromium) await(method string) json.RawMessage {
	for {
		data, err := b.replies.ReadBytes(0)
		b.Expect(err).NotTo(HaveOccurred(), "waiting for %s", method)
		var m struct {
			ID            int
			Method        string
			Params        struct{ Type any }
			Result, Error json.RawMessage
		}
		b.Expect(json.Unmarshal(data[:len(data)-1], &m)).To(Succeed())
		switch {
		case m.ID == b.lastID:
			b.Expect(string(m.Error)).To(BeEmpty(), method)
			return m.Result
		case m.Method == "Runtime.exceptionThrown", m.Method == "Log.entryAdded",
			m.Method == "Network.requestWillBeSent" && m.Params.Type != "Document":
			b.problems = append(b.problems, string(data))
		}
	}
}

func (b *chromium) navigate(address string) { b.call("Page.navigate", params{"url": address}, nil) }

func (b *chromium) resolve(promise string) any {
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", params{"expression": promise, "awaitPromise": true, "returnByValue": true}, &reply)
	b.Expect(string(reply.ExceptionDetails)).To(BeEmpty(), promise)
	return reply.Result.Value
}

func (b *chromium) clickAt(x, y float64) {
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

func (b *chromium) press(keys ...string) {
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13}[key]}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event, nil)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key}, nil)
	}
}

func (b *chromium) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

func (b *chromium) prefer(scheme string) {
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// screenshot saves the page down to the end of its first finding.
func (b *chromium) screenshot(path string, width int) {
	b.resize(width, 900)
	b.resize(width, int(b.eval(`document.querySelector(".finding").getBoundingClientRect().bottom + 14`).(float64)))
	b.eval("0")
	var shot struct{ Data []byte }
	b.call("Page.captureScreenshot", nil, &shot)
	b.Expect(os.WriteFile(path, shot.Data, 0o600)).To(Succeed())
}
