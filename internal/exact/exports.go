package exact

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/reconsim/reconsim/internal/shell"
)

// WithFlags is [Overlay.With] for the overlay that a toolchain's GOFLAGS name, if they name one.
func (o Overlay) WithFlags(t Toolchain) (Overlay, error) {
	if theirs := (arguments{}).withDefaults(t.Flags).overlay; theirs != "" {
		return o.With(theirs)
	}
	return o, nil
}

// Exports returns POSIX shell commands after which every go command builds in exact mode.
func (o Overlay) Exports(t Toolchain) string {
	flag := o.Flag()
	if strings.ContainsAny(flag, " \t") {
		flag = `"` + flag + `"`
	}
	flags := t.Flags
	if !strings.HasSuffix(flags, flag) { // of several overlays, the last counts
		flags = strings.TrimSpace(flags + " " + flag)
	}
	script := fmt.Sprintf("export GOFLAGS=%s\n", shell.Quote(flags))
	for _, setting := range o.Env {
		name, value, _ := strings.Cut(setting, "=")
		script += fmt.Sprintf("export %s=%s\n", name, shell.Quote(value))
	}
	if filepath.IsAbs(o.Go) {
		script += fmt.Sprintf("export PATH=%s:\"$PATH\"\n", shell.Quote(filepath.Dir(o.Go)))
	}
	return script
}
