package lab

import (
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/reconsim/reconsim/internal/jobs"
)

// testimony waits for the end of its input, and prints the seed that its file 3 then holds, if any.
const testimony = `read -r _; read -r seed <&3; [ -z "$seed" ] || echo "
reconsim: the process ended during the campaign, at seed $seed. A campaign from that seed repeats it (RECONSIM_SEED=$seed under go test).
If nothing above says why, the operator called os.Exit or log.Fatal: return an error instead.
If Go speaks of synctest \"from outside bubble\", the operator kept a channel or timer from an earlier run: make it anew in Config.BeforeRun." >&2`

// A witness is a child process that names the seed if this one dies. Nothing
// within a process can: os.Exit and the runtime's fatal errors run no Go code.
// Where there is no shell, there is no witness, and its methods do nothing.
type witness struct {
	cmd   *exec.Cmd
	alive io.Closer
	// seed is a file, since a pipe would wake the witness in every run.
	seed *os.File
}

func callWitness() *witness {
	if jobs.IsWorker() {
		return nil // Its parent knows the seed.
	}
	seed, err := os.CreateTemp("", "reconsim-")
	if err != nil {
		return nil
	}
	defer os.Remove(seed.Name())
	cmd := exec.Command("sh", "-c", testimony)
	cmd.Stderr, cmd.ExtraFiles = os.Stderr, []*os.File{seed}
	alive, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		_ = seed.Close()
		return nil
	}
	return &witness{cmd, alive, seed}
}

// tell and dismiss ignore errors: Ctrl-C ends the witness first, and a campaign needs none.
func (w *witness) tell(seed uint64) {
	if w != nil {
		_, _ = w.seed.WriteAt(fmt.Appendln(nil, seed), 0)
	}
}

func (w *witness) dismiss() {
	if w != nil {
		_, _, _, _ = w.seed.Truncate(0), w.alive.Close(), w.cmd.Wait(), w.seed.Close()
	}
}
