//go:build exact

package exact

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/patch"
)

// probe runs the tests of testdata/probe as reconsim test would.
func probe(t *testing.T, args ...string) (output string, err error) {
	var out strings.Builder
	cmd := must(GoTest(t.Context(), append([]string{"-C", "testdata/probe", "-vet=off", "-count=1", "-v"}, args...), &out))
	cmd.Stdout, cmd.Stderr = &out, &out
	err = cmd.Run()
	return out.String(), err
}

func digest(t *testing.T, args ...string) string {
	out, err := probe(t, args...)
	found := regexp.MustCompile(`digest \w+`).FindString(out)
	if err != nil || found == "" || !strings.Contains(out, "exact mode on "+os.Getenv("GOTOOLCHAIN")) {
		t.Fatalf("%v\n%s", err, out)
	}
	return found
}

func ownToolchain(t *testing.T) {
	t.Setenv("GOTOOLCHAIN", strings.Fields(must(FindToolchain(t.Context(), "")).Version)[0])
}

func TestTheSeededRuntimeRepeatsAcrossProcesses(t *testing.T) {
	ownToolchain(t)
	want := digest(t)
	for _, flag := range []string{"-cpu=4", "-race", "-coverpkg=../../seeded"} {
		if got := digest(t, flag, "-run=TestChance"); got != want {
			t.Errorf("with %s: %s, without: %s", flag, got, want)
		}
	}
}

func TestAToolchainInTheModuleCache(t *testing.T) {
	t.Setenv("GOTOOLCHAIN", "go1.27.3")
	if first, second := digest(t), digest(t, "-run=TestChance"); first != second {
		t.Errorf("%s, then %s", first, second)
	}
	toolchain, overlay, err := ForFolder(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	script := overlay.Exports(toolchain) + "go test -vet=off -run=TestChance ./testdata/probe"
	if out, err := exec.Command("sh", "-c", script).CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", script, err, out)
	}
}

func TestAGoThatDoesNotFitUsesStandardMode(t *testing.T) {
	for name, misfit := range map[string]patch.Edit{
		"has \"no such text\" 0 times": replace("no such text", ""),
		"does not compile":             after("func panicmakeslicelen() {", "noSuchName();"),
	} {
		t.Run(name, func(t *testing.T) {
			defer func(all []patch.Patch) { patches = all }(patches)
			patches = append(slices.Clone(patches), in("runtime/slice.go", misfit))
			out, err := probe(t, "-run=TestProcessors")
			var failed *exec.ExitError
			for _, want := range []string{"reconsim: using standard mode", name, "built in standard mode"} {
				if !strings.Contains(out, want) || !errors.As(err, &failed) {
					t.Errorf("want %q and a failed probe, got %v\n%s", want, err, out)
				}
			}
		})
	}
}
