package compat

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Recorded is told of an Event on the goroutine that records it. The group is that of the API which the Event is sent to.
type Recorded func(group string, about runtime.Object, reason string)

// FollowRecorders is for a manager that has not yet recorded an Event. It wraps the
// broadcasters, since the manager's own methods differ between the supported versions.
func FollowRecorders(mgr manager.Manager, tell Recorded) {
	field := fieldAt(mgr, "cluster", "recorderProvider", "makeBroadcaster")
	if field.Kind() != reflect.Func {
		return
	}
	field = reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
	plain := reflect.ValueOf(field.Interface())
	field.Set(reflect.MakeFunc(field.Type(), func(args []reflect.Value) []reflect.Value {
		made := plain.Call(args)
		for i, result := range made {
			switch b := result.Interface().(type) {
			case events.EventBroadcaster:
				made[i] = reflect.ValueOf(followed{b, tell})
			case record.EventBroadcaster:
				made[i] = reflect.ValueOf(olderFollowed{b, tell})
			}
		}
		return made
	}))
}

type followed struct {
	events.EventBroadcaster
	tell Recorded
}

func (b followed) NewRecorder(scheme *runtime.Scheme, controller string) events.EventRecorderLogger {
	return recorder{b.EventBroadcaster.NewRecorder(scheme, controller), b.tell}
}

type recorder struct {
	events.EventRecorderLogger
	tell Recorded
}

func (r recorder) Eventf(about, related runtime.Object, kind, reason, action, note string, args ...any) {
	r.tell(eventsv1.GroupName, about, reason)
	r.EventRecorderLogger.Eventf(about, related, kind, reason, action, note, args...)
}

// AnnotatedEventf is called only with a client-go that has it, from v0.37 on.
func (r recorder) AnnotatedEventf(about, related runtime.Object, annotations map[string]string, kind, reason, action, note string, args ...any) {
	r.tell(eventsv1.GroupName, about, reason)
	r.EventRecorderLogger.(interface {
		AnnotatedEventf(runtime.Object, runtime.Object, map[string]string, string, string, string, string, ...any)
	}).AnnotatedEventf(about, related, annotations, kind, reason, action, note, args...)
}

type olderFollowed struct {
	record.EventBroadcaster
	tell Recorded
}

func (b olderFollowed) NewRecorder(scheme *runtime.Scheme, source corev1.EventSource) record.EventRecorderLogger {
	return olderRecorder{b.EventBroadcaster.NewRecorder(scheme, source), b.tell}
}

type olderRecorder struct {
	record.EventRecorderLogger
	tell Recorded
}

func (r olderRecorder) Event(about runtime.Object, kind, reason, message string) {
	r.tell(corev1.GroupName, about, reason)
	r.EventRecorderLogger.Event(about, kind, reason, message)
}

func (r olderRecorder) Eventf(about runtime.Object, kind, reason, format string, args ...any) {
	r.tell(corev1.GroupName, about, reason)
	r.EventRecorderLogger.Eventf(about, kind, reason, format, args...)
}

func (r olderRecorder) AnnotatedEventf(about runtime.Object, annotations map[string]string, kind, reason, format string, args ...any) {
	r.tell(corev1.GroupName, about, reason)
	r.EventRecorderLogger.AnnotatedEventf(about, annotations, kind, reason, format, args...)
}
