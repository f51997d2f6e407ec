package sim

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/console"
)

// A Command is one that an operator runs in a container, through pods/exec.
type Command struct {
	Pod       *corev1.Pod
	Container string
	Args      []string
	// Stdin is all that the operator sent.
	Stdin []byte
}

// An Output is what a [Command] printed, and how it ended.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
}

func (c Config) containers() (fakes console.Fakes) {
	if c.Exec != nil {
		fakes.Exec = func(_ context.Context, command console.Command) (console.Output, error) {
			return console.Output(c.Exec(Command(command))), nil
		}
	}
	if c.Logs != nil {
		fakes.Logs = func(_ context.Context, pod *corev1.Pod, container string) (string, error) {
			return c.Logs(pod, container), nil
		}
	}
	return fakes
}
