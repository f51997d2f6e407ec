package sandbox

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestKeysAreValidAndDifferWithinARunAndRepeatInTheNext(t *testing.T) {
	const bits, count = 1024, 15
	g := NewWithT(t)
	run := func() (moduli []string) {
		NewRun()
		for range count {
			key := nextKey(bits)
			g.Expect(key.Validate()).To(Succeed())
			g.Expect(key.N.BitLen()).To(Equal(bits))
			g.Expect(moduli).NotTo(ContainElement(key.N.String()))
			moduli = append(moduli, key.N.String())
		}
		return moduli
	}
	g.Expect(run()).To(Equal(run()))
	g.Expect(keys.found).To(HaveLen(6))
}
