package launch

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
)

// SettingsFile is looked for in the working folder.
const SettingsFile = "reconsim.yaml"

// readSettings reads the file, if there is one, and has the command line take precedence.
func (l *launcher) readSettings() (err error) {
	l.settings = &format.Settings{}
	// A scenario file may have had this name before it meant settings.
	if documents, err := input.Documents(SettingsFile); len(documents) > 0 && err == nil && input.Text(documents[0], "kind") == "Scenario" {
		return nil
	}
	if _, err := os.Lstat(SettingsFile); err != nil {
		return nil //nolint:nilerr // The file is optional.
	}
	if l.settings, err = format.ReadSettings(SettingsFile); err != nil {
		return err
	}
	l.setup.Settings = SettingsFile
	if len(l.Manifests) == 0 {
		if l.Manifests, err = existing(l.settings.Manifests...); err != nil {
			return err
		}
	}
	if len(l.Samples) == 0 && l.sampled {
		if l.Samples, err = existing(l.settings.Samples...); err != nil {
			return err
		}
	}
	if err := l.readFiles(); err != nil {
		return err
	}
	return l.readFakes()
}

func (l *launcher) readFiles() (err error) {
	l.setup.Copied = map[string]string{}
	for _, at := range slices.Sorted(maps.Keys(l.settings.Files)) {
		from := l.settings.Files[at]
		if _, err := input.IsFolder(from); err != nil {
			return input.Place{File: SettingsFile}.Errorf("files: %w", err)
		}
		if l.setup.Copied[path.Join("/", at)], err = filepath.Abs(from); err != nil {
			return err
		}
	}
	return nil
}

func (l *launcher) readFakes() error {
	for _, f := range l.settings.Fakes {
		fake := deployed.Fake{Host: f.Host, Service: f.Service, Pods: f.Pods, Port: f.Port}
		for _, answer := range f.Answers {
			fake.Answers = append(fake.Answers, deployed.Answer(answer))
		}
		if f.Handler != nil {
			if _, err := existing(f.Handler.File); err != nil {
				return err
			}
		}
		l.setup.Fakes = append(l.setup.Fakes, fake)
	}
	return nil
}

func existing(paths ...format.Path) (values []string, err error) {
	for _, p := range paths {
		if _, err := input.IsFolder(p.Value); err != nil {
			return nil, p.Place.Wrap(err)
		}
		values = append(values, p.Value)
	}
	return values, nil
}
