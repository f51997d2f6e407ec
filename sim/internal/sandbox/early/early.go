// Package early puts the initialisation of a program's packages into a box. Each
// of the project's packages is made to import it, so that it comes first.
package early

import (
	"os"
	"path/filepath"

	"github.com/reconsim/reconsim/internal/reboot"
	"github.com/reconsim/reconsim/sim/internal/sandbox"
)

func init() {
	reboot.BeginFirst()
	sandbox.Install()
	box := &sandbox.Box{Hostname: os.Getenv("HOSTNAME")}
	box.Files.Visible = filepath.SplitList(os.Getenv(reboot.VisibleVariable))
	box.Enter()
}
