package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/build"
	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/image"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/internal/project"
	"github.com/reconsim/reconsim/reports"
)

// Options are a command line. What they leave empty comes from reconsim.yaml, or is looked for.
type Options struct {
	// Hunt makes the workloads. Otherwise Flags must name scenario files.
	Hunt               bool
	Package            string
	Manifests, Samples []string
	// From is the git revision of an earlier release, whose cluster a hunt upgrades.
	From string
	// Paths are the scenario files, folders and replay files among Flags.
	Paths []string
	// Args are given to main, after its container's.
	Args []string
	// Flags are the arguments of the command run.
	Flags []string
	// Command is the name that reconsim was started by.
	Command        string
	Invocation     deployed.Invocation
	Stdout, Stderr io.Writer
}

type launcher struct {
	Options
	// given are the options before reconsim.yaml had its say.
	given    Options
	settings *format.Settings
	// hunted is set for a hunt and for a replay of one, and sampled unless that replay needs no values from the samples.
	hunted, sampled bool
	// chosen are the samples, in the order in which to create them.
	chosen []*unstructured.Unstructured
	// folder is the working one, or its like in an earlier revision.
	folder string
	build  *build.Build
	main   listed
	// root is the folder of main's module, or the working one if that module is only a part of the project.
	root  string
	image image.Image
	// providers are the dependencies whose types the project uses, and which may have their CRDs.
	providers []build.Module
	// hasTypes is set if the project defines API types of its own.
	hasTypes bool
	// place is that of the manifests, if they were looked for.
	place     string
	installed *project.Installation
	setup     deployed.Setup
	// program is the built one, and temporary the folder of all that it is given or writes.
	program, temporary string
}

// Run does it all. Unless the verdict is a pass, it returns an error: an exit.Code for a verdict.
func Run(ctx context.Context, options Options) (err error) {
	l := &launcher{Options: options, given: options, folder: ".", hunted: options.Hunt, sampled: options.Hunt}
	for _, file := range options.Paths {
		if replay := huntReplay(file); replay != nil {
			l.hunted, l.sampled = true, l.sampled || slices.ContainsFunc(replay.Steps, func(s reports.ReplayStep) bool { return s.Withheld })
		}
	}
	if l.temporary, err = os.MkdirTemp("", "reconsim-"); err != nil {
		return err
	}
	defer os.RemoveAll(l.temporary)
	if l.From != "" {
		folder, err := checkOut(ctx, l.From, l.temporary)
		if err == nil {
			err = l.inherit(ctx, folder)
		}
		if err != nil {
			return err
		}
		l.tell("to", "the working tree", "")
	}
	if err := l.prepare(ctx); err != nil {
		return err
	}
	return l.campaign(ctx)
}

// prepare builds the program, and settles on all that it is given.
func (l *launcher) prepare(ctx context.Context) (err error) {
	if err := l.readSettings(); err != nil {
		return err
	}
	l.Manifests, l.Samples = l.inRevision(l.Manifests), l.inRevision(l.Samples)
	if err := l.findMain(ctx); err != nil {
		return err
	}
	l.readImage()
	objects, err := l.readManifests(ctx)
	if err == nil {
		err = l.install(objects)
	}
	if err != nil {
		return err
	}
	samples, err := l.gatherSamples()
	if err != nil {
		return err
	}
	if err := l.compile(ctx); err != nil {
		return err
	}
	if err = l.tryOut(ctx, samples); errors.As(err, new(startError)) {
		err = l.tryOtherManifests(ctx, err)
	}
	if errors.As(err, new(startError)) && l.image.SetsVariables && !strings.Contains(l.build.LinkerFlags(), "-X") {
		return fmt.Errorf("%w\nIts Dockerfile has the linker set variables. To do so here, set GOFLAGS=-ldflags=-X=PACKAGE.NAME=VALUE", err)
	}
	return err
}

// tell prints a choice, and how to make another.
func (l *launcher) tell(what, choice, change string) {
	if change != "" {
		choice += "  (" + change + ")"
	}
	_, _ = fmt.Fprintf(l.Stderr, "%-10s %s\n", what+":", plain.Line(choice))
}

