package rewrite

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const program = `package main

import (
	_ "embed"
	"fmt"
	"runtime"

	"example.com/p/reboot"
)

//go:embed go.mod
var embedded string

var (
	total      = sum()
	a, b       = 1, 2
	seen       = map[string]int{}
	unset      int
	_          = note("blank")
	_ fmt.Stringer = nil
	line       = func() int { _, _, n, _ := runtime.Caller(0); return n }
)

func sum() int             { return a + b }
func note(s string) string { seen[s]++; return s }

func init() { note("first") }
func init() { unset += total }

func main() {
	for range 2 {
		fmt.Println(total, unset, seen, len(embedded) > 0, line(), len(reboot.Run()))
		a, total, unset, seen["stale"] = 5, 0, 9, 1
		reboot.Run()
	}
	reboot.Register("once", func() { total = 1; panic("again") }, &total)
	fmt.Println(reboot.Run(), total, version, commit, banner)
}

var version = "dev"
var commit string
var banner = "release " + version
`

func TestAPackageIsInitialisedAgain(t *testing.T) {
	dir := t.TempDir()
	write := func(files map[string]string) {
		for path, text := range files {
			_ = os.MkdirAll(filepath.Dir(path), 0o700)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	reboot, _ := os.ReadFile("../reboot.go")
	write(map[string]string{dir + "/go.mod": "module example.com/p\ngo 1.25\n", dir + "/main.go": program, dir + "/reboot/reboot.go": string(reboot)})
	const linkerFlags = "example.com/...=-X main.version=v1 -X=main.commit=abc -X example.com/other.total=7"
	files, err := Files(Package{ImportPath: "example.com/p", Name: "main", Dir: dir, GoFiles: []string{"main.go"}}, linkerFlags, "example.com/p/reboot", "errors")
	if err != nil {
		t.Fatal(err)
	}
	write(files)
	out, err := exec.Command("go", "run", "-C", dir, "-ldflags", linkerFlags, ".").CombinedOutput()
	const want = "3 3 map[blank:1 first:1] true 21 0\n3 3 map[blank:1 first:1] true 21 0\n" +
		"[package once keeps its variables across restarts, since initialising it again panics: again] 3 v1 abc release v1\n"
	if string(out) != want {
		t.Errorf("%v\n got %s\nwant %s", err, out, want)
	}
}
