package recording

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/internal/input"
)

// A sighting is one state of one object, from a watch event or a list.
type sighting struct {
	event  watch.EventType // "" for an object that came with no event
	object *unstructured.Unstructured
}

// A listener takes the records of a recording, each by its type.
type listener interface {
	sighted(input.Place, sighting) error
	audited(input.Place, *auditEvent) error
	// passed stands for an audit event of a read, which is not decoded.
	passed()
}

var errNotARecord = errors.New("expected a watch event, a Kubernetes object, a list or an audit event; have kubectl print it with -o json")

// play hands every record of a stream to a listener.
func play(file string, r io.Reader, l listener) error {
	take := func(place input.Place, record []byte) error {
		if isAuditedRead(record) {
			l.passed()
			return nil
		}
		if err := cmp.Or(input.CheckUTF8(place, record), input.CheckValues(place, record)); err != nil {
			return err
		}
		if err := dispatch(place, record, l); err != nil {
			return place.Wrap(err)
		}
		return nil
	}
	return eachRecord(file, r, func(place input.Place, record []byte) error {
		if len(record) >= input.LongList {
			return visitYAML(place, record, take)
		}
		return take(place, record)
	})
}

// isAuditedRead spares most of a log from being decoded. It relies on the order in which
// the API server writes fields, where the verb comes before any body.
func isAuditedRead(record []byte) bool {
	if !bytes.HasPrefix(record, []byte(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":`)) {
		return false
	}
	_, rest, _ := bytes.Cut(record, []byte(`"verb":"`))
	verb, _, _ := bytes.Cut(rest, []byte(`"`))
	return slices.Contains([]string{"get", "list", "watch"}, string(verb))
}

func dispatch(place input.Place, record []byte, l listener) error {
	events, err := auditEvents(record)
	if len(events) == 0 && err == nil {
		return dispatchSightings(place, record, l)
	}
	for i := 0; i < len(events) && err == nil; i++ {
		err = l.audited(place, &events[i])
	}
	return err
}

func dispatchSightings(place input.Place, record []byte, l listener) error {
	var content any
	if err := utiljson.Unmarshal(record, &content); err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	sightings, err := sightingsIn(content)
	if err != nil {
		return malformed{err}
	}
	for _, s := range sightings {
		if err := l.sighted(place, s); err != nil {
			return err
		}
	}
	return nil
}

// auditEvents decodes one audit event, or the list of them that a webhook backend receives.
// It returns none for any other record.
func auditEvents(record []byte) ([]auditEvent, error) {
	if !bytes.Contains(record, []byte(`"stage"`)) && !bytes.Contains(record, []byte(`"objectRef"`)) {
		return nil, nil
	}
	var decoded struct {
		auditEvent
		Items []auditEvent `json:"items"`
	}
	err := json.Unmarshal(record, &decoded)
	events := decoded.Items
	if len(events) == 0 {
		events = []auditEvent{decoded.auditEvent}
	}
	switch {
	case events[0].Verb == "" || events[0].Stage == "" && events[0].ObjectRef.Resource == "":
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("not a valid audit event: %w", err)
	}
	return events, nil
}

func sightingsIn(content any) ([]sighting, error) {
	fields, _ := content.(map[string]any)
	record := &unstructured.Unstructured{Object: fields}
	if object, ok := fields["object"].(map[string]any); ok && (record.GetKind() == "" || record.GetKind() == "WatchEvent") {
		event, _ := fields["type"].(string)
		return eventSightings(watch.EventType(event), &unstructured.Unstructured{Object: object})
	}
	if _, hasItems := fields["items"]; hasItems && strings.HasSuffix(record.GetKind(), "List") && record.GetName() == "" {
		return listSightings(record)
	}
	return []sighting{{object: record}}, checkObject(record)
}

func eventSightings(event watch.EventType, object *unstructured.Unstructured) ([]sighting, error) {
	switch event {
	case watch.Added, watch.Modified, watch.Deleted:
		return []sighting{{event, object}}, checkObject(object)
	case watch.Bookmark, watch.Error:
		return []sighting{{event, object}}, nil
	}
	return nil, fmt.Errorf("a watch event's type is ADDED, MODIFIED, DELETED, BOOKMARK or ERROR, not %q", event)
}

func listSightings(list *unstructured.Unstructured) ([]sighting, error) {
	items, _ := list.Object["items"].([]any)
	var all []sighting
	for i, item := range items {
		if fields, ok := item.(map[string]any); ok {
			inheritKind(fields, list.GetAPIVersion(), list.GetKind())
		}
		sightings, err := sightingsIn(item)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
		all = append(all, sightings...)
	}
	return all, nil
}

// inheritKind is for the items of an API server's list, which state none.
func inheritKind(item map[string]any, apiVersion, listKind string) {
	if item["kind"] == nil && listKind != "List" {
		item["apiVersion"], item["kind"] = apiVersion, strings.TrimSuffix(listKind, "List")
	}
}

func checkObject(object *unstructured.Unstructured) error {
	switch kind := object.GetKind(); {
	case kind == "Table" || kind == "PartialObjectMetadata":
		return fmt.Errorf("a %s does not hold whole objects; record with -o json or -o yaml", kind)
	case kind == "" || object.GroupVersionKind().Version == "":
		return errNotARecord
	case object.GetName() == "":
		return fmt.Errorf("the %s has no metadata.name", kind)
	}
	return nil
}
