package project

import (
	"cmp"
	"regexp"
	"strings"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// A marked is as much as a guide shows of an object that has a label or an annotation of some project's.
type marked struct {
	file string
	// kind is as in a manifest or as kubectl takes it, and empty if the guide does not say.
	kind string
	// fields has neither a kind nor a status, and its metadata has only labels and annotations.
	fields map[string]any
}

var shortNames = map[string]string{
	"deploy": "Deployment", "sts": "StatefulSet", "ds": "DaemonSet", "ing": "Ingress", "svc": "Service",
	"pvc": "PersistentVolumeClaim", "po": "Pod", "cm": "ConfigMap", "sa": "ServiceAccount", "ns": "Namespace",
}

func (m marked) fits(kind string) bool {
	return m.kind == "" || strings.EqualFold(strings.TrimRight(cmp.Or(shortNames[m.kind], m.kind), "es"), strings.TrimRight(kind, "es"))
}

var (
	omission = regexp.MustCompile(`(?m)^[ -]*(\.\.\.|…|\[\.\.\.\]) *$|(:) +\.\.\. *$`)
	marking  = regexp.MustCompile(`kubectl (?:-n \S+ )?(annotate|label) (?:-n \S+ )?(\w+)\b.*? ['"]?([\w./-]+)=['"]?([^\s'"]*)`)
	// ofKubernetes matches the keys that say nothing of a project.
	ofKubernetes = regexp.MustCompile(`^[^/]*$|^((app|kubectl|topology)\.)?kubernetes\.io/`)
)

// markedInGuides reads the YAML in code blocks, which is often only a part of an object, and the commands that set a label or an annotation.
func markedInGuides(root string) (all []marked) {
	for _, file := range guides(repositoryOf(root)) {
		blocks, _ := codeBlocks(file) // A page that cannot be read shows nothing.
		for _, block := range blocks {
			shown := mappingsIn(omission.ReplaceAllString(block.text, "$2"))
			for _, command := range marking.FindAllStringSubmatch(strings.ReplaceAll(block.text, "\\\n", " "), -1) {
				field := map[string]string{"annotate": "annotations", "label": "labels"}[command[1]]
				shown = append(shown, map[string]any{"kind": command[2], field: map[string]any{command[3]: command[4]}})
			}
			for _, fields := range shown {
				if m, ok := markedBy(fields); ok {
					m.file = file
					all = append(all, m)
				}
			}
		}
	}
	return all
}

func markedBy(fields map[string]any) (m marked, ok bool) {
	m.kind, _ = fields["kind"].(string)
	metadata, whole := fields["metadata"].(map[string]any)
	if m.fields = fields; !whole {
		metadata, m.fields = fields, map[string]any{}
	}
	marks := map[string]any{}
	for _, field := range []string{"labels", "annotations"} {
		entries, _ := metadata[field].(map[string]any)
		for key := range entries {
			marks[field], ok = entries, ok || !ofKubernetes.MatchString(key)
		}
	}
	for _, field := range []string{"apiVersion", "kind", "status"} {
		delete(m.fields, field)
	}
	m.fields["metadata"] = marks
	return m, ok && !hasPlaceholder(marks)
}

func hasPlaceholder(value any) bool {
	text := strings.Join(stringsIn(value), "\n")
	return placeholder.MatchString(text) || strings.Contains(text, "$") || strings.Contains(text, "{{")
}

var documentStart = regexp.MustCompile(`(?m)^---.*$`)

// mappingsIn passes over the documents that are anything else.
func mappingsIn(text string) (mappings []map[string]any) {
	for _, document := range documentStart.Split(text, -1) {
		var fields map[string]any
		if utilyaml.Unmarshal([]byte(document), &fields) == nil && fields != nil {
			mappings = append(mappings, fields)
		}
	}
	return mappings
}
