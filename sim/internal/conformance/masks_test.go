//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file is the whole list of what the two servers' answers may differ in.

// aliases give each value that a server picks for itself a name that counts first appearances.
// That hides the value but not its identity: a UID that changes, or a resource version that moves
// on one side only, is still a difference.
type aliases struct {
	names, values map[string]string
	counts        map[string]int
}

func newAliases() aliases {
	return aliases{map[string]string{}, map[string]string{}, map[string]int{}}
}

func (a aliases) name(class, value string) string {
	if a.names[class+value] == "" {
		a.counts[class]++
		name := fmt.Sprintf("%s-%d", class, a.counts[class])
		a.names[class+value], a.values[name] = name, value
	}
	return a.names[class+value]
}

var aliasPattern = regexp.MustCompile(`\b(uid|version|token|random)-\d+\b`)

func (a aliases) resolve(text string) string {
	return aliasPattern.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(a.values[name], name) })
}

// pickedTexts match, in their last group, what each server draws at random.
var pickedTexts = []struct {
	class   string
	pattern *regexp.Regexp
}{
	{"uid", regexp.MustCompile(`()([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`)},
	{"random", regexp.MustCompile(`(zz-generated-)([a-z0-9]{5})\b`)}, // name suffixes
	{"address", regexp.MustCompile(`()(10\.96\.[1-9]\d*\.\d+)`)},     // cluster IPs; 10.96.0.x are named by the tests
	{"version", regexp.MustCompile(`(ResourceVersion in [a-z ]+ \(|ResourceVersion in [a-z ]+: )(\d+)`)},
}

var (
	// The servers' clocks are read at different moments. The subjects' own times are from 2020.
	serverTime = regexp.MustCompile(`20(2[1-9]|[3-9]\d)-\d\d-\d\dT[\d:.]+Z`)
	// The name of a Pod's token volume is random on the real server, and drawn from the Pod's name in the simulator.
	tokenVolume = regexp.MustCompile(`kube-api-access-[a-z0-9]{5}`)
	// A storage key is laid out as each server likes.
	storageKey = regexp.MustCompile(`Key: \S+, ResourceVersion: \d+, `)
	// The tests name node ports below 30086 only, and the servers pick the rest. They get no aliases,
	// since so few would repeat by chance; TestNodePortsLast covers their identity.
	pickedPort = regexp.MustCompile(`\b(3008[6-9]|3009\d|30[1-9]\d\d|3[12]\d\d\d)\b`)
)

func (a aliases) maskText(text string) string {
	for _, picked := range pickedTexts {
		text = picked.pattern.ReplaceAllStringFunc(text, func(match string) string {
			groups := picked.pattern.FindStringSubmatch(match)
			return groups[1] + a.name(picked.class, groups[2])
		})
	}
	text = tokenVolume.ReplaceAllString(text, "TOKEN")
	return storageKey.ReplaceAllString(serverTime.ReplaceAllString(text, "TIME"), "")
}

// mask returns the value of a field with every mask applied. Keys are visited in order, so
// that both sides count first appearances alike.
func (a aliases) mask(key string, value any) any {
	switch value := value.(type) {
	case object:
		return a.maskObject(value)
	case []any:
		return a.maskItems(key, value)
	case string:
		if class := map[string]string{"resourceVersion": "version", "continue": "token"}[key]; class != "" && value != "" {
			return a.name(class, value)
		}
		return a.maskText(value)
	case float64:
		if text := fmt.Sprint(value); strings.HasSuffix(strings.ToLower(key), "nodeport") && pickedPort.MatchString(text) {
			return "PORT"
		}
	}
	return value
}

func (a aliases) maskObject(o object) object {
	maskList(o)
	maskMetadata(o)
	masked := object{}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		masked[a.maskText(key)] = a.mask(key, o[key])
	}
	return masked
}

func maskList(o object) {
	metadata := at[object](o, "metadata")
	// A list's version is the whole store's, and the real server has writers of its own.
	if _, list := o["items"]; list || o["kind"] == "Table" {
		delete(metadata, "resourceVersion")
	}
	// The real server spells out an empty token in a list of custom objects.
	if metadata["continue"] == "" {
		delete(metadata, "continue")
	}
	// It gives an empty metadata-only list as null.
	if o["kind"] == "PartialObjectMetadataList" && o["items"] == nil {
		o["items"] = []any{}
	}
}

