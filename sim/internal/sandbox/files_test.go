package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFolderShowsOnlyWhatIsCopiedOrVisibleBelowIt(t *testing.T) {
	g, outside := NewWithT(t), t.TempDir()
	project := filepath.Join(outside, "project")
	for _, name := range []string{"private", "project/src/a.txt", "project/src/more/b.txt"} {
		write(filepath.Join(outside, name), []byte(name))
	}
	t.Chdir(project)
	f := &Files{Visible: []string{project}, Folder: "/app", Copied: map[string]string{
		"/app/forms/a.txt": filepath.Join(project, "src/a.txt"), "/app/forms/more": filepath.Join(project, "src/more"),
	}}
	defer f.remove()
	for _, c := range []struct {
		folder string
		want   []string
	}{
		{outside, []string{"project"}},
		{project, []string{"src"}},
		{"/app", []string{"forms"}},
		{"forms", []string{"a.txt", "more"}},
		{filepath.Join(project, "forms/more"), []string{"b.txt"}},
	} {
		g.Expect(os.ReadDir(f.place(c.folder, false))).To(WithTransform(func(entries []os.DirEntry) (names []string) {
			for _, e := range entries {
				names = append(names, e.Name())
			}
			return names
		}, Equal(c.want)), c.folder)
	}
	g.Expect(f.place(filepath.Join(outside, "private"), false)).NotTo(BeAnExistingFile())
	g.Expect(os.WriteFile(f.place("forms/a.txt", true), nil, 0o600)).To(Succeed())
	g.Expect(os.ReadFile("src/a.txt")).To(BeEquivalentTo("project/src/a.txt"))
}

func TestARelativePathFindsWhatIsMountedInTheWorkingFolder(t *testing.T) {
	g, project := NewWithT(t), t.TempDir()
	write(filepath.Join(project, "own.yaml"), []byte("of the project"))
	write(filepath.Join(project, "both.yaml"), []byte("of the project"))
	t.Chdir(project)
	f := &Files{Visible: []string{project}, Folder: "/work", Mounts: []*Mount{{Path: "/work", Read: func() map[string][]byte {
		return map[string][]byte{"config.yaml": []byte("mounted"), "both.yaml": []byte("mounted")}
	}}}}
	f.Missed = func(name string) { t.Errorf("%s is taken for a file that is missing", name) }
	defer f.remove()
	for name, want := range map[string]string{"config.yaml": "mounted", "both.yaml": "mounted", "own.yaml": "of the project"} {
		g.Expect(os.ReadFile(f.place(name, false))).To(BeEquivalentTo(want), name)
	}
}
