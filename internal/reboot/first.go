package reboot

import (
	"os"

	"github.com/reconsim/reconsim/internal/exact/hook"
)

// arguments are the simulator's own, while they are hidden.
var arguments []string

// BeginFirst keeps the simulator out of the way of the first initialisation. A package may
// parse the command line then, or define a flag that one of the simulator's libraries has, such as kubeconfig.
func BeginFirst() {
	arguments, os.Args = os.Args, os.Args[:1:1]
	hook.Redefine.Set(func() bool { return arguments != nil })
}

// EndFirst undoes [BeginFirst].
func EndFirst() { os.Args, arguments = arguments, nil }