func maskMetadata(o object) {
	metadata := at[object](o, "metadata")
	// The real server rebuilds a Namespace's finalizers from a Go map when it deletes one.
	if at[string](metadata, "labels", "kubernetes.io/metadata.name") != "" {
		slices.SortFunc(at[[]any](metadata, "finalizers"), func(x, y any) int { return cmp.Compare(x.(string), y.(string)) })
	}
	// It adds this annotation when it encodes a whole DaemonSet, so a metadata-only answer lacks it.
	if annotations := at[object](metadata, "annotations"); o["kind"] == "PartialObjectMetadata" {
		if delete(annotations, "deprecated.daemonset.template.generation"); len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	}
}

// maskEvent also hides a bookmark's version, which is the whole store's too.
func (a aliases) maskEvent(event object) object {
	if event["type"] == "BOOKMARK" {
		delete(at[object](event, "object", "metadata"), "resourceVersion")
	}
	return a.maskObject(event)
}

func (a aliases) maskItems(key string, list []any) []any {
	masked := make([]any, len(list))
	for i, item := range list {
		masked[i] = a.mask(key, item)
	}
	// Entries are ordered by their time in whole seconds, which tick at different moments.
	if key == "managedFields" {
		slices.SortFunc(masked, func(x, y any) int { return cmp.Compare(string(encode(x)), string(encode(y))) })
	}
	return masked
}

// isRealBug says whether the real server has mishandled a valid request. The simulator carries
// such a request out, so the two part ways and the sequence ends there.
func isRealBug(r request, real answer) bool {
	message := at[string](real.Body, "message")
	// It refuses a delete with a resourceVersion precondition whose policy also takes away the last finalizer.
	return strings.Contains(message, "ResourceVersion in precondition: , ") ||
		// It fails some applies to the scale of a custom object.
		strings.Contains(message, "invalid group/version: autoscaling/v1") ||
		// It gives no cluster IP to a Service that is created through its status, and so refuses one that names its own, or for other reasons.
		strings.HasSuffix(r.path, "/status") && (real.Code == 201 || strings.Contains(message, "spec.clusterIPs: Required value") || strings.Contains(message, "spec.ports: Required value"))
}

// replacesClusterIPOfExternalName says whether a request is an update that the real server should refuse, and may accept.
func replacesClusterIPOfExternalName(r request) bool {
	spec := at[object](r.body, "spec")
	return r.method == "PUT" && spec["type"] == "ExternalName" && at[string](spec, "clusterIP") != "" && spec["clusterIPs"] == nil
}

// hasPanicked says whether the real server has dropped a request, as it does after a panic. It then gives no answer to compare.
func hasPanicked(err error) bool {
	return err != nil && strings.Contains(err.Error(), "INTERNAL_ERROR")
}

// storesEmptyValue says whether a request applied `finalizers: []` or `annotations: {}` to a custom object. The real
// server stores that though no read shows it, so a later write that changes nothing raises the
// version there. The sequence ends here too.
func storesEmptyValue(r request, real answer, s *subject) bool {
	body, _ := r.body.(object)
	empty := slices.ContainsFunc([]string{"finalizers", "annotations", "labels"}, func(key string) bool {
		return slices.Contains([]string{"[]", "{}"}, string(encode(at[object](body, "metadata")[key])))
	})
	return empty && r.contentType == applyPatch && real.Code < 300 && !s.builtIn() && !r.query.Has("dryRun")
}

// excuse removes the differences in two masked answers that come from the simulator modelling less.
func excuse(r request, real, simulated object, s *subject) {
	switch real["kind"] {
	case "Status":
		excuseStatus(real, simulated, s)
	case "Table":
		excuseTable(real, simulated)
	case "Service":
		if strings.HasSuffix(r.path, "/status") {
			excuseTrafficPolicy(real, simulated)
		}
	}
}

// excuseTrafficPolicy drops the internalTrafficPolicy that the real server keeps for an ExternalName Service.
// It hides the field, except in watches and in the answers of the status subresource.
func excuseTrafficPolicy(services ...object) {
	for _, service := range services {
		if spec := at[object](service, "spec"); spec["type"] == "ExternalName" {
			delete(spec, "internalTrafficPolicy")
		}
	}
}

// hidesTrafficPolicy reports whether the real server keeps such a policy, which comes back with the Service's next type.
func hidesTrafficPolicy(service object) bool {
	return at[string](service, "spec", "type") == "ExternalName" && slices.ContainsFunc(at[[]any](service, "metadata", "managedFields"), func(entry any) bool {
		return at[object](entry, "fieldsV1", "f:spec", "f:internalTrafficPolicy") != nil
	})
}

