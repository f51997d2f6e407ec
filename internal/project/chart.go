package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/modelled"
)

const chartFile = "Chart.yaml"

func helm(ctx context.Context, chart string) ([]input.Object, error) {
	chart, err := filepath.Abs(chart)
	if err != nil {
		return nil, err
	}
	folder := chart
	if unfetched := unfetchedBy(chart); len(unfetched) > 0 || withVersion(chart) != nil {
		if folder, err = os.MkdirTemp("", "reconsim-chart-"); err != nil {
			return nil, err
		}
		defer os.RemoveAll(folder)
		if err := mirror(chart, folder, unfetched); err != nil {
			return nil, err
		}
	}
	objects, err := template(ctx, chart, folder)
	if value := crdSwitch(chart); err == nil && value != "" && !slices.ContainsFunc(objects, isCRD) {
		if whole, err := template(ctx, chart, folder, "--set", value+"=true"); err == nil {
			return whole, nil
		}
	}
	return objects, err
}

var crdSwitchName = regexp.MustCompile(`(?i)^(crds?\.(install|create|enabled?)|(install|create|enable|include)crds?)$`)

// crdSwitch returns the value by which a chart leaves its CRDs out by default, or "".
func crdSwitch(chart string) string {
	var values map[string]any
	text, _ := input.ReadFile(filepath.Join(chart, "values.yaml"))
	_ = yaml.Unmarshal(text, &values) // helm says what is wrong with the file.
	for key, value := range maps.Clone(values) {
		inner, _ := value.(map[string]any)
		for name, value := range inner {
			values[key+"."+name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] == false && crdSwitchName.MatchString(name) {
			return name
		}
	}
	return ""
}

// template renders the chart's files, which are in folder.
func template(ctx context.Context, chart, folder string, flags ...string) ([]input.Object, error) {
	cmd := exec.CommandContext(ctx, "helm", append([]string{"template", filepath.Base(chart), folder,
		"--namespace", chartNamespace, "--include-crds", "--no-hooks", "--kube-version", modelled.GitVersion}, flags...)...)
	text, err := cmd.Output()
	if failed := (*exec.ExitError)(nil); errors.As(err, &failed) {
		lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(failed.Stderr))), func(line string) bool { return strings.Contains(line, "found symbolic link") })
		return nil, fmt.Errorf("helm cannot render %s: %s\nRender it with your values into a file, and name that with --manifests",
			chart, strings.TrimSpace(strings.Join(lines, "")))
	} else if err != nil {
		return nil, fmt.Errorf("%s is a chart, which needs helm on the PATH: %w\nInstall helm, or render the chart into a file and name that with --manifests", chart, err)
	}
	return rendered(chart, text)
}

// unfilledVersion matches a chart's version that does not begin like one, such as the ${VERSION} that a release fills in.
var unfilledVersion = regexp.MustCompile(`(?m)^version: *["']?v?[^\s"'v\d].*`)

// withVersion returns a Chart.yaml that helm takes, or nil if the chart's own has a version.
func withVersion(chart string) []byte {
	if text, _ := input.ReadFile(filepath.Join(chart, chartFile)); unfilledVersion.Match(text) {
		return unfilledVersion.ReplaceAll(text, []byte("version: 0.0.0"))
	}
	return nil
}

// A dependency is a chart that another one needs.
type dependency struct{ Name, Repository string }

// unfetchedBy returns the dependencies that are not in a chart's folder, as they seldom are in a fresh checkout.
func unfetchedBy(chart string) []dependency {
	var metadata struct{ Dependencies []dependency }
	text, _ := input.ReadFile(filepath.Join(chart, chartFile))
	_ = yaml.Unmarshal(text, &metadata) // helm says what is wrong with the file.
	return slices.DeleteFunc(metadata.Dependencies, func(d dependency) bool {
		return !filepath.IsLocal(d.Name) || holds(chart, "charts/"+d.Name) || len(glob(chart, "charts/"+d.Name+"-*.tgz")) > 0
	})
}

// ChartsLeftOut names those that a chart is rendered without, since they would have to be downloaded.
func ChartsLeftOut(chart string) (names []string) {
	for _, d := range unfetchedBy(chart) {
		if !strings.HasPrefix(d.Repository, "file://") {
			names = append(names, d.Name)
		}
	}
	return names
}

// mirror fills a folder with links to a chart's files. Of the unfetched dependencies, it links the project's own, and makes an empty chart of each other.
func mirror(chart, folder string, unfetched []dependency) error {
	links := map[string]string{}
	for _, file := range slices.Concat(glob(chart, "*"), glob(chart, "charts/*")) {
		links[Relative(chart, file)] = file
	}
	delete(links, "charts")
	failures := []error{os.Mkdir(filepath.Join(folder, "charts"), 0o700)}
	if text := withVersion(chart); text != nil {
		delete(links, chartFile)
		failures = append(failures, os.WriteFile(filepath.Join(folder, chartFile), text, 0o600))
	}
	for _, d := range unfetched {
		place := filepath.Join("charts", d.Name)
		if path, isOwn := strings.CutPrefix(d.Repository, "file://"); isOwn {
			links[place] = filepath.Join(chart, path)
			continue
		}
		failures = append(failures, os.MkdirAll(filepath.Join(folder, place), 0o700),
			os.WriteFile(filepath.Join(folder, place, chartFile), fmt.Appendf(nil, "{apiVersion: v2, name: %q, version: 0.0.0}", d.Name), 0o600))
	}
	for place, file := range links {
		failures = append(failures, os.Symlink(file, filepath.Join(folder, place)))
	}
	return errors.Join(failures...)
}
