//go:build browser

package reports_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// A tab drives headless Chromium by the DevTools protocol over a pair of pipes.
// The few calls that the tests need do not justify a driver in every user's go.sum.
type tab struct {
	Gomega
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	// problems are the page's exceptions, log entries and requests for other files.
	problems []string
}

type params = map[string]any

func newTab(t *testing.T) *tab {
	t.Helper()
	b := &tab{Gomega: NewWithT(t)}
	b.start(t)
	var opened struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &opened)
	b.call("Target.attachToTarget", params{"targetId": opened.TargetID, "flatten": true}, &opened)
	b.session = opened.SessionID
	for _, domain := range []string{"Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil, nil)
	}
	b.resize(1360, 900)
	return b
}

func (b *tab) start(t *testing.T) {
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

func (b *tab) pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	b.Expect(err).NotTo(HaveOccurred())
	return r, w
}

func (b *tab) call(method string, arguments params, result any) {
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

func (b *tab) await(method string) json.RawMessage {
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

// open returns once the report in dir is drawn.
func (b *tab) open(dir string) {
	address := (&url.URL{Scheme: "file", Path: filepath.Join(dir, "report.html")}).String()
	b.call("Page.navigate", params{"url": address}, nil)
	b.Eventually(func() any { return b.eval(`document.readyState + " " + location.href`) }, time.Minute).Should(Equal("complete " + address))
}

// eval returns an expression's value, once all that came before is painted.
func (b *tab) eval(expression string) any {
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	painted := "new Promise((done) => requestAnimationFrame(() => setTimeout(done))).then(() => (" + expression + "))"
	b.call("Runtime.evaluate", params{"expression": painted, "awaitPromise": true, "returnByValue": true}, &reply)
	b.Expect(string(reply.ExceptionDetails)).To(BeEmpty(), expression)
	return reply.Result.Value
}

func (b *tab) text(selector string) any {
	return b.eval("document.querySelector(`" + selector + "`).innerText")
}

// click presses the mouse at a share of an element's width and height.
func (b *tab) click(selector string, across, down float64) {
	b.eval("document.querySelector(`" + selector + "`).scrollIntoView({block: 'center'})")
	box := b.eval("document.querySelector(`" + selector + "`).getBoundingClientRect().toJSON()").(map[string]any)
	x, y := box["x"].(float64)+across*box["width"].(float64), box["y"].(float64)+down*box["height"].(float64)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

// press sends keys, named as KeyboardEvent.key names them.
func (b *tab) press(keys ...string) {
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

func (b *tab) resize(width, height int) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
}

func (b *tab) prefer(scheme string) {
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// screenshot saves the page down to the end of its first card.
func (b *tab) screenshot(path string) {
	b.resize(1360, int(b.eval(`document.querySelector(".card").getBoundingClientRect().bottom + 14`).(float64)))
	b.eval("0")
	var shot struct{ Data []byte }
	b.call("Page.captureScreenshot", nil, &shot)
	b.Expect(os.WriteFile(path, shot.Data, 0o600)).To(Succeed())
}
