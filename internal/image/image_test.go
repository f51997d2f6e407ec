package image

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

func project(t *testing.T, names ...string) string {
	root := t.TempDir()
	for _, name := range names {
		NewWithT(t).Expect(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700)).To(Succeed())
		NewWithT(t).Expect(os.WriteFile(filepath.Join(root, name), nil, 0o600)).To(Succeed())
	}
	return root
}

func read(g Gomega, root, text string) *Image {
	file := filepath.Join(root, ".dockerfile")
	g.Expect(os.WriteFile(file, []byte(text), 0o600)).To(Succeed())
	image, err := Read(file, root, "widgets")
	g.Expect(err).NotTo(HaveOccurred())
	return image
}

func TestFiles(t *testing.T) {
	root := project(t, "a/1", "b/2", "c.txt", "d e.txt", ".env", "a/.key")
	for text, want := range map[string]string{
		"COPY a /x":                                   "/x=a /x/1=a/1",
		"COPY a b /":                                  "/1=a/1 /2=b/2",
		"COPY a /x\nADD --chown=1:1 ./b/ /x/":         "/x=b /x/1=a/1 /x/2=b/2",
		"WORKDIR /app\nWORKDIR in\ncopy c.txt .":      "/app/in/c.txt=c.txt",
		"COPY c.txt /etc/settings":                    "/etc/settings=c.txt",
		"COPY *.txt \\\n  # comment\n\n  /x/":         "/x/c.txt=c.txt /x/d e.txt=d e.txt",
		`COPY ["d e.txt", "/x/"]`:                     "/x/d e.txt=d e.txt",
		"ARG TO=/x\nENV N=1\nCOPY a/$N ${TO}/${M:-y}": "/x/y=a/1",
		"\uFEFFCOPY c.txt /x\r\n":                     "/x=c.txt",
		"COPY .env a/.key missing ../c.tx /x/":        "",
		"RUN <<END\nCOPY a /x\nEND\nCOPY c.txt /y":    "/y=c.txt",
		"FROM go AS Build\nWORKDIR /w\nCOPY . .\nFROM base\nCOPY --from=build /w/manager /w/b /x/": "/x=b /x/2=b/2",
		"FROM go\nCOPY a/1 /w/deep/1\nFROM base\nCOPY --from=0 /w /x\nCOPY --from=other a /y":      "/x/deep/1=a/1",
		"FROM go AS first\nCOPY c.txt /x\nFROM first\nCOPY c.txt /y":                               "/x=c.txt /y=c.txt",
	} {
		g := NewWithT(t)
		files := read(g, root, text).Files
		var got []string
		for _, at := range slices.Sorted(maps.Keys(files)) {
			got = append(got, at+"="+filepath.ToSlash(strings.TrimPrefix(files[at], root)[1:]))
		}
		g.Expect(strings.Join(got, " ")).To(Equal(want), text)
	}
}

func TestCommandAndVariables(t *testing.T) {
	for text, want := range map[string]string{
		"FROM a\nENTRYPOINT [\"/w\", \"run\"]\nCMD [\"-v\"]":                      "[/w run] [-v] map[]",
		"FROM a\nENTRYPOINT /w run\nENV A=1 B=\"two words\"\nENV C 3 $A":          "[] [] map[A:1 B:two words C:3 1]",
		"FROM a AS widgets\nENTRYPOINT [\"/w\"]\nFROM a\nENTRYPOINT [\"/other\"]": "[/w] [] map[]",
		"FROM a\nCMD [\"/widgets\"]\nFROM a\nCMD [\"/other\"]":                    "[] [/widgets] map[]",
		"FROM a AS widgets\nENV CGO_ENABLED=0\nFROM a\nCMD [\"/w\"]":              "[] [/w] map[]",
	} {
		g := NewWithT(t)
		image := read(g, t.TempDir(), text)
		g.Expect(fmt.Sprint(image.Entrypoint, image.Cmd, image.Env)).To(Equal(want), text)
	}
}

func TestTheDockerfileOfTheProgramIsFound(t *testing.T) {
	for want, others := range map[string][]string{
		"cmd/widgets/Dockerfile": {"Dockerfile"},
		"Dockerfile.widgets":     {"Dockerfile", "Dockerfile.agent"},
		"build/Containerfile":    {"bundle.Dockerfile", "test/Dockerfile"},
	} {
		root := project(t, append(others, want)...)
		NewWithT(t).Expect(Find(root, filepath.Join(root, "cmd/widgets"), "widgets")).To(Equal(filepath.Join(root, want)))
	}
}

func TestNoDockerfileReachesAFileThatIsHiddenOrOutsideTheProject(t *testing.T) {
	root := filepath.Join(project(t, "outside", "root/a/1", "root/a/.key", "root/.env"), "root")
	pieces := []string{"\nCOPY", "\nCOPY --from=0", "\nFROM x", "\nWORKDIR", "\nENV", "\nCMD", " ", " ", " /", " .", "..", "/", "a", ".env", ".key", "outside", "*", "[", "]", `"`, "$", "=", "\\"}
	NewWithT(t).Expect(flag.Set("rapid.seed", "1")).To(Succeed())
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		for _, file := range read(g, root, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "text"), "")).Files {
			g.Expect(file).To(BeElementOf(root, filepath.Join(root, "a"), filepath.Join(root, "a/1")))
		}
	})
}
