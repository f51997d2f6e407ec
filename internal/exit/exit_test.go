package exit

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestAnInterruptIsNoBadInput(t *testing.T) {
	var printed strings.Builder
	command := &cobra.Command{Use: "build", RunE: func(command *cobra.Command, _ []string) error {
		self, _ := os.FindProcess(os.Getpid())
		if err := self.Signal(os.Interrupt); err != nil {
			return err
		}
		<-command.Context().Done()
		return fmt.Errorf("it does not build: %w", command.Context().Err())
	}}
	command.SetArgs([]string{})
	command.SetErr(&printed)
	if code := Execute(command); code != int(Inconclusive) || printed.String() != "build: interrupted before the first run\n" {
		t.Errorf("got the code %d and %q", code, printed.String())
	}
}
