//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
