package build

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

func TestVersionsFollowTheProject(t *testing.T) {
	const simulator = "module m\nrequire (\n k8s.io/apiserver v0.35.0\n k8s.io/client-go v0.35.0\n k8s.io/klog/v2 v2.130.1\n sigs.k8s.io/controller-runtime v0.23.3\n)\n"
	for _, c := range []struct{ clientGo, manager, want string }{
		{"v0.35.2", "v0.23.1", "v0.35.0 v0.35.0 v2.130.1 v0.23.1"},
		{"v0.35.2", "", "v0.35.0 v0.35.0 v2.130.1 v0.23.3"},
		{"v0.37.1", "", "v0.37.0 v0.37.0 v2.130.1 v0.25.0"},
		{"v0.34.1", "v0.22.4", "v0.34.0 v0.34.0 v2.130.1 v0.22.4"},
		{"v0.33.1", "v0.21.0", "this project uses controller-runtime v0.21.0, and this reconsim supports v0.22 to v0.25; " +
			"to try it, run `go get sigs.k8s.io/controller-runtime@v0.22 && go mod tidy` in a copy of the project"},
		{"v0.38.0", "", "this project uses k8s.io/client-go v0.38.0, and this reconsim supports v0.34 to v0.37; install a later reconsim"},
		{"", "", "this module does not use k8s.io/client-go; run this in your operator's repository, beside its go.mod"},
	} {
		module, err := modfile.Parse("go.mod", []byte(simulator), nil)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		if _, err := align(module, map[string]Module{clientGo: {Version: c.clientGo}, controllerRuntime: {Version: c.manager}}); err != nil {
			got = []string{err.Error()}
		} else {
			for _, r := range module.Require {
				got = append(got, r.Mod.Version)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("client-go %q, controller-runtime %q: got %q, want %q", c.clientGo, c.manager, got, c.want)
		}
	}
}

func TestDownloadsDoNotCrowdOutTheGoCommandsError(t *testing.T) {
	_, err := decode[Module](exec.Command("sh", "-c", `printf %s "$0" >&2; exit 1`, strings.Repeat("go: downloading example.com/a v1.0.0\n", 10)+"no such module\n"))
	if err == nil || !strings.HasSuffix(err.Error(), ": no such module") || strings.Contains(err.Error(), "downloading") {
		t.Errorf("got %v", err)
	}
}

func TestAComplaintNamesTheProjectsFile(t *testing.T) {
	const file, text = "/home/shop/main.go", "package main"
	for cache, printed := range map[string]string{"/var/cache": "/var/cache", "/home/.cache": "../.cache", "/home/shop/.cache": "./.cache"} {
		b := &Build{Dir: "/home/shop", cache: cache, files: map[string]string{file: text}}
		if got := b.Plain(filepath.FromSlash(printed + "/files/" + fingerprint(text) + ".txt:3: wrong")); got != file+":3: wrong" {
			t.Errorf("with the cache %s: got %q", cache, got)
		}
	}
}

func TestAWorkspaceIsCopiedWithAbsolutePaths(t *testing.T) {
	dir := t.TempDir()
	text := "go 1.25.0\ngodebug panicnil=1\nuse (\n .\n api\n)\nreplace example.com/a => ./fork\nreplace example.com/b => example.com/c v1.0.0\n"
	if err := os.WriteFile(filepath.Join(dir, "go.work"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	work, err := copyWorkspace(filepath.Join(dir, "go.work"))
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(strings.ReplaceAll(string(modfile.Format(work.Syntax)), dir, "DIR")), " ")
	if want := "go 1.25.0 godebug panicnil=1 use ( DIR DIR/api ) replace example.com/a => DIR/fork replace example.com/b => example.com/c v1.0.0"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
