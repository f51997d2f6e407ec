//go:build release

package release_test

import (
	"archive/zip"
	"io/fs"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/release"
)

var _ = Describe("the module archive", func() {
	It("holds the commit of a linked worktree, and not that of the main one", func(ctx SpecContext) {
		o, linked, proxy := newOutsider(), GinkgoT().TempDir(), GinkgoT().TempDir()
		commit := func(text string) {
			o.write("text", text)
			o.run("git", "add", ".")
			o.run("git", "-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "--message", text)
		}
		o.run("git", "init")
		commit("first")
		commit("second")
		o.run("git", "worktree", "add", "--detach", linked, "HEAD~")

		version := must(release.WriteProxy(ctx, linked, proxy))
		archive := must(zip.OpenReader(filepath.Join(proxy, release.Module, "@v", version+".zip")))
		DeferCleanup(archive.Close)
		Expect(fs.ReadFile(archive, release.Module+"@"+version+"/text")).To(BeEquivalentTo("first"))
	})

	It("gives git's reason when a folder is no checkout", func(ctx SpecContext) {
		GinkgoT().Setenv("LC_ALL", "C")
		Expect(release.WriteProxy(ctx, GinkgoT().TempDir(), GinkgoT().TempDir())).Error().To(MatchError(ContainSubstring("not a git repository")))
	})
})
