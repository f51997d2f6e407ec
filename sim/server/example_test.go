package server_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/reconsim/reconsim/sim/server"
)

func ExampleStart() {
	cluster, err := server.Start(server.Options{})
	if err != nil {
		panic(err)
	}
	defer func() { _ = cluster.Stop() }()

	nodes, err := kubernetes.NewForConfigOrDie(cluster.Config()).CoreV1().Nodes().List(context.Background(), metav1.ListOptions{})
	if err != nil {
		panic(err)
	}
	for _, node := range nodes.Items {
		fmt.Println(node.Name)
	}
	// Output:
	// node-1
	// node-2
	// node-3
}

func ExampleEnvironment() {
	testEnv := &server.Environment{ // was &envtest.Environment
		CRDDirectoryPaths:     []string{"testdata"},
		ErrorIfCRDPathMissing: true,
	}
	config, err := testEnv.Start()
	if err != nil {
		panic(err)
	}
	defer func() { _ = testEnv.Stop() }()

	served, err := kubernetes.NewForConfigOrDie(config).Discovery().ServerResourcesForGroupVersion("example.com/v1")
	if err != nil {
		panic(err)
	}
	for _, resource := range served.APIResources {
		fmt.Println(resource.Name)
	}
	// Output:
	// gadgets
	// gadgets/status
	// gadgets/scale
}

func TestTheManualShowsTheExample(t *testing.T) {
	manual, manualErr := os.ReadFile("../../docs/serve.md")
	source, sourceErr := os.ReadFile("example_test.go")
	if err := errors.Join(manualErr, sourceErr); err != nil {
		t.Fatal(err)
	}
	shown := regexp.MustCompile("(?s)```go\n(.*?)```").FindSubmatch(manual)[1]
	if !bytes.Contains(bytes.Join(bytes.Fields(source), nil), bytes.Join(bytes.Fields(shown), nil)) {
		t.Errorf("no example has the manual's code:\n%s", shown)
	}
}
