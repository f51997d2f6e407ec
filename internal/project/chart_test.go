package project

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAChartsCRDsAreSwitchedOn(t *testing.T) {
	crd := filepath.Join(must(os.Getwd()), FindCRDs(memos)[0].File)
	const whole, bare = "[Deployment/widgets CustomResourceDefinition/folders.memos.example.com]", "[Deployment/widgets]"
	for _, c := range []struct{ values, set, want string }{
		{"crds: {install: false, keep: false}", "crds.install", whole},
		{"installCRDs: false", "installCRDs", whole},
		{"{installCRDs: false, crds: {enabled: false}}", "crds.enabled", whole},
		{"crds: {migrate: false}", "crds.migrate", bare},
	} {
		root := tree(t, map[string]string{
			"chart/Chart.yaml": "", "chart/values.yaml": c.values,
			"bin/helm": fmt.Sprintf("#!/bin/sh\necho '%s---'\ncase $* in *'--set %s=true') /bin/cat %s; esac", bareDeployment, c.set, crd),
		})
		t.Setenv("PATH", filepath.Join(root, "bin"))
		want(t, c.values, names(must(Render(t.Context(), filepath.Join(root, "chart")))), c.want)
	}
}

func TestAChartNeedsHelm(t *testing.T) {
	root := tree(t, map[string]string{"charts/widgets/Chart.yaml": "", "bin/helm": "#!/bin/sh\n[ $1$2 = templatewidgets ] && echo '" + bareDeployment + "'"})
	t.Setenv("PATH", t.TempDir())
	_, _, _, err := FindManifests(t.Context(), root)
	want(t, "with no helm", strings.Contains(fmt.Sprint(err), "is a chart, which needs helm on the PATH"), "true")
	t.Setenv("PATH", filepath.Join(root, "bin"))
	_, objects, _, err := FindManifests(t.Context(), root)
	want(t, "with helm", fmt.Sprint(names(objects), err), "[Deployment/widgets] <nil>")
}

func TestAChartIsFoundInAFolderOfAnyName(t *testing.T) {
	root := tree(t, map[string]string{"deployments/widgets/Chart.yaml": "", "bin/helm": "#!/bin/sh\necho '" + bareDeployment + "'"})
	t.Setenv("PATH", filepath.Join(root, "bin"))
	place, _, _, err := FindManifests(t.Context(), root)
	want(t, "place", fmt.Sprint(Relative(root, place), err), "deployments/widgets<nil>")
}

func TestAChartIsRenderedThoughItsDependenciesWereNotFetched(t *testing.T) {
	root := tree(t, map[string]string{
		"charts/widgets/Chart.yaml":              "dependencies:\n- {name: crds, repository: 'file://../crds'}\n- {name: packed}\n- {name: certs, repository: 'https://charts.invalid'}",
		"charts/widgets/charts/packed-1.0.0.tgz": "",
		"charts/crds/Chart.yaml":                 "",
		"bin/helm":                               "#!/bin/sh\ncd $3/charts && [ -f crds/Chart.yaml -a -f certs/Chart.yaml -a -f packed-1.0.0.tgz -a -f ../Chart.yaml ] && echo '" + bareDeployment + "'",
	})
	t.Setenv("PATH", filepath.Join(root, "bin"))
	chart := filepath.Join(root, "charts/widgets")
	objects, err := Render(t.Context(), chart)
	want(t, "objects", fmt.Sprint(names(objects), err), "[Deployment/widgets] <nil>")
	want(t, "left out", ChartsLeftOut(chart), "[certs]")
	want(t, "the chart's own folder", len(glob(chart, "charts/*")), "1")
}

func TestAChartIsRenderedThoughItsReleaseFillsInItsVersion(t *testing.T) {
	for version, given := range map[string]string{`"[[ .Version ]]"`: "0.0.0", "${VERSION}": "0.0.0", "v1.2.3": "v1.2.3", "'4.5'": "'4.5'"} {
		text := "name: widgets\nversion: " + version + "\n"
		root := tree(t, map[string]string{
			"chart/Chart.yaml": text,
			"bin/helm":         "#!/bin/sh\n{ read _; read _ v; } <$3/Chart.yaml; [ \"$v\" = \"" + given + "\" ] && echo '" + bareDeployment + "'",
		})
		t.Setenv("PATH", filepath.Join(root, "bin"))
		objects, err := Render(t.Context(), filepath.Join(root, "chart"))
		want(t, version, fmt.Sprint(names(objects), err), "[Deployment/widgets] <nil>")
		want(t, "the chart's own file", string(must(os.ReadFile(filepath.Join(root, "chart/Chart.yaml")))), text)
	}
}