// shown returns a path as the user would type it.
func (l *launcher) shown(file string) string {
	if absolute, err := filepath.Abs(file); err == nil {
		file = project.Relative(l.build.Dir, absolute)
	}
	for _, m := range append([]build.Module{*l.main.Module}, l.providers...) {
		if filepath.IsAbs(file) && project.Relative(m.Dir, file) != file {
			return path.Join(m.Path, filepath.ToSlash(project.Relative(m.Dir, file)))
		}
	}
	return file
}

// wanted returns how main is to be run, beyond what the manifests say.
func (l *launcher) wanted() project.Program {
	name, _, _ := module.SplitPathVersion(strings.TrimSuffix(l.main.ImportPath, "/cmd"))
	return project.Program{Name: path.Base(name), Container: l.settings.Container, Args: l.settings.Args, MoreArgs: l.Args, Env: l.settings.Env, Image: l.image}
}

// readImage adds the Dockerfile's files to those of the settings, which take precedence.
func (l *launcher) readImage() {
	file := image.Find(l.root, l.main.Dir, l.wanted().Name)
	if file == "" {
		return
	}
	found, err := image.Read(file, l.root, l.wanted().Name)
	if err != nil {
		l.tell("note", fmt.Sprintf("Main gets nothing from its image: %v", err), "")
		return
	}
	l.tell("image", l.shown(file), "change with `files`, `args` and `env` in "+SettingsFile)
	for at := range l.setup.Copied {
		maps.DeleteFunc(found.Files, func(other, _ string) bool { return strings.HasPrefix(other, at+"/") })
	}
	maps.Copy(found.Files, l.setup.Copied)
	l.image, l.setup.Copied = *found, found.Files
}

// places returns the absolute paths of the manifests, whether they were named or found.
func (l *launcher) places() (places []string) {
	for _, place := range append(l.inModule(l.Manifests), l.place) {
		if absolute, err := filepath.Abs(place); place != "" && err == nil {
			places = append(places, absolute)
		}
	}
	return places
}

func (l *launcher) install(objects []input.Object) (err error) {
	for _, o := range project.AppliedBeside(l.root, l.places(), objects) {
		objects = append(objects, o)
		l.tell("note", fmt.Sprintf("%s %s is added from %s, since `make deploy` applies it.", o.GetKind(), o.GetName(), l.shown(o.File)), "")
	}
	if l.installed, err = project.Install(objects, l.wanted()); err != nil {
		return err
	}
	container := l.installed.Pod.Spec.Containers[0]
	l.setup.Name = cmp.Or(l.installed.Workload, l.wanted().Name)
	if l.installed.Workload != "" {
		l.tell("container", l.installed.Workload+"/"+container.Name, "change with `container` in "+SettingsFile)
	}
	l.tell("command", strings.Join(container.Command, " "), "add arguments after --")
	for _, place := range l.places() {
		if names := project.ChartsLeftOut(place); len(names) > 0 {
			l.tell("note", fmt.Sprintf("The chart is rendered without %s; `helm dependency build` fetches what it depends on.", strings.Join(names, ", ")), "")
		}
	}
	for _, note := range l.installed.Notes {
		l.tell("note", note, "")
	}
	return nil
}

func (l *launcher) readManifests(ctx context.Context) ([]input.Object, error) {
	if len(l.Manifests) > 0 {
		l.tell("manifests", strings.Join(l.Manifests, ", "), "")
		return project.Render(ctx, l.inModule(l.Manifests)...)
	}
	place, objects, notes, err := project.FindManifests(ctx, l.root)
	switch {
	case err != nil:
		return nil, err
	case place == "":
		l.tell("manifests", "none with a Deployment, so only the project's CRDs are installed, and no permissions are checked", "name some with --manifests")
	default:
		l.place = place
		l.tell("manifests", l.shown(place), "change with --manifests")
	}
	for _, note := range notes {
		l.tell("note", note, "")
	}
	return objects, nil
}

// inModule takes a relative path that is not here for one in main's module, which may be a dependency.
func (l *launcher) inModule(paths []string) []string {
	paths = slices.Clone(paths)
	for i, p := range paths {
		_, notHere := os.Stat(p)
		if _, err := os.Stat(filepath.Join(l.root, p)); notHere != nil && err == nil {
			paths[i] = filepath.Join(l.root, p)
		}
	}
	return paths
}
