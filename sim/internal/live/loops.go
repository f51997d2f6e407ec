package live

import (
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// A hot loop changes one object hotWrites times with no pause of writePause. A slower rhythm is taken for a timer's.
	// Each other object that changes meanwhile allows writesPerObject more, since a status may count them.
	hotWrites       = 60
	writesPerObject = 5
	writePause      = 900 * time.Millisecond
	// faultPause is the pause that a fault excuses.
	faultPause = 5 * time.Second
	// A hot loop may also repeat one request hotRequests times, while nothing changes, with no pause of requestPause.
	hotRequests  = 500
	requestPause = 100 * time.Millisecond
	// An error loop is one write that is refused so often, and for so long, while nothing changes.
	refusals   = 4
	refusedFor = healFor
)

// A streak is something that has happened again and again.
type streak struct {
	count       int
	first, last time.Time
}

func (s streak) extend(now time.Time, pause time.Duration) streak {
	if now.Sub(s.last) > pause {
		s = streak{first: now}
	}
	return streak{s.count + 1, s.first, now}
}

// loops holds what has happened since the user last changed anything.
type loops struct {
	writes map[trace.Ref]streak
	// changed says when each object last changed.
	changed map[trace.Ref]time.Time
	// repeats and refused are by request, and start afresh at any change.
	repeats, refused map[string]streak
}

func (l *loops) reset() {
	*l = loops{map[trace.Ref]streak{}, map[trace.Ref]time.Time{}, map[string]streak{}, map[string]streak{}}
}

// forget keeps a long session from growing.
func (l *loops) forget(now time.Time) {
	maps.DeleteFunc(l.writes, func(_ trace.Ref, s streak) bool { return now.Sub(s.last) > faultPause })
	maps.DeleteFunc(l.repeats, func(_ string, s streak) bool { return now.Sub(s.last) > requestPause })
	if len(l.writes) == 0 {
		clear(l.changed)
	}
}

func (s *Session) followChange(object trace.Ref, who Role, c apiserver.Change) {
	if who == ByUser {
		s.loops.reset()
		return
	}
	clear(s.repeats)
	clear(s.refused)
	s.changed[object] = time.Now()
	if who != byOperator {
		return
	}
	pause := writePause
	if len(s.faults) > 0 && (s.striking || time.Since(s.since) < faultPause) {
		pause = faultPause
	}
	writes := s.writes[object].extend(time.Now(), pause)
	if s.writes[object] = writes; writes.count%writesPerObject == 0 && writes.count >= hotWrites+writesPerObject*s.othersSince(writes.first) {
		s.findings = once(s.findings, s.finding("hot-loop", object, fmt.Sprintf(
			"the operator changed %s %d times in a row, with no change by a user behind it%s", object, writes.count, lastChanged(c))))
	}
}

// othersSince counts the objects but one that have changed.
func (l *loops) othersSince(then time.Time) int {
	others := -1
	for _, at := range l.changed {
		if !at.Before(then) {
			others++
		}
	}
	return others
}

func lastChanged(c apiserver.Change) string {
	if c.Old == nil {
		return ""
	}
	was, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(c.Old) // a stored object always converts
	is, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(c.New)
	var paths []string
	for _, d := range state.Diff(trace.Ref{}, was, is) {
		if !slices.ContainsFunc([]string{"resourceVersion", "generation", "managedFields"}, func(field string) bool { return strings.HasPrefix(d.Path, "metadata."+field) }) {
			paths = append(paths, d.Path)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return "; the last write changed " + strings.Join(paths[:min(len(paths), 3)], ", ")
}

// followAnswer takes the server's own answers, and none that a fault made up.
func (s *Session) followAnswer(q *apiserver.Request, object trace.Ref, response *apiserver.Response) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now, request := time.Now(), strings.TrimSpace(fmt.Sprintf("%s %s %s", q.Verb, object, q.Subresource))
	key := q.Verb + " " + q.Path + "?" + q.Query.Encode() + " " + fmt.Sprint(crc32.ChecksumIEEE(q.Body))
	if s.repeats[key] = s.repeats[key].extend(now, requestPause); s.repeats[key].count == hotRequests {
		s.findings = once(s.findings, s.finding("hot-loop", object, fmt.Sprintf(
			"the operator asked to %s %d times with no pause, while nothing changed", request, hotRequests)))
	}
	// Many correct operators create what is there, or delete what is not, at every pass.
	if err := response.Err; !apierrors.IsInvalid(err) && !apierrors.IsBadRequest(err) && !apierrors.IsForbidden(err) {
		return
	}
	reason := apierrors.ReasonForError(response.Err)
	s.tell(object, reports.Line{Actor: string(byOperator), Text: fmt.Sprintf("is refused to %s: %s", request, reason)})
	refused := s.refused[request].extend(now, time.Hour)
	if s.refused[request] = refused; refused.count >= refusals && now.Sub(refused.first) >= refusedFor {
		s.findings = once(s.findings, s.finding("error-loop", object, fmt.Sprintf(
			"the operator's request to %s was refused %d times as %s, while nothing changed%s", request, refused.count, reason, refusedFields(response.Err))))
	}
}

// refusedFields leaves out the server's message, which quotes values.
func refusedFields(err error) string {
	var status apierrors.APIStatus
	if !errors.As(err, &status) || status.Status().Details == nil || len(status.Status().Details.Causes) == 0 {
		return ""
	}
	return "; the first field at fault is " + status.Status().Details.Causes[0].Field
}
