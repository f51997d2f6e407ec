//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

func measureServe() ([]row, error) {
	theirs, err := envtestStart()
	if err != nil {
		return nil, err
	}
	ours, err := medianOf(15, func(int) (time.Duration, error) { return firstAnswer() })
	if err != nil {
		return nil, err
	}
	measured := fmt.Sprintf("%s; envtest starts in %s", took(ours), took(theirs))
	return []row{atLeast(20, ratio(theirs, ours), "`reconsim serve` answers sooner than envtest starts", measured)}, nil
}

// firstAnswer times "reconsim serve" from its start until it has listed its namespaces.
func firstAnswer() (_ time.Duration, err error) {
	dir, err := os.MkdirTemp("", "reconsim-bench-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	kubeconfig, began := filepath.Join(dir, "kubeconfig"), time.Now()
	server := exec.Command(*reconsim, "serve", "--kubeconfig", kubeconfig)
	if err := server.Start(); err != nil {
		return 0, err
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	err = wait.PollUntilContextTimeout(context.Background(), pollInterval, pollTimeout, true, func(ctx context.Context) (bool, error) {
		if _, err := os.Stat(kubeconfig); errors.Is(err, os.ErrNotExist) {
			return false, nil
		}
		return true, listNamespaces(ctx, kubeconfig)
	})
	return time.Since(began), err
}

func listNamespaces(ctx context.Context, kubeconfig string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	core, err := corev1.NewForConfig(config)
	if err != nil {
		return err
	}
	_, err = core.Namespaces().List(ctx, metav1.ListOptions{})
	return err
}

const bugsTest = "TestBugsAreFound"

// measureBugs starts a process for each bug. Its test finds and shrinks the bug,
// and then repeats it twice, so the figure errs on the slow side.
func measureBugs() ([]row, error) {
	theirs, err := envtestStart()
	if err != nil {
		return nil, err
	}
	output, err := bugTest("", "-test.v").Output()
	names := regexp.MustCompile(`(?m)^=== RUN +`+bugsTest+`/(\S+)$`).FindAllSubmatch(output, -1)
	if err != nil || len(names) == 0 {
		return nil, errors.Join(errors.New(`the bugs were not all found: see "make bugs"`), err)
	}
	ours, err := medianOf(len(names), func(i int) (time.Duration, error) {
		spent, err := timed(bugTest("/^" + string(names[i][1]) + "$"))
		return spent.Time, err
	})
	if err != nil {
		return nil, err
	}
	measured := fmt.Sprintf("%s for the median of %d bugs; envtest starts in %s", took(ours), len(names), took(theirs))
	return []row{atMost(1, ratio(ours, theirs), "From nothing to a shrunk finding, in envtest starts", measured)}, nil
}

func bugTest(subtest string, args ...string) *exec.Cmd {
	program, _ := filepath.Abs(*bugTests) // if there is no working folder, running it says so
	cmd := exec.Command(program, append(args, "-test.run", "^"+bugsTest+"$"+subtest)...)
	cmd.Dir = "reconcilers"
	return cmd
}
