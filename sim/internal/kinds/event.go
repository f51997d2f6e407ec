package kinds

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

var event = define(definition[*corev1.Event]{
	version: corev1.SchemeGroupVersion, resource: "events", shortNames: []string{"ev"},
	validName: anyPathSegment, createOnUpdate: true, anyFinalizers: true,
	validate: validateEvent,
	fields: func(e *corev1.Event) fields.Set {
		set := eventFields("involvedObject", e.InvolvedObject, e.Reason, e.Type)
		set["reportingComponent"], set["source"] = e.ReportingController, cmp.Or(e.Source.Component, e.ReportingController)
		return set
	},
	columns: eventColumns,
})

var eventV1 = define(definition[*eventsv1.Event]{
	version: eventsv1.SchemeGroupVersion, resource: "events", shortNames: []string{"ev"},
	validateCreate: validateNewEventV1,
	validateUpdate: validateEventV1Update,
	fields: func(e *eventsv1.Event) fields.Set {
		set := eventFields("regarding", e.Regarding, e.Reason, e.Type)
		set["reportingController"] = e.ReportingController
		return set
	},
	view: viewOf(event, toCoreEvent, fromCoreEvent),
})

func validateEvent(e *corev1.Event, c *check) {
	subject, modern := e.InvolvedObject.Namespace, !e.EventTime.IsZero()
	misplaced := !modern && cmp.Or(subject, metav1.NamespaceDefault) != e.Namespace ||
		modern && subject == "" && e.Namespace != metav1.NamespaceDefault && e.Namespace != metav1.NamespaceSystem
	if misplaced {
		c.invalid(field.NewPath("involvedObject", "namespace"), subject, "does not match event.namespace")
	}
	if !modern {
		return
	}
	c.requiredText(field.NewPath("reportingComponent"), e.ReportingController, validation.IsQualifiedName)
	c.requiredText(field.NewPath("reportingInstance"), e.ReportingInstance)
	c.requiredText(field.NewPath("action"), e.Action)
	c.requiredText(field.NewPath("reason"), e.Reason)
	if len(e.Message) > 1024 {
		c.invalid(field.NewPath("message"), "", "can have at most 1024 characters")
	}
}

func validateNewEventV1(e *eventsv1.Event, c *check) {
	c.optionalText(metaPath.Child("name"), e.Name, validation.IsDNS1123Subdomain)
	if e.EventTime.IsZero() {
		c.required(field.NewPath("eventTime"), "")
	}
	if e.Type != corev1.EventTypeNormal && e.Type != corev1.EventTypeWarning {
		c.invalid(field.NewPath("type"), "", "has invalid value: "+e.Type)
	}
	if e.Series != nil && e.Series.Count < 2 {
		c.invalid(field.NewPath("series", "count"), "", "should be at least 2")
	}
	unset := func(name string, is bool) {
		if !is {
			c.invalid(field.NewPath(name), "", "needs to be unset")
		}
	}
	unset("firstTimestamp", e.DeprecatedFirstTimestamp.IsZero())
	unset("lastTimestamp", e.DeprecatedLastTimestamp.IsZero())
	unset("count", e.DeprecatedCount == 0)
	unset("source", e.DeprecatedSource == corev1.EventSource{})
}

// validateEventV1Update lets only the series change. Errors name the core API's fields.
func validateEventV1Update(e, old *eventsv1.Event, c *check) {
	immutable(c, field.NewPath("involvedObject"), e.Regarding, old.Regarding)
	immutable(c, field.NewPath("reason"), e.Reason, old.Reason)
	immutable(c, field.NewPath("message"), e.Note, old.Note)
	immutable(c, field.NewPath("type"), e.Type, old.Type)
	immutable(c, field.NewPath("eventTime"), e.EventTime, old.EventTime)
	immutable(c, field.NewPath("action"), e.Action, old.Action)
	immutable(c, field.NewPath("related"), e.Related, old.Related)
	immutable(c, field.NewPath("reportingController"), e.ReportingController, old.ReportingController)
	immutable(c, field.NewPath("reportingInstance"), e.ReportingInstance, old.ReportingInstance)
}

func eventFields(prefix string, ref corev1.ObjectReference, reason, eventType string) fields.Set {
	return fields.Set{
		prefix + ".kind": ref.Kind, prefix + ".namespace": ref.Namespace, prefix + ".name": ref.Name,
		prefix + ".uid": string(ref.UID), prefix + ".apiVersion": ref.APIVersion,
		prefix + ".resourceVersion": ref.ResourceVersion, prefix + ".fieldPath": ref.FieldPath,
		"reason": reason, "type": eventType,
	}
}

var eventColumns = []column[*corev1.Event]{
	text("Last Seen", lastSeen),
	text("Type", func(e *corev1.Event) string { return e.Type }),
	text("Reason", func(e *corev1.Event) string { return e.Reason }),
	text("Object", func(e *corev1.Event) string {
		return strings.TrimSuffix(strings.ToLower(e.InvolvedObject.Kind)+"/"+e.InvolvedObject.Name, "/")
	}),
	text("Message", func(e *corev1.Event) string { return strings.TrimSpace(e.Message) }),
	wide(nameColumn[*corev1.Event]()),
}

func lastSeen(e *corev1.Event) string {
	if e.Series != nil {
		return since(e.Series.LastObservedTime.Time)
	}
	return since(cmp.Or(e.LastTimestamp.Time, e.FirstTimestamp.Time, e.EventTime.Time))
}

func toCoreEvent(e *eventsv1.Event) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Related: e.Related,
		Type: e.Type, Reason: e.Reason, Action: e.Action, Message: e.Note,
		EventTime: e.EventTime, Series: (*corev1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Source: e.DeprecatedSource, Count: e.DeprecatedCount,
		FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp,
	}
}

func fromCoreEvent(e *corev1.Event) *eventsv1.Event {
	return &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, Regarding: e.InvolvedObject, Related: e.Related,
		Type: e.Type, Reason: e.Reason, Action: e.Action, Note: e.Message,
		EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series),
		ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		DeprecatedSource: e.Source, DeprecatedCount: e.Count,
		DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
	}
}
