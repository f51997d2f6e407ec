package builtin

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The outcomes of a PodBehavior.
const (
	Ready      = "ready"       // runs, and is ready after After
	NeverReady = "never-ready" // runs, and is never ready
	Crash      = "crash"       // is never ready, and exits with ExitCode after After
	Succeed    = "succeed"     // is ready, and exits with 0 after After
	Fail       = "fail"        // is ready, and exits with ExitCode after After
)

var outcomes = []string{Ready, NeverReady, Crash, Succeed, Fail}

// defaultRunTime is how long containers that exit run, unless a behavior says otherwise.
const defaultRunTime = 5 * time.Second

// A PodBehavior says what the containers of the Pods that it matches do. With none, a Job's Pods
// succeed after five seconds, and all others become ready and stay so. What follows an exit is up
// to the Pod's restart policy.
type PodBehavior struct {
	// Namespace, Name and Image are patterns, in which * stands for any text. Empty matches all.
	// Image matches if any container's does.
	Namespace, Name, Image string
	// Labels must all be on the Pod.
	Labels map[string]string

	Outcome string
	// After counts from the start of the containers. For an exit, 0 means five seconds.
	After time.Duration
	// ExitCode is for Crash and Fail. 0 means 1.
	ExitCode int32
	// Times, if not 0, is how many exits the behavior causes in one Pod and the Pods that replace
	// it under the same name or generateName. After that they no longer match.
	Times int

	// Decided, if set, is called whenever the behavior is chosen for a Pod.
	Decided func()
}

// Validate says what is wrong with the behaviour.
func (b *PodBehavior) Validate() error {
	switch {
	case !slices.Contains(outcomes, b.Outcome):
		return fmt.Errorf("there is no outcome %q: choose from %s", b.Outcome, strings.Join(outcomes, ", "))
	case b.After < 0 || b.Times < 0:
		return errors.New("After and Times cannot be negative")
	case b.ExitCode < 0 || b.ExitCode > 255:
		return fmt.Errorf("the exit code %d is not between 1 and 255", b.ExitCode)
	case b.ExitCode != 0 && b.Outcome != Crash && b.Outcome != Fail:
		return fmt.Errorf("the outcome %s has no exit code: remove it, or choose %s or %s", b.Outcome, Crash, Fail)
	case b.Times != 0 && !b.exits():
		return fmt.Errorf("the outcome %s has no exits for Times to count: remove Times, or match by image or label", b.Outcome)
	}
	for _, pattern := range []string{b.Namespace, b.Name, b.Image} {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the pattern %q is malformed: close its [ or remove its last \\", pattern)
		}
	}
	return nil
}

// Selects reports whether a Pod fits the behavior's selecting fields.
func (b *PodBehavior) Selects(pod *corev1.Pod) bool {
	return glob(b.Namespace, pod.Namespace) && glob(b.Name, pod.Name) && hasLabels(pod.Labels, b.Labels) &&
		slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return glob(b.Image, c.Image) })
}

// glob is path.Match with a * that also spans the slashes of an image's name.
func glob(pattern, text string) bool {
	if pattern == "" {
		return true
	}
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(text, "/", "\x00"))
	return matched
}

func (b *PodBehavior) exits() bool { return b.Outcome != Ready && b.Outcome != NeverReady }

func (b *PodBehavior) exitCode() int32 {
	if b.Outcome == Succeed {
		return 0
	}
	return max(b.ExitCode, 1)
}