// Before v0.35 the library names the type of a value that fails a CEL rule. Since, it gives the value or nothing.
var typeOfValue = regexp.MustCompile(`^Invalid value: "(?:object|array|string|integer|number|boolean)"(: .+)$`)

func excuseCELValues(real, simulated object) {
	for _, theirs := range at[[]any](real, "details", "causes") {
		match := typeOfValue.FindStringSubmatch(at[string](theirs, "message"))
		for _, ours := range at[[]any](simulated, "details", "causes") {
			if match != nil && at[string](ours, "field") == at[string](theirs, "field") && strings.HasSuffix(at[string](ours, "message"), match[1]) {
				at[object](ours)["message"] = match[0]
			}
		}
	}
}

func excuseStatus(real, simulated object, s *subject) {
	excuseCELValues(real, simulated)
	switch code := at[float64](real, "code"); {
	// The two stop looking at different faults of a built-in object, and the real server prints
	// values as its internal types. They must agree on a field to blame.
	case real["reason"] == "Invalid" && s.builtIn() && shareBlame(real, simulated):
		dropCauses(real, simulated)
	// Faults and conflicts are listed in the order of a Go map, and by the real server often twice.
	case len(causes(real)) > 0 && slices.Equal(causes(real), causes(simulated)):
		dropCauses(real, simulated)
	// These texts come from a decoder, a patch library or the HTTP router.
	case slices.Contains([]float64{400, 406, 415, 500}, code):
		for _, key := range []string{"message", "details"} {
			delete(real, key)
			delete(simulated, key)
		}
	}
}

func dropCauses(statuses ...object) {
	for _, status := range statuses {
		delete(status, "message")
		delete(at[object](status, "details"), "causes")
	}
}

func causes(status object) []string {
	var all []string
	for _, cause := range at[[]any](status, "details", "causes") {
		field, message := at[string](cause, "field"), at[string](cause, "message")
		switch {
		case strings.Contains(message, "some validation rules were not checked"): // adds nothing to the other causes
		case field == "patch" || strings.HasPrefix(field, "metadata"): // worded by the version of apimachinery in the build
			all = append(all, strings.FieldsFunc(field, func(r rune) bool { return r == '[' })[0])
		default:
			all = append(all, field+" "+message)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func shareBlame(real, simulated object) bool {
	return slices.ContainsFunc(at[[]any](simulated, "details", "causes"), func(cause any) bool {
		return slices.ContainsFunc(at[[]any](real, "details", "causes"), func(other any) bool {
			return strings.HasPrefix(at[string](other, "field"), at[string](cause, "field"))
		})
	})
}

// timedColumns hold the time since something happened.
var timedColumns = []string{"Age", "Duration", "Last Seen", "Last Schedule"}

// excuseTable keeps the columns that the simulator prints, by name: it has fewer, and no help texts.
func excuseTable(real, simulated object) {
	var names []string
	for _, column := range at[[]any](simulated, "columnDefinitions") {
		names = append(names, at[string](column, "name"))
	}
	keepColumns(real, names)
	keepColumns(simulated, names)
}

func keepColumns(table object, names []string) {
	columns := at[[]any](table, "columnDefinitions")
	for _, row := range at[[]any](table, "rows") {
		cells := object{}
		for i, cell := range at[[]any](row, "cells") {
			if name := at[string](columns[i], "name"); slices.Contains(names, name) && !slices.Contains(timedColumns, name) {
				cells[name] = pickedPort.ReplaceAllString(fmt.Sprint(cell), "PORT")
			}
		}
		row.(object)["cells"] = cells
		delete(row.(object), "conditions") // only says that a Pod has completed
	}
	if table["rows"] == nil {
		table["rows"] = []any{}
	}
	var kept []any
	for _, column := range columns {
		if name := at[string](column, "name"); slices.Contains(names, name) {
			kept = append(kept, fmt.Sprint(name, " ", at[float64](column, "priority")))
		}
	}
	table["columnDefinitions"] = kept
}

// fieldWarnings keeps the warnings of field validation. The simulator gives none of the real
// server's advice, such as on deprecated fields.
func fieldWarnings(r reply) []string {
	var kept []string
	for _, warning := range r.header.Values("Warning") {
		if strings.Contains(warning, "unknown field") || strings.Contains(warning, "duplicate field") {
			kept = append(kept, warning)
		}
	}
	return kept
}
