package progress

import (
	"fmt"
	"strings"
	"testing"
)

func TestALine(t *testing.T) {
	var out strings.Builder
	if New(&out).Show("soon over"); out.Len() > 0 {
		t.Errorf("short work shows %q", out.String())
	}
	line := &Line{out: &out, terminal: true}
	line.Show("1 of 2")
	fmt.Fprintln(line, "a log line")
	if line.Erase(); out.String() != "1 of 2\r\x1b[Ka log line\n" {
		t.Errorf("a terminal gets %q", out.String())
	}
}
