//go:build unix

package lab

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheWitnessNamesTheLastSeedUnlessItIsDismissed(t *testing.T) {
	g := NewWithT(t)
	testimonyAfter := func(end func(*witness)) string {
		said, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
		g.Expect(err).NotTo(HaveOccurred())
		defer func(own *os.File) { os.Stderr = own }(os.Stderr)
		os.Stderr = said
		w := callWitness()
		w.tell(12345)
		w.tell(7)
		end(w)
		text, err := os.ReadFile(said.Name())
		g.Expect(err).NotTo(HaveOccurred())
		return string(text)
	}
	asByDeath := func(w *witness) {
		g.Expect(w.alive.Close()).To(Succeed())
		g.Expect(w.cmd.Wait()).To(Succeed())
	}
	g.Expect(testimonyAfter(asByDeath)).To(ContainSubstring("at seed 7. "))
	g.Expect(testimonyAfter((*witness).dismiss)).To(BeEmpty())
}
