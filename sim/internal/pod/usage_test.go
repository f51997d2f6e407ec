package pod

import (
	"strings"
	"testing"
)

func TestAUsageTextIsNoHintAtWhatMainLacks(t *testing.T) {
	var log lastLines
	for _, line := range []string{"Error: open /certs/tls.crt: no such file or directory", "--name string   The name", "--time-encoding time-encoding    The encoding"} {
		log.add(line)
	}
	if _, advice := log.explain(); !strings.HasPrefix(advice, "It may need /certs/tls.crt") {
		t.Errorf("the advice is %q", advice)
	}
}
