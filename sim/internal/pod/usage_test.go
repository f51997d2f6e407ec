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

func TestAStackDoesNotPushOutTheErrorAboveIt(t *testing.T) {
	var log lastLines
	const complaint = "ERROR setup CLUSTER_ISSUER is not set."
	log.add(complaint)
	for _, function := range []string{"main.main", "example.com/m/v2/host.(*Process).start.func1", "example.com/m.(*Queue[...]).Add", "runtime.main"} {
		log.add(function)
		log.add("/src/m@v1.0.0/main.go:54")
	}
	if lines, advice := log.explain(); len(lines) != 1 || !strings.HasPrefix(advice, "It may need the variable CLUSTER_ISSUER") {
		t.Errorf("the lines are %q, and the advice is %q", lines, advice)
	}
}

func TestAnObjectThatMainLacksIsToBeAddedToTheManifests(t *testing.T) {
	var log lastLines
	log.add(`unable to run the manager: configmaps "rules" not found`)
	if _, advice := log.explain(); !strings.HasPrefix(advice, `It may need configmaps "rules". Name the manifests`) {
		t.Errorf("the advice is %q", advice)
	}
}
