package sim_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/sim"
)

// A question is something that an operator asks of the Pod with a name.
type question func(ctx context.Context, config *rest.Config, pod string) (string, error)

func running(webSocket bool, args ...string) question {
	return func(ctx context.Context, config *rest.Config, pod string) (string, error) {
		url := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name(pod).SubResource("exec").
			VersionedParams(&corev1.PodExecOptions{Command: args, Stdin: true, Stdout: true, Stderr: true}, clientgoscheme.ParameterCodec).URL()
		executor, err := remotecommand.NewSPDYExecutor(config, http.MethodPost, url)
		if webSocket {
			executor, err = remotecommand.NewWebSocketExecutor(config, http.MethodGet, url.String())
		}
		if err != nil {
			return "", err
		}
		var stdout, stderr strings.Builder
		err = executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: strings.NewReader("select 1"), Stdout: &stdout, Stderr: &stderr})
		return stdout.String() + stderr.String(), err
	}
}

func readingTheLog(ctx context.Context, config *rest.Config, pod string) (string, error) {
	text, err := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("default").GetLogs(pod, &corev1.PodLogOptions{}).DoRaw(ctx)
	return string(text), err
}

// asking returns an operator that puts the answer into a Widget's status. If it is final, so does an error.
func asking(ask question, final bool) sim.Config {
	config := configOf(sim.Manager("widgets", func(mgr ctrl.Manager) error {
		return widgetFunc(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Status.Value != "" {
				return ctrl.Result{}, nil
			}
			answer, err := ask(ctx, mgr.GetConfig(), w.Spec.Value)
			if w.Status.Value = answer; err != nil && !final {
				return ctrl.Result{}, err
			} else if err != nil {
				w.Status.Value += err.Error()
			}
			return ctrl.Result{}, c.Status().Update(ctx, w)
		}).setup(mgr)
	}))
	config.Exec = func(c sim.Command) sim.Output {
		if c.Args[0] != "psql" {
			return sim.Output{Stderr: "no such program; ", ExitCode: 127}
		}
		return sim.Output{Stdout: fmt.Sprint(c.Pod.Name, " ", c.Container, " ", c.Args, " ", string(c.Stdin))}
	}
	config.Logs = func(pod *corev1.Pod, container string) string { return "the log of " + pod.Name + " " + container }
	return config
}

var _ = Describe("A fake of containers", func() {
	database := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "db"}}}}
	answering := func(pod, want string) []sim.Step {
		return []sim.Step{sim.Apply(database), sim.Settle(), sim.Apply(widget("w", pod)), sim.Expect("the answer", func(ctx context.Context, c client.Reader) error {
			w := widget("w", "")
			if err := c.Get(ctx, client.ObjectKeyFromObject(w), w); err != nil || !strings.Contains(w.Status.Value, want) {
				return errors.Join(err, fmt.Errorf("it is %q", w.Status.Value))
			}
			return nil
		})}
	}

	DescribeTable("answers under faults, which an operator has to get over", func(ask question, want string) {
		config := asking(ask, false)
		config.Runs = 20
		passes(config, answering("db", want)...)
		config = asking(ask, true)
		config.Runs, config.Faults = 100, sim.NoFaults().With("api-error")
		Expect(fails("converged", config, answering("db", want)...)).To(HaveField("Faults", 1))
	},
		Entry("by SPDY", running(false, "psql", "-t"), "db main [psql -t] select 1"),
		Entry("by WebSocket", running(true, "psql", "-t"), "db main [psql -t] select 1"),
		Entry("for a log", question(readingTheLog), "the log of db main"),
	)

	DescribeTable("passes on what goes wrong", func(webSocket bool) {
		config := asking(running(webSocket, "mysql"), true)
		config.Runs, config.Faults = 1, sim.NoFaults()
		passes(config, answering("db", "no such program; command terminated with exit code 127")...)
		passes(config, answering("gone", "not found")...)
	}, Entry("by SPDY", false), Entry("by WebSocket", true))
})
