package launch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheCacheKeepsOnlyWhatIsInUse(t *testing.T) {
	g := NewWithT(t)
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	wanted, err := cached("revisions", "wanted")
	g.Expect(err).NotTo(HaveOccurred())
	folder := filepath.Dir(wanted)
	for name, age := range map[string]time.Duration{"wanted": 2 * cacheLifetime, "unused": 2 * cacheLifetime, "recent": cacheLifetime / 2} {
		g.Expect(os.MkdirAll(filepath.Join(folder, name, "cmd"), 0o750)).To(Succeed())
		g.Expect(os.Chtimes(filepath.Join(folder, name), time.Time{}, time.Now().Add(-age))).To(Succeed())
	}
	g.Expect(cached("revisions", "wanted")).To(Equal(wanted))
	g.Expect(filepath.Glob(filepath.Join(folder, "*"))).To(ConsistOf(wanted, filepath.Join(folder, "recent")))
}
