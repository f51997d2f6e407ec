package sandbox

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/reconsim/reconsim/internal/exact/hook"
)

// Files is a program's view of the file system. It can read the folders that are
// visible and its mounts. All that it writes goes to a temporary folder, where it
// finds it again. Nothing else exists.
type Files struct {
	// Visible are real folders, less the names in them that start with a dot.
	Visible []string
	// Copied has, by their place in the image, real files and folders that can be read there. Of two that hold a path, the deeper counts.
	Copied map[string]string
	// Folder is the image's working folder, if that is not its root.
	Folder string
	Mounts []*Mount
	// Missed, if set, is told of a file that is looked for in vain, and that the program's image may have held.
	Missed func(name string)

	mu   sync.Mutex
	root string
	// outlined holds the private folders that are there only to be listed in the one above.
	outlined map[string]bool
}

// A Mount is a folder whose files can change, as a projected volume's do.
type Mount struct {
	Path string
	// Read returns the files by their paths below Path. That of "" is Path itself.
	Read func() map[string][]byte

	written map[string][]byte
}

// ofEveryImage is what Go's own libraries read.
var ofEveryImage = []string{
	"/usr/share/zoneinfo", "/usr/share/lib/zoneinfo", "/var/db/timezone", "/etc/ssl/certs", "/etc/pki/tls/certs",
	"/proc/self", "/proc/stat", "/proc/sys", "/sys/fs/cgroup", "/dev/random", "/dev/urandom", "/dev/zero",
}

// ofNoImage matches where libraries look for optional settings, and what a kubelet or the program itself provides.
var ofNoImage = regexp.MustCompile(`^/(proc|sys|dev|etc|usr|run|var/run|tmp|system|opt/homebrew)(/|$)|(^|/)\.\w`)

const separator = string(filepath.Separator)

var roots atomic.Uint64

// place returns the real path that stands for name.
func (f *Files) place(name string, write bool) string {
	defer hook.Become(hook.Become(nil)) // The calls below are real ones.
	f.mu.Lock()
	defer f.mu.Unlock()
	path, err := filepath.Abs(name)
	if name == "" || err != nil || path == os.DevNull || f.root != "" && below(path, f.root) {
		return name
	}
	if path == "/dev/stdout" || path == "/dev/stderr" {
		return os.DevNull
	}
	path = f.inImage(name, path)
	private, original := f.private(path), f.original(path)
	if !exists(original) {
		f.outline(path)
	}
	for _, m := range f.Mounts {
		if below(path, m.Path) || below(m.Path, path) {
			m.refresh(f.private(m.Path))
		}
	}
	if f.Missed != nil && !write && !exists(private) && !exists(original) && !ofNoImage.MatchString(filepath.ToSlash(name)) {
		f.Missed(name)
	}
	switch {
	case write:
		f.prepare(path, original)
	case exists(private) && (!f.outlined[path] || !exists(original)):
	case original == path:
		return name
	case original != "":
		return original
	case !exists(path):
		return name // The error then has the path that the program knows.
	}
	return private
}

// inImage takes a path in the real working folder for the same in the image's, unless only the project has it.
func (f *Files) inImage(name, path string) string {
	working, _ := os.Getwd() // The path was made absolute with it.
	relative, err := filepath.Rel(working, path)
	if err != nil || filepath.IsAbs(name) && !filepath.IsLocal(relative) {
		return path
	}
	same := filepath.Join("/", f.Folder, relative)
	mounted := slices.ContainsFunc(f.Mounts, func(m *Mount) bool {
		return below(same, m.Path) && (!exists(path) || m.Read()[strings.TrimPrefix(same[len(m.Path):], separator)] != nil)
	})
	if mounted || exists(f.copied(same)) || !exists(path) && (f.copied(same) != "" || len(f.leadingOn(same)) > 0) {
		return same
	}
	return path
}

// leadingOn returns those in a folder that are, or lead to, something that is visible or copied.
func (f *Files) leadingOn(folder string) (paths []string) {
	for _, at := range slices.AppendSeq(slices.Clone(f.Visible), maps.Keys(f.Copied)) {
		if at != folder && below(at, folder) {
			next, _, _ := strings.Cut(strings.TrimPrefix(at[len(folder):], separator), separator)
			paths = append(paths, filepath.Join(folder, next))
		}
	}
	return paths
}

// outline makes a folder that is there only for what lies below it, so that a program can list it, or resolve a path through it.
func (f *Files) outline(folder string) {
	for _, path := range f.leadingOn(folder) {
		if info, err := os.Stat(f.original(path)); err == nil && info.Mode().IsRegular() {
			f.prepare(path, f.original(path))
		} else if !exists(f.private(path)) {
			_ = os.MkdirAll(f.private(path), 0o700)
			f.outlined[path] = true
		}
	}
}

// private returns where the program's own version of a path is kept.
func (f *Files) private(path string) string {
	if f.root == "" {
		f.outlined = map[string]bool{}
		f.root = filepath.Join(os.TempDir(), fmt.Sprintf("box-%d-%d", os.Getpid(), roots.Add(1)))
		_ = os.MkdirAll(filepath.Join(f.root, "tmp"), 0o700) // The program's own call reports a full disk.
	}
	return filepath.Join(f.root, strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// original returns the real file that the program may read as path, or "".
func (f *Files) original(path string) string {
	from := f.copied(path)
	if exists(from) {
		return from
	}
	for _, folder := range slices.Concat(f.Visible, ofEveryImage) {
		if shows(folder, path) {
			return path
		}
	}
	return from
}

func (f *Files) copied(path string) string {
	for at := path; ; at = filepath.Dir(at) {
		if from := f.Copied[at]; from != "" && shows(at, path) {
			return filepath.Join(from, path[len(at):])
		} else if at == filepath.Dir(at) {
			return ""
		}
	}
}

// shows reports whether a path is in a folder, and not hidden there.
func shows(folder, path string) bool {
	return below(path, folder) && !strings.Contains(separator+path[len(folder):], separator+".")
}

// prepare makes the private version of a path as the program believes it to be.
func (f *Files) prepare(path, original string) {
	private := f.private(path)
	if parent := f.original(filepath.Dir(path)); parent != "" && exists(parent) {
		_ = os.MkdirAll(filepath.Dir(private), 0o700)
	}
	if info, err := os.Stat(original); err == nil && info.Mode().IsRegular() && !exists(private) {
		data, _ := os.ReadFile(original)
		write(private, data)
	}
}

func (m *Mount) refresh(folder string) {
	files := m.Read()
	if m.written == nil && files[""] == nil {
		_ = os.MkdirAll(folder, 0o700)
	}
	for name := range m.written {
		if _, kept := files[name]; !kept {
			_ = os.Remove(filepath.Join(folder, name))
		}
	}
	for name, data := range files {
		if old, had := m.written[name]; (!had || !bytes.Equal(old, data)) && (name == "" || filepath.IsLocal(name)) {
			write(filepath.Join(folder, name), data)
		}
	}
	if m.written = files; files == nil {
		m.written = map[string][]byte{}
	}
}

// Plain returns a text of the program's without the temporary folder in its paths.
func (f *Files) Plain(text string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root == "" {
		return text
	}
	return strings.ReplaceAll(text, f.root, "")
}

func (f *Files) remove() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.root != "" {
		defer hook.Become(hook.Become(nil))
		_ = os.RemoveAll(f.root) // Whoever made the temporary folder removes what is left.
	}
}

func write(path string, data []byte) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_ = os.WriteFile(path, data, 0o600)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// below reports whether path is folder or is in it. Both are clean and absolute.
func below(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1]))
}
