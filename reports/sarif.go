package reports

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/plain"
)

// The types in this file are the part of SARIF 2.1.0 that a report needs.

type sarifLog struct {
	Version string     `json:"version"`
	Schema  string     `json:"$schema"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifRule struct {
	ID          string       `json:"id"`
	Description sarifMessage `json:"shortDescription"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifResult struct {
	Rule         string             `json:"ruleId"`
	Level        string             `json:"level"`
	Message      sarifMessage       `json:"message"`
	Locations    []sarifLocation    `json:"locations,omitempty"`
	Related      []sarifLocation    `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string  `json:"partialFingerprints"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

type sarifSuppression struct {
	Kind string `json:"kind"`
}

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

func renderSARIF(r *Report) ([]byte, error) {
	run := sarifRun{Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Rules = "reconsim", []sarifRule{}
	for _, n := range r.notices() {
		result := newSARIFResult(n)
		run.Results = append(run.Results, result)
		if rule := (sarifRule{result.Rule, sarifText("The check " + result.Rule + " of reconsim")}); !slices.Contains(driver.Rules, rule) {
			driver.Rules = append(driver.Rules, rule)
		}
	}
	return encode(sarifLog{Version: "2.1.0", Schema: sarifSchema, Runs: []sarifRun{run}})
}

func newSARIFResult(n notice) sarifResult {
	fingerprint := sha256.Sum256([]byte(n.scenario + "\x00" + n.id()))
	result := sarifResult{
		Rule: plain.Line(n.Check), Level: n.level, Message: sarifText(n.text()),
		Fingerprints: map[string]string{"reconsim/v1": hex.EncodeToString(fingerprint[:digestBytes])},
	}
	if n.Known {
		result.Suppressions = []sarifSuppression{{Kind: "external"}}
	}
	if n.Source.File != "" {
		result.Locations = []sarifLocation{newSARIFLocation(0, n.Source)}
	}
	for i, s := range n.Cause.sources() {
		if s != n.Source {
			result.Related = append(result.Related, newSARIFLocation(i+1, s))
		}
	}
	return result
}

func newSARIFLocation(id int, s Source) sarifLocation {
	address := url.URL{Path: s.File}
	if path.IsAbs(s.File) {
		address.Scheme = "file"
	}
	location := sarifLocation{ID: id}
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = address.String(), max(s.Line, 1)
	return location
}

// In a message, brackets make a link and braces a placeholder (sections 3.11.5 and 3.11.6 of the standard).
var sarifEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifText(words string) sarifMessage { return sarifMessage{sarifEscapes.Replace(words)} }
