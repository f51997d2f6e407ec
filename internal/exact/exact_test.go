package exact

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// smallGoroot has copies of just the files that are patched.
func smallGoroot(t *testing.T) string {
	root, whole := t.TempDir(), must(FindToolchain(t.Context(), "")).Root
	for name := range must(patchAll(whole)) {
		path, source := filepath.Join(root, "src", name), must(os.ReadFile(filepath.Join(whole, "src", name)))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, source, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestEditsKeepLineNumbers(t *testing.T) {
	for _, p := range patches {
		for _, e := range p.Edits {
			if strings.Count(e.Old, "\n") != strings.Count(e.New, "\n") {
				t.Errorf("%s: %q moves the lines after it", p.Files[0], e.New)
			}
		}
	}
}

func TestAMismatchWritesNothing(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"missing file": os.Remove,
		"missing text": func(path string) error { return os.WriteFile(path, []byte("package runtime"), 0o600) },
		"text twice":   func(path string) error { return os.WriteFile(path, []byte("cheaprandn( cheaprandn("), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			root, cache := smallGoroot(t), t.TempDir()
			if err := spoil(filepath.Join(root, "src/runtime/select.go")); err != nil {
				t.Fatal(err)
			}
			_, err := Prepare(t.Context(), Toolchain{Root: root}, cache)
			if !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), "runtime/select.go") {
				t.Errorf("got %v, want a mismatch in runtime/select.go", err)
			}
			if left := must(os.ReadDir(cache)); len(left) > 0 {
				t.Errorf("the cache has %v", left)
			}
		})
	}
}

func TestADamagedCacheIsRepaired(t *testing.T) {
	toolchain, dir := Toolchain{Root: smallGoroot(t)}, t.TempDir()
	sources := must(patchAll(toolchain.Root))
	must(write(toolchain, dir, sources))
	path := filepath.Join(dir, "runtime_proc.go.txt")
	if err := os.Truncate(path, 3); err != nil {
		t.Fatal(err)
	}
	must(write(toolchain, dir, sources))
	if got := string(must(os.ReadFile(path))); got != sources["runtime/proc.go"] {
		t.Errorf("got %q", got)
	}
}

func TestTheUsersOverlayIsKept(t *testing.T) {
	dir := t.TempDir()
	ours, theirs := filepath.Join(dir, "ours.json"), filepath.Join(dir, "their own.json")
	err := errors.Join(
		os.WriteFile(ours, []byte(`{"Replace": {"a": "b"}}`), 0o600),
		os.WriteFile(theirs, []byte(`{"Replace": {"c": "d"}}`), 0o600))
	toolchain := Toolchain{Flags: "-mod=mod '-overlay=" + theirs + "'"}
	merged := must(Overlay{File: ours}.WithFlags(toolchain))
	var got overlayFile
	if err = errors.Join(err, got.add(merged.File)); err != nil {
		t.Fatal(err)
	}
	toolchain.Flags += " " + merged.Flag()
	if again := must(Overlay{File: ours}.WithFlags(toolchain)); again.File != merged.File {
		t.Errorf("a second --print-env gives %s, and the first gave %s", again.File, merged.File)
	}
	if want := map[string]string{"a": "b", "c": "d"}; !reflect.DeepEqual(got.Replace, want) {
		t.Errorf("got %v, want %v", got.Replace, want)
	}
}

func TestArguments(t *testing.T) {
	for _, c := range []struct{ args, goflags, chdir, rest, overlay, covers string }{
		{args: "-race ./... -run X", rest: "-race ./... -run X"},
		{args: "-C sub -v", chdir: "-C sub", rest: "-v"},
		{args: "-C=sub -overlay o.json .", chdir: "-C=sub", rest: ".", overlay: filepath.Join("sub", "o.json")},
		{args: ". -args -overlay=o.json", rest: ". -args -overlay=o.json"},
		{args: "-overlay", rest: "-overlay"},
		{goflags: "-mod=mod --overlay=o.json", overlay: "o.json"},
		{args: "-coverpkg=./...", goflags: "-coverpkg=all", rest: "-coverpkg=./..."},
		{args: "-coverpkg ./...,all", rest: "-coverpkg ./...,all", covers: "all"},
		{goflags: "-coverpkg=math/...", covers: "math/..."},
	} {
		a := parseArguments(strings.Fields(c.args)).withDefaults(c.goflags)
		got := c
		got.chdir, got.rest, got.overlay = strings.Join(a.chdir, " "), strings.Join(a.rest, " "), a.overlayPath()
		if got.covers, _ = a.coversRuntime(); got != c {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}

func TestExportsSurviveTheShell(t *testing.T) {
	o := Overlay{File: "/it's a/$HOME.json", Go: "/a b/bin/go", Env: []string{"GOROOT=/a b"}}
	script := o.Exports(Toolchain{Flags: "-mod=mod"}) + `echo "$GOFLAGS|$GOROOT|${PATH%%:*}"`
	got := string(must(exec.Command("sh", "-c", script).Output()))
	if want := `-mod=mod "-overlay=/it's a/$HOME.json"|/a b|/a b/bin` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
