package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/kept"
	"github.com/reconsim/reconsim/internal/project"
	"github.com/reconsim/reconsim/internal/reboot"
)

// campaign starts the program, and again whenever it has lacked a CRD that only a reconcile needs, and that could be found.
func (l *launcher) campaign(ctx context.Context) error {
	l.setup.Lacking = filepath.Join(l.temporary, "lacking.txt")
	for {
		verdict := l.start(ctx, l.Flags)
		text, err := os.ReadFile(l.setup.Lacking)
		if err != nil {
			return verdict
		}
		lack := strings.TrimPrefix(string(text), l.setup.Hunt+": ")
		if added, err := l.addMissingCRDs(&deployed.TrialResult{Error: lack}); !added {
			return cmp.Or(err, errors.New(lack))
		}
		if err := os.Remove(l.setup.Lacking); err != nil {
			return err
		}
	}
}

// start runs the built program to its end.
func (l *launcher) start(ctx context.Context, args []string) error {
	if err := l.describe(); err != nil {
		return err
	}
	setup, err := l.save("setup.json", l.setup)
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, l.program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(l.environment(), deployed.SetupVariable+"="+setup), l.Stdout, l.Stderr
	// The end of its input interrupts it, so that it still reports, and never outlives this process.
	interrupt, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = interrupt.Close
	if err = cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	switch code := exit.Code(cmd.ProcessState.ExitCode()); {
	case code == exit.Passed:
		return nil
	case code < 0 || code > exit.Inconclusive:
		return errors.New("the program that runs the operator ended with " + cmd.ProcessState.String())
	default:
		return code
	}
}

// describe completes the setup from the installation as it is now.
func (l *launcher) describe() (err error) {
	in, s := l.installed, &l.setup
	s.Pod, s.Installed, s.WebhookPorts = in.Pod, bare(in.Objects), in.WebhookPorts()
	s.Invocation = l.invocation()
	files := func(name string, objects []input.Object) []string {
		if len(objects) == 0 || err != nil {
			return nil
		}
		name, err = l.save(name, bare(objects))
		return []string{name}
	}
	s.CRDs, s.Webhooks, s.RBAC = files("crds.json", in.CRDs), files("webhooks.json", in.Webhooks), files("roles.json", in.RBAC)
	return err
}

// invocation has the commands that a report gives, to make a finding again.
func (l *launcher) invocation() deployed.Invocation {
	flagged := func(flag string, values []string) (words []string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
		return words
	}
	main := l.main.ImportPath
	if folder := project.Relative(l.build.Dir, l.main.Dir); folder != l.main.Dir {
		main = strings.TrimSuffix("./"+filepath.ToSlash(folder), "/.")
	}
	i, files := l.Invocation, append(flagged("--manifests", l.given.Manifests), flagged("--samples", l.given.Samples)...)
	if l.From != "" {
		files = append(files, "--from", l.From)
	}
	i.Repeat = slices.Concat([]string{l.Command, "hunt", main}, files)
	i.Replay = slices.Concat([]string{l.Command, "run", "--main", main}, files)
	if len(l.Args) > 0 {
		i.Tail = append([]string{"--"}, l.Args...)
	}
	return i
}

func bare(objects []input.Object) []*unstructured.Unstructured {
	all := make([]*unstructured.Unstructured, len(objects))
	for i, o := range objects {
		all[i] = o.Unstructured
	}
	return all
}

func (l *launcher) save(name string, content any) (path string, err error) {
	data, err := json.Marshal(content)
	if err != nil {
		return "", err
	}
	path = filepath.Join(l.temporary, name)
	return path, os.WriteFile(path, data, 0o600)
}

// passedOn are the user's variables that the simulator itself reads.
var passedOn = []string{"TERM", "NO_COLOR", "GOTRACEBACK", "GOMAXPROCS", "GITHUB_WORKSPACE", "SYSTEMROOT"}

// environment is what packages see while they are first initialised: the container's
// plain variables, and nothing by which they could find the user's credentials.
func (l *launcher) environment() (env []string) {
	pod := l.installed.Pod
	for _, v := range pod.Spec.Containers[0].Env {
		if !strings.HasPrefix(v.Name, "GO") && v.ValueFrom == nil {
			env = append(env, v.Name+"="+v.Value)
		}
	}
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); slices.Contains(passedOn, name) {
			env = append(env, setting)
		}
	}
	return append(env, "HOME="+l.temporary, "TMPDIR="+l.temporary, "TMP="+l.temporary, "HOSTNAME="+pod.Name, "TZ=UTC", "GODEBUG=netdns=go",
		kept.Variable+"="+kept.Folder(), reboot.VisibleVariable+"="+strings.Join(l.setup.Visible, string(os.PathListSeparator)))
}
