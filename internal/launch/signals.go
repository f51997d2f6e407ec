package launch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/patch"
)

// oneHandler is how Kubernetes' sample controller makes a second SetupSignalHandler panic. Many libraries have copied it.
const oneHandler = "close(onlyOneSignalHandler)"

// allowSignalHandlers takes that guard out of a dependency, whose variables outlive a start.
func (l *launcher) allowSignalHandlers(ctx context.Context, p listed) error {
	if p.Module == nil || !slices.Contains(p.Imports, "os/signal") || strings.HasSuffix(p.ImportPath, "controller-runtime/pkg/manager/signals") {
		return nil
	}
	for _, name := range p.GoFiles {
		path := filepath.Join(p.Dir, name)
		source, err := os.ReadFile(path)
		if times := strings.Count(string(source), oneHandler); times > 0 {
			file := filepath.Join(strings.TrimPrefix(p.ImportPath, p.Module.Path), name)
			err = l.build.Patch(ctx, p.Module.Path, patch.In(file, patch.Edit{Old: oneHandler, Times: times}))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
