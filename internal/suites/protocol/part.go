package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/reconsim/reconsim/reports"
)

// A part is the result of one package's campaign.
type part struct {
	Package, Err string
	Report       *reports.Report
	// Replays are those of the report's findings, which it does not store.
	Replays []*reports.Replay
}

// WritePart leaves the result of a package's campaign in the folder.
func WritePart(folder, name string, report *reports.Report, failure error) error {
	p := part{Package: name, Report: report}
	if failure != nil {
		p.Err = failure.Error()
	} else {
		for f := range report.All() {
			p.Replays = append(p.Replays, f.Replay)
		}
	}
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(p), file.Close())
}

// ReadParts returns the reports that were left in the folder, by their names.
func ReadParts(folder string) ([]*reports.Report, error) {
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var all []*reports.Report
	for _, file := range files {
		var p part
		data, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err = cmp.Or(err, json.Unmarshal(data, &p)); err != nil {
			return nil, err
		}
		if p.Err != "" {
			return nil, fmt.Errorf("%s: %s", p.Package, p.Err)
		}
		for f := range p.Report.All() {
			f.Replay, p.Replays = p.Replays[0], p.Replays[1:]
		}
		all = append(all, p.Report)
	}
	slices.SortFunc(all, func(a, b *reports.Report) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}
