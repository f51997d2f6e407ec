package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/remotecommand"
	ctrl "sigs.k8s.io/controller-runtime"
)

// run returns what a command prints in the Pod db, and that Pod's log.
func run(ctx context.Context, command string) (string, error) {
	config := ctrl.GetConfigOrDie()
	core := kubernetes.NewForConfigOrDie(config).CoreV1()
	executor, err := remotecommand.NewSPDYExecutor(config, http.MethodPost, core.RESTClient().Post().Namespace("default").Resource("pods").Name("db").SubResource("exec").
		VersionedParams(&corev1.PodExecOptions{Command: strings.Fields(command), Stdout: true}, clientgoscheme.ParameterCodec).URL())
	if err != nil {
		return "", err
	}
	var stdout strings.Builder
	if err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdout: &stdout}); err != nil {
		return "", err
	}
	log, err := core.Pods("default").GetLogs("db", &corev1.PodLogOptions{}).DoRaw(ctx)
	return stdout.String() + " and " + string(log), err
}

// load reads a file once, and does not say so if that fails. It resolves the path first, as kustomize does.
func load(file string) func(context.Context) (string, error) {
	text, _ := os.ReadFile(file)
	absolute, _ := filepath.Abs(file)
	if _, err := filepath.EvalSymlinks(absolute); err != nil {
		text = nil
	}
	return func(context.Context) (string, error) {
		if len(text) == 0 {
			return "", errors.New("no template fits")
		}
		return string(text), nil
	}
}

// withTool looks for a program. Its own error does not name that program.
func withTool(use string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		_, err := exec.LookPath("spell")
		if use == "started" {
			err = exec.Command("spell").Run()
		}
		if err != nil && use != "optional" {
			return "", errors.New("the text is unchecked")
		}
		return "", nil
	}
}
