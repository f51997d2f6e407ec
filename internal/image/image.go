package image

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reconsim/reconsim/internal/input"
)

// An Image is one stage of a Dockerfile.
type Image struct {
	// Files has real files and folders by their place in the image. Of two that hold a path, the deeper counts.
	Files map[string]string
	Env   map[string]string
	// Folder is the working one.
	Folder string
	// Entrypoint and Cmd are nil if they are left to a shell.
	Entrypoint, Cmd []string
	// SetsVariables is set if some stage has the Go linker set one.
	SetsVariables bool
}

// Find returns the Dockerfile that most likely builds the program in a folder of the project, or "".
func Find(root, folder, program string) string {
	places := []string{folder}
	for _, place := range []string{".", "build", "docker", "package", "images"} {
		places = append(places, filepath.Join(root, place, program), filepath.Join(root, place))
	}
	for _, place := range places {
		for _, name := range []string{"Dockerfile." + program, program + ".Dockerfile", "Dockerfile", "Containerfile"} {
			if info, err := os.Stat(filepath.Join(place, name)); err == nil && info.Mode().IsRegular() {
				return filepath.Join(place, name)
			}
		}
	}
	return ""
}

// Read returns the stage that has the program's name or runs it, or else the last. root is an absolute path.
func Read(file, root, program string) (*Image, error) {
	text, err := input.ReadFile(file)
	if err != nil {
		return nil, err
	}
	b := &builder{context: &Image{Files: map[string]string{"/": root}}, current: empty(), stages: map[string]*Image{}, args: map[string]string{}}
	for _, i := range instructionsOf(string(text)) {
		b.take(i)
	}
	stage := b.stageOf(program)
	stage.SetsVariables = linkerDefinition.Match(text)
	return stage, nil
}

var linkerDefinition = regexp.MustCompile(`-X[= ]+["']?[^\s=]+\.\w+=`)

func (b *builder) stageOf(program string) *Image {
	// A stage that only builds the program may have its name too.
	if named := b.stages[program]; named != nil && named.Entrypoint != nil {
		return named
	}
	for n := b.count - 1; n >= 0; n-- {
		stage := b.stages[strconv.Itoa(n)]
		if command := slices.Concat(stage.Entrypoint, stage.Cmd); len(command) > 0 && path.Base(command[0]) == program {
			return stage
		}
	}
	return b.current
}

func empty() *Image { return &Image{Files: map[string]string{}, Env: map[string]string{}, Folder: "/"} }

type builder struct {
	context, current *Image
	// stages holds each by its name and by its number.
	stages map[string]*Image
	count  int
	args   map[string]string
}

func (b *builder) take(i instruction) {
	words := i.words()
	for n, w := range words {
		words[n] = os.Expand(w, b.variable)
	}
	switch stage := b.current; {
	case i.name == "ENTRYPOINT":
		stage.Entrypoint, _ = i.list()
	case i.name == "CMD":
		stage.Cmd, _ = i.list()
	case len(words) == 0:
	case i.name == "FROM":
		b.begin(strings.ToLower(words[0]), strings.ToLower(words[len(words)-1]))
	case i.name == "WORKDIR":
		stage.Folder = stage.absolute(words[0])
	case i.name == "ENV" && !strings.Contains(words[0], "="):
		stage.Env[words[0]] = strings.Join(words[1:], " ")
	case i.name == "ENV":
		assign(stage.Env, words)
	case i.name == "ARG":
		assign(b.args, words)
	case i.name == "COPY" || i.name == "ADD":
		source := b.context
		if i.from != "" {
			source = cmp.Or(b.stages[os.Expand(i.from, b.variable)], empty())
		}
		for _, pattern := range words[:len(words)-1] {
			stage.copy(source, path.Join("/", pattern), words[len(words)-1])
		}
	}
}

func (b *builder) variable(reference string) string {
	name, fallback, _ := strings.Cut(reference, ":-")
	return cmp.Or(b.current.Env[name], b.args[name], fallback)
}

func assign(variables map[string]string, words []string) {
	for _, w := range words {
		if name, value, assigns := strings.Cut(w, "="); assigns {
			variables[name] = value
		}
	}
}

func (b *builder) begin(base, name string) {
	stage := *cmp.Or(b.stages[base], empty())
	stage.Files, stage.Env = maps.Clone(stage.Files), maps.Clone(stage.Env)
	b.current, b.stages[strconv.Itoa(b.count)] = &stage, &stage
	if b.count++; name != base {
		b.stages[name] = &stage
	}
}

func (i *Image) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(i.Folder, name)
}

// copy takes in what a pattern matches in another stage. A folder gives what it holds, so that several can be merged.
func (i *Image) copy(source *Image, pattern, target string) {
	into, to := strings.HasSuffix(target, "/") || path.Base(target) == ".", i.absolute(target)
	for _, at := range slices.Sorted(maps.Keys(source.Files)) {
		if rest, below := within(at, pattern); below && rest != "." {
			i.Files[path.Join(to, rest)] = source.Files[at]
		}
	}
	for _, file := range source.glob(pattern) {
		entries, notFolder := os.ReadDir(file)
		for _, entry := range entries {
			if at := path.Join(to, entry.Name()); entry.Name()[0] != '.' {
				i.Files[at] = filepath.Join(file, entry.Name())
			}
		}
		if notFolder != nil && into {
			i.Files[path.Join(to, filepath.Base(file))] = file
		} else if to != "/" {
			i.Files[to] = file
		}
	}
}

// glob returns the real files that a pattern matches, less those that are hidden.
func (i *Image) glob(pattern string) (files []string) {
	for _, at := range slices.Sorted(maps.Keys(i.Files)) {
		if matched, _ := path.Match(pattern, at); matched {
			files = append(files, i.Files[at])
		} else if rest, below := within(pattern, at); below {
			matches, _ := fs.Glob(os.DirFS(i.Files[at]), rest) // A pattern that is not well formed matches nothing.
			for _, match := range matches {
				if !strings.Contains("/"+match, "/.") {
					files = append(files, filepath.Join(i.Files[at], match))
				}
			}
		}
	}
	return files
}

// within returns a path as seen from a folder, if it is in that folder.
func within(name, folder string) (rest string, below bool) {
	if name == folder {
		return ".", true
	}
	return strings.CutPrefix(name, strings.TrimSuffix(folder, "/")+"/")
}
