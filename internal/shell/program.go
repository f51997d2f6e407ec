package shell

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// builtByGoRun matches where `go run` and `go tool` keep a program: their temporary folder, or the build cache.
var builtByGoRun = regexp.MustCompile(`/go-build\d+/b\d+/exe/[^/]+$|/[0-9a-f]{2}/[0-9a-f]{64}-d/[^/]+$`)

// Program returns the words that start this program again. It is for the goroutine of main.
func Program() []string {
	info, ok := debug.ReadBuildInfo()
	if !ok || !builtByGoRun.MatchString(filepath.ToSlash(os.Args[0])) {
		return os.Args[:1]
	}
	words := []string{"go", "run"}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" || setting.Key == "-race" {
			words = append(words, setting.Key+"="+setting.Value)
		}
	}
	return append(words, mainPackage(info))
}

// mainPackage names the running program as `go run` takes it.
func mainPackage(info *debug.BuildInfo) string {
	file := mainFile()
	source := filepath.Dir(file)
	switch {
	case info.Path == "command-line-arguments":
		if siblings, _ := filepath.Glob(filepath.Join(source, "*.go")); len(siblings) == 1 || goModOf(source) == "" {
			source = file
		}
		if local, ok := belowWorkingFolder(source); ok {
			return local
		}
		return source
	case info.Main.Sum != "" && !slices.Contains(strings.Fields(goModOf(".")), info.Main.Path):
		return info.Path + "@" + info.Main.Version
	}
	if local, ok := belowWorkingFolder(source); ok && info.Main.Sum == "" {
		return local
	}
	return info.Path
}

// mainFile returns the source of main.main, if that is on the caller's stack.
func mainFile() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if frame.Function == "main.main" {
			return filepath.FromSlash(frame.File)
		}
		if !more {
			return ""
		}
	}
}

func belowWorkingFolder(path string) (string, bool) {
	working, _ := os.Getwd()
	relative, err := filepath.Rel(working, path)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	return strings.TrimSuffix("./"+filepath.ToSlash(relative), "/."), true
}

// goModOf returns the text of the go.mod that a folder is under, if there is one.
func goModOf(folder string) string {
	folder, _ = filepath.Abs(folder)
	if text, err := os.ReadFile(filepath.Join(folder, "go.mod")); err == nil || folder == filepath.Dir(folder) {
		return string(text)
	}
	return goModOf(filepath.Dir(folder))
}
