package shell

import (
	"os"
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAProgramGetsItsVersionUnlessTheModuleRequiresIt(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	info := &debug.BuildInfo{Path: "example.com/tool/cmd", Main: debug.Module{Path: "example.com/tool", Version: "v1.0.0", Sum: "h1:x"}}
	g.Expect(mainPackage(info)).To(Equal("example.com/tool/cmd@v1.0.0"))
	for required, want := range map[string]string{"example.com/tool": "example.com/tool/cmd", "example.com/toolbox": "example.com/tool/cmd@v1.0.0"} {
		g.Expect(os.WriteFile("go.mod", []byte("module m\nrequire "+required+" v1.0.0\n"), 0o600)).To(Succeed())
		g.Expect(mainPackage(info)).To(Equal(want))
	}
}
