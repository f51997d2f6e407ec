package project

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/image"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/nearest"
)

// A candidate is a container that may be the one that runs main.
type candidate struct {
	workload  input.Object
	template  corev1.PodTemplateSpec
	container corev1.Container
}

func (c candidate) String() string { return c.workload.GetName() + "/" + c.container.Name }

func (c candidate) likelihood(program string) (score int) {
	repository, _, _ := strings.Cut(path.Base(c.container.Image), ":")
	for _, name := range slices.Concat([]string{repository, c.container.Name, c.workload.GetName()}, c.container.Command[:min(1, len(c.container.Command))]) {
		if name = path.Base(name); name == program {
			score += 4
		} else if operatorName.MatchString(name) {
			score++
		}
	}
	if strings.Contains(c.container.Name+repository, "proxy") {
		score -= 10
	}
	return score
}

func (in *Installation) candidates() (all []candidate, err error) {
	for _, o := range in.Objects {
		if !isWorkload(o) {
			continue
		}
		var workload struct {
			Spec struct {
				Template corev1.PodTemplateSpec `json:"template"`
			} `json:"spec"`
		}
		if err := decode(o.Object, &workload); err != nil {
			return nil, o.Place().Errorf("%s %s: %w", o.GetKind(), o.GetName(), err)
		}
		for _, container := range workload.Spec.Template.Spec.Containers {
			all = append(all, candidate{o, workload.Spec.Template, container})
		}
	}
	return all, nil
}

func (in *Installation) choose(program Program) (*candidate, error) {
	all, err := in.candidates()
	slices.SortStableFunc(all, func(a, b candidate) int { return b.likelihood(program.Name) - a.likelihood(program.Name) })
	var names []string
	for _, c := range all {
		if slices.Contains([]string{"", c.String(), c.container.Name, c.workload.GetName()}, program.Container) {
			return &c, nil
		}
		names = append(names, c.String())
	}
	if err == nil && program.Container != "" {
		err = fmt.Errorf("reconsim.yaml: %w", nearest.Unknown("container", program.Container, names))
	}
	return nil, err
}

func (in *Installation) makePod(program Program, namespace string) error {
	chosen, err := in.choose(program)
	if err != nil {
		return err
	}
	in.Pod = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: program.Name, Namespace: namespace}}
	container := corev1.Container{Name: program.Name}
	if chosen != nil {
		in.Workload, container = chosen.workload.GetName(), chosen.container
		in.Pod.ObjectMeta, in.Pod.Spec = chosen.template.ObjectMeta, chosen.template.Spec
		in.Pod.Name, in.Pod.Namespace = in.Workload, chosen.workload.GetNamespace()
		in.standIn(chosen.workload)
	} else {
		in.RBAC = nil // Nothing says which of the roles are the operator's.
	}
	in.Pod.Name, in.Pod.UID = in.Pod.Name+"-0", "00000000-0000-4000-8000-000000000000"
	in.Pod.Spec.ServiceAccountName = cmp.Or(in.Pod.Spec.ServiceAccountName, in.Pod.Spec.DeprecatedServiceAccount, "default")
	applyDefaults(&container, program.Image)
	container.Command, container.Args = in.commandLine(container, program), nil
	for _, name := range slices.Sorted(maps.Keys(program.Env)) {
		container.Env = slices.DeleteFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == name })
		container.Env = slices.Insert(container.Env, 0, corev1.EnvVar{Name: name, Value: program.Env[name]})
	}
	in.Pod.Spec.Containers, in.Pod.Spec.InitContainers = []corev1.Container{container}, nil
	return nil
}

// applyDefaults gives a container what it leaves to its image. A script is no entry point for main, which runs in its place.
func applyDefaults(c *corev1.Container, from image.Image) {
	c.WorkingDir = cmp.Or(c.WorkingDir, from.Folder)
	if len(c.Command) == 0 && len(c.Args) == 0 && from.Entrypoint == nil && !isScript(from.Cmd) {
		c.Command = from.Cmd
	} else if len(c.Command) == 0 && len(from.Entrypoint) > 0 && !isScript(from.Entrypoint) {
		if c.Command = from.Entrypoint; len(c.Args) == 0 {
			c.Args = from.Cmd
		}
	}
	// A ConfigMap or a Secret may override any variable, and would lose to one that is added here.
	for _, name := range slices.Sorted(maps.Keys(from.Env)) {
		if name != "PATH" && name != "HOME" && len(c.EnvFrom) == 0 && !slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.Name == name }) {
			c.Env = append(c.Env, corev1.EnvVar{Name: name, Value: from.Env[name]})
		}
	}
}

var scriptName = regexp.MustCompile(`(^|[/.])(ba)?sh$|entrypoint$`)

func isScript(command []string) bool { return slices.ContainsFunc(command, scriptName.MatchString) }

// standIn keeps the operator's own workload from making Pods, which would only be in the way.
// A Deployment stays, since operators read their own.
func (in *Installation) standIn(workload input.Object) {
	if workload.GetKind() == "Deployment" {
		_ = unstructured.SetNestedField(workload.Object, true, "spec", "paused") // Its spec was decoded as a map.
	} else {
		in.Objects = slices.DeleteFunc(in.Objects, func(o input.Object) bool { return o.Unstructured == workload.Unstructured })
	}
}

func (in *Installation) commandLine(container corev1.Container, program Program) []string {
	line := slices.Concat(container.Command, container.Args)
	if len(container.Command) == 0 {
		line = slices.Insert(line, 0, "/"+program.Name) // The image's entry point.
	}
	switch path.Base(line[0]) {
	case "tini", "dumb-init":
		if line = line[1:]; len(line) > 1 && line[0] == "--" {
			line = line[1:]
		}
	case "sh", "bash":
		if line = nil; program.Args == nil {
			in.note("The container runs a shell script, so main gets no arguments. Set `args` in reconsim.yaml.")
		}
	}
	if len(line) == 0 {
		line = []string{"/" + program.Name}
	}
	if program.Args != nil {
		line = append(line[:1:1], program.Args...)
	}
	return append(line, program.MoreArgs...)
}
