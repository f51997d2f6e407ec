package lab

import (
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/reconsim/reconsim/internal/jobs"
)

// testimony prints the last line of its input, a seed, unless that is empty.
const testimony = `seed=$(tail -n 1); [ -z "$seed" ] || echo "
reconsim: the process ended during the campaign, at seed $seed. A campaign from that seed repeats it (RECONSIM_SEED=$seed under go test).
If nothing above says why, the operator called os.Exit or log.Fatal: return an error instead.
If Go speaks of synctest \"from outside bubble\", the operator kept a channel or timer from an earlier run: make it anew in Config.BeforeRun." >&2`

// A witness is a child process that names the seed if this one dies. Nothing
// within a process can: os.Exit and the runtime's fatal errors run no Go code.
// Where there is no shell, there is no witness, and its methods do nothing.
type witness struct {
	cmd   *exec.Cmd
	seeds io.WriteCloser
}

func callWitness() *witness {
	if jobs.IsWorker() {
		return nil // Its parent knows the seed.
	}
	cmd := exec.Command("sh", "-c", testimony)
	cmd.Stderr = os.Stderr
	seeds, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &witness{cmd, seeds}
}

// tell and dismiss ignore errors: Ctrl-C ends the witness first, and a campaign needs none.
func (w *witness) tell(seed uint64) {
	if w != nil {
		_, _ = fmt.Fprintln(w.seeds, seed)
	}
}

func (w *witness) dismiss() {
	if w != nil {
		_, _ = fmt.Fprintln(w.seeds)
		_ = w.seeds.Close()
		_ = w.cmd.Wait()
	}
}
