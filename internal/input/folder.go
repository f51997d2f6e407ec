package input

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files returns the YAML and JSON files in a folder and in the folders below it, in the order of their paths.
// It leaves out hidden names, links to folders, and what belongs to kustomize: its own files, and the
// "patches" folder beside them, whose objects are not whole.
func Files(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fileError(folder, err)
	}
	kustomized := slices.ContainsFunc(entries, isKustomization)
	var files []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."), isKustomization(entry):
		case entry.IsDir() && kustomized && entry.Name() == "patches":
		case entry.IsDir():
			below, err := Files(path)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
	}
	return files, nil
}

// IsFolder tells a folder from a file, and fails if path is neither.
func IsFolder(path string) (bool, error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, fileError(path, err)
	}
	return info.IsDir(), nil
}

func isKustomization(entry os.DirEntry) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml"}, strings.ToLower(entry.Name()))
}
