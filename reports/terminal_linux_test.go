package reports_test

import (
	"bufio"
	"fmt"
	"os"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"github.com/reconsim/reconsim/reports"
)

func TestColourOnATerminal(t *testing.T) {
	for noColour, want := range map[string]string{"": "\x1b[1;32mPASSED\x1b[0m  no findings", "1": "PASSED  no findings"} {
		t.Setenv("TERM", "xterm")
		t.Setenv("NO_COLOR", noColour)
		g := NewWithT(t)
		screen, terminal := openTerminal(t)
		g.Expect((&reports.Report{Verdict: reports.Passed}).WriteText(terminal)).To(Succeed())
		g.Expect(bufio.NewReader(screen).ReadString('\n')).To(HavePrefix(want))
	}
}

func TestLinesWrapToTheTerminal(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	g := NewWithT(t)
	screen, terminal := openTerminal(t)
	g.Expect(unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: 50})).To(Succeed())
	r := &reports.Report{Verdict: reports.Passed, Digest: "$", Notes: []string{"one two three four five six seven eight nine ten"}}
	g.Expect(r.WriteText(terminal)).To(Succeed())
	g.Expect(bufio.NewReader(screen).ReadString('$')).To(ContainSubstring(
		"  note         one two three four five six seven\r\n               eight nine ten\r\n"))
}

func openTerminal(t *testing.T) (screen, terminal *os.File) {
	t.Helper()
	g := NewWithT(t)
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0)).To(Succeed())
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	g.Expect(err).NotTo(HaveOccurred())
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _, _ = terminal.Close(), screen.Close() })
	return screen, terminal
}
