package check

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A past is a history of typed objects, all written by the operator.
type past []*trace.Change

func (p past) then(after time.Duration, kind string, old, now kinds.Object) past {
	c := &trace.Change{Object: trace.Ref{Kind: kind, Name: "a"}, Old: old, New: now, Version: uint64(len(p) + 1), By: &trace.Writer{Role: operator, Name: "op"}}
	if len(p) > 0 {
		c.At = p[len(p)-1].At + after
	}
	return append(p[:len(p):len(p)], c)
}

func TestWhatAPodUses(t *testing.T) {
	config := func(level string) *corev1.ConfigMap {
		return &corev1.ConfigMap{Data: map[string]string{"level": level}}
	}
	podOf := func(name string) *corev1.Pod {
		from := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: name}}}
		return &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{EnvFrom: []corev1.EnvFromSource{from}}}}, Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	}
	pod, info, debug := podOf("a"), config("info"), config("debug")
	running := past{}.then(0, "Pod", nil, pod)
	changed, deleted := running.then(0, "ConfigMap", info, debug), running.then(0, "ConfigMap", info, nil)
	for name, c := range map[string]struct {
		history past
		want    string
	}{
		"is changed":                    {changed, "op changed the data of ConfigMap a, and Pod a, which started with the old data, was not replaced"},
		"is changed, and the Pod too":   {changed.then(0, "Pod", pod, nil).then(0, "Pod", nil, pod), ""},
		"is deleted":                    {deleted, "op deleted ConfigMap a, while Pod a went on using it"},
		"is deleted long before it":     {deleted.then(time.Minute, "Pod", pod, nil), "op deleted ConfigMap a, while Pod a went on using it"},
		"is deleted together with it":   {deleted.then(time.Second, "Pod", pod, nil), ""},
		"is not the one that's changed": {past{}.then(0, "Pod", nil, podOf("b")).then(0, "ConfigMap", info, debug), ""},
		"is changed back":               {changed.then(0, "ConfigMap", debug, info), ""},
	} {
		var said []string
		for _, f := range underPods(&Outcome{History: c.history}, Rest{Changes: len(c.history)}) {
			said = append(said, f.Message)
		}
		if got := strings.Join(said, "\n"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACountOfZeroMayNotBringMorePods(t *testing.T) {
	pod := &corev1.Pod{Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	o, zero := &Outcome{History: past{}.then(0, "Pod", nil, pod)}, state.Difference{Path: "spec.replicas", Was: int64(2), Is: int64(0)}
	if ignoredZero(o, Rest{}, Rest{Changes: 1}, zero) == nil {
		t.Error("a new Pod was not asked about")
	}
	if f := ignoredZero(o, Rest{Changes: 1}, Rest{Changes: 1}, zero); f != nil {
		t.Error(f.Message)
	}
}
